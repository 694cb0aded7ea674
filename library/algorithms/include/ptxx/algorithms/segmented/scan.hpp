// Scans of each segment of a sequence.
#pragma once

#include <ptxx/algorithms/segmented/segments.hpp>

namespace ptxx {

/// The shape of the segmented scan's kernel. See `WithTuning`.
struct SegmentedScanTuning {
  /// A multiple of 32.
  u32 threads = 256;
  /// The runs of up to 16 bytes that each thread holds of a tile.
  u32 rows = 8;
  /// The blocks that must fit on a multiprocessor, which limits their registers.
  u32 blocks_per_multiprocessor = 2;
  /// Up to this many tiles for each multiprocessor, every tile has a block of its own and all run at once.
  u32 wave_tiles_per_multiprocessor = 1;
  /// Up to this many segments, each tile finds its own. More are marked beforehand, by all blocks together.
  u32 few_segments = 64;
  /// The segments that a thread marks at once, if there are very many.
  u32 marking_rows = 8;
};

namespace algorithms {

void segmented_inclusive_scan(OnStream stream, const View& in, const Segments& segments, const View& out,
                              const Operator& op);
void segmented_exclusive_scan(OnStream stream, const View& in, const Segments& segments, const View& out,
                              const Operator& op, std::optional<HostValue> initial);

}  // namespace algorithms

/// `out[i]` combines the elements of its segment up to `in[i]`, in the output's type. Elements in no segment are
/// copied. The operator must be associative, and the segments must not overlap. The output may be the input.
template <InputRange In, OutputRange Out, class Op = algorithms::Plus>
void segmented_inclusive_scan(OnStream stream, const In& in, const Segments& segments, const Out& out,
                              const Op& op = {}) {
  using namespace algorithms;
  algorithms::segmented_inclusive_scan(stream, view_of(in), segments, view_of(out), accumulating<RangeValue<Out>>(op));
}

/// `out[i]` combines `initial` and the elements of its segment before `in[i]`. Only an operator from `ops` can do
/// without `initial`.
template <InputRange In, OutputRange Out, class Op = algorithms::Plus, class Initial = algorithms::Identity>
void segmented_exclusive_scan(OnStream stream, const In& in, const Segments& segments, const Out& out,
                              const Op& op = {}, const Initial& initial = {}) {
  using namespace algorithms;
  using T = RangeValue<Out>;
  algorithms::segmented_exclusive_scan(stream, view_of(in), segments, view_of(out), accumulating<T>(op),
                                       algorithms::Initial<T>{op, initial});
}

}  // namespace ptxx
