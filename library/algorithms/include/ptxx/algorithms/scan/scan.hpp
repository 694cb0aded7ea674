// Scans of a whole sequence.
#pragma once

#include <ptxx/algorithms/base/views.hpp>

namespace ptxx {

/// The shape of the scan's kernel. See `WithTuning`.
struct ScanTuning {
  u32 threads = 256;
  /// The runs of up to 16 bytes that each thread holds of a tile.
  u32 rows = 4;
  /// The blocks that must fit on a multiprocessor, which limits their registers.
  u32 blocks_per_multiprocessor = 4;
  /// Up to this many tiles for each multiprocessor, every tile has a block of its own and all run at once.
  u32 wave_tiles_per_multiprocessor = 4;
};

namespace algorithms {

/// What comes before a scan's first element: nothing, a value, or the one element of a view.
struct ScanStart {
  std::optional<HostValue> value{};
  std::optional<View> element{};
};

void inclusive_scan(OnStream stream, const View& in, const View& out, const Operator& op, const ScanStart& start = {});
void exclusive_scan(OnStream stream, const View& in, const View& out, const Operator& op, const ScanStart& start = {});

template <class In, class Out, class Op, class Given>
void scan_from(void (*scan)(OnStream, const View&, const View&, const Operator&, const ScanStart&), OnStream stream,
               const In& in, const Out& out, const Op& op, const Given& initial) {
  using T = RangeValue<Out>;
  if constexpr (InputRange<Given>) {
    scan(stream, view_of(in), view_of(out), accumulating<T>(op), {.element = view_of(initial)});
  } else {
    scan(stream, view_of(in), view_of(out), accumulating<T>(op), {.value = Initial<T>{op, initial}});
  }
}

}  // namespace algorithms

/// `out[i]` combines `in[0]` to `in[i]`, in the output's type. The operator must be associative. The output may be the
/// input.
template <InputRange In, OutputRange Out, class Op = algorithms::Plus>
void inclusive_scan(OnStream stream, const In& in, const Out& out, const Op& op = {}) {
  using namespace algorithms;
  algorithms::inclusive_scan(stream, view_of(in), view_of(out), accumulating<RangeValue<Out>>(op));
}

/// The same, with `initial` before `in[0]`. It is a value, or one element on the device.
template <InputRange In, OutputRange Out, class Op, class Initial>
void inclusive_scan(OnStream stream, const In& in, const Out& out, const Op& op, const Initial& initial) {
  algorithms::scan_from(algorithms::inclusive_scan, stream, in, out, op, initial);
}

/// `out[i]` combines `initial` and `in[0]` to `in[i - 1]`. Only an operator from `ops` can do without `initial`, which
/// is a value, or one element on the device.
template <InputRange In, OutputRange Out, class Op = algorithms::Plus, class Initial = algorithms::Identity>
void exclusive_scan(OnStream stream, const In& in, const Out& out, const Op& op = {}, const Initial& initial = {}) {
  algorithms::scan_from(algorithms::exclusive_scan, stream, in, out, op, initial);
}

}  // namespace ptxx
