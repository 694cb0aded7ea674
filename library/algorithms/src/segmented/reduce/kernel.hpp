// The kernel of the segmented reduction. Each block has a batch of consecutive segments, wherever their elements are.
// A warp reduces its short ones together, the block each long one, and the whole device those that are too much for it.
#pragma once

#include "segmented/reduce/piece_board.hpp"
#include "segmented/reduce/range_folder.hpp"

namespace ptxx::algorithms {

// A segment is fairly long if so many like it would be too long for a warp. A warp keeps only a few of those.
inline constexpr u32 fairly_long_share = 4;

// See `SegmentedReduceTuning`.
struct BatchLimits {
  u32 segments_per_warp;
  u32 longest_for_warp;
  u64 most_for_block;
  u32 piece_bits;
};

struct DeviceBatchLimits {
  Value<u32> segments_per_warp;
  Value<u32> longest_for_warp;
  Value<u64> most_for_block;
  Value<u32> piece_bits;
};

template <>
struct Binding<DeviceBatchLimits> {
  using Host = BatchLimits;

  static void bind(Bound& bound, const BatchLimits& limits) {
    bound.arguments.insert(bound.arguments.end(), {limits.segments_per_warp, limits.longest_for_warp,
                                                   limits.most_for_block, limits.piece_bits});
  }
  static DeviceBatchLimits declare(const BatchLimits& /*limits*/) {
    return {parameter(Scalar::u32), parameter(Scalar::u32), parameter(Scalar::u64), parameter(Scalar::u32)};
  }
};

void segmented_reduce_kernel(const DeviceView& in, const DeviceSegments& segments, const DeviceView& out,
                             const DeviceOperator& function, const std::optional<AnyValue>& initial,
                             const DeviceBatchLimits& limits, const std::optional<PieceBoard>& board, FoldShape shape);

}  // namespace ptxx::algorithms
