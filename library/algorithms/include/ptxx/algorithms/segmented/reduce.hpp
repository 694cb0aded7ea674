// Reduction of each segment of a sequence.
#pragma once

#include <ptxx/algorithms/segmented/segments.hpp>

namespace ptxx {

/// The shape of the segmented reduction's kernel. See `WithTuning`.
struct SegmentedReduceTuning {
  /// A multiple of 32.
  u32 threads = 128;
  /// The blocks that must fit on a multiprocessor, which limits their registers.
  u32 blocks_per_multiprocessor = 8;
  /// Up to 32. With 0, each block has one segment.
  u32 segments_per_warp = 32;
  /// The runs of up to 16 bytes that a thread loads at once, when its warp reduces segments and when its block does.
  u32 warp_rows = 4;
  u32 block_rows = 4;
  /// A longer segment is reduced by the whole block.
  u32 longest_for_warp = 1024;
  /// A block with more elements than this in long segments leaves them to helpers, in parts of about `piece_length`.
  u64 most_for_block = 1 << 15;
  u64 piece_length = 1 << 15;
  /// Blocks that have no segments, and take parts of others'. With none, nothing is shared.
  u32 helpers = 0;
  /// The most parts that blocks can post for helpers.
  u32 most_pieces = 1 << 14;
  /// Up to this many segments with a block each, helpers find the long ones by themselves, and nothing is posted.
  u32 few_segments = 0;
  /// Uniform segments up to this length are each reduced by one thread, and nothing above applies.
  u32 longest_for_thread = 0;
  /// A batch prefetches the one that is this many segments later, unless it is 0.
  u64 prefetch_lead = 0;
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
