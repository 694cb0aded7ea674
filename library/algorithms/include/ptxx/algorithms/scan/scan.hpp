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

void inclusive_scan(OnStream stream, const View& in, const View& out, const Operator& op);
void exclusive_scan(OnStream stream, const View& in, const View& out, const Operator& op,
                    std::optional<HostValue> initial);

}  // namespace algorithms

/// `out[i]` combines `in[0]` to `in[i]`, in the output's type. The operator must be associative. The output may be the
/// input.
template <InputRange In, OutputRange Out, class Op = algorithms::Plus>
void inclusive_scan(OnStream stream, const In& in, const Out& out, const Op& op = {}) {
  using namespace algorithms;
  algorithms::inclusive_scan(stream, view_of(in), view_of(out), accumulating<RangeValue<Out>>(op));
}

/// `out[i]` combines `initial` and `in[0]` to `in[i - 1]`. Only an operator from `ops` can do without `initial`.
template <InputRange In, OutputRange Out, class Op = algorithms::Plus, class Initial = algorithms::Identity>
void exclusive_scan(OnStream stream, const In& in, const Out& out, const Op& op = {}, const Initial& initial = {}) {
  using namespace algorithms;
  using T = RangeValue<Out>;
  algorithms::exclusive_scan(stream, view_of(in), view_of(out), accumulating<T>(op),
                             algorithms::Initial<T>{op, initial});
}

}  // namespace ptxx
