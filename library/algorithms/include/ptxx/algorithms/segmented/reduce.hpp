// Reduction of each segment of a sequence.
#pragma once

#include <ptxx/algorithms/segmented/segments.hpp>

namespace ptxx {

/// The shape of the segmented reduction's kernel. See `WithTuning`.
struct SegmentedReduceTuning {
  /// A power of two, at least 32.
  u32 threads = 128;
  /// The bytes of input that a thread loads together, and how many such runs it holds of a tile.
  u32 run_bytes = 32;
  u32 rows = 2;
  /// The blocks that must fit on a multiprocessor, which limits their registers.
  u32 blocks_per_multiprocessor = 8;
  /// The segments' ends that a thread reads at once.
  u32 ends = 2;
};

namespace algorithms {

void segmented_reduce(OnStream stream, const View& in, const Segments& segments, const View& out, const Operator& op,
                      std::optional<HostValue> initial);

}  // namespace algorithms

/// `out[s]` combines `initial` and the elements of segment `s`, in order and in the output's type. The operator must
/// be associative. Only one from `ops` can do without `initial`.
template <InputRange In, OutputRange Out, class Op = algorithms::Plus, class Initial = algorithms::Identity>
void segmented_reduce(OnStream stream, const In& in, const Segments& segments, const Out& out, const Op& op = {},
                      const Initial& initial = {}) {
  using namespace algorithms;
  using T = RangeValue<Out>;
  algorithms::segmented_reduce(stream, view_of(in), segments, view_of(out), accumulating<T>(op),
                               algorithms::Initial<T>{op, initial});
}

}  // namespace ptxx
