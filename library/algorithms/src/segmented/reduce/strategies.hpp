// The kernels of the segmented reduction, and how one is chosen. There is at least one segment.
#pragma once

#include <ptxx/algorithms/segmented/reduce.hpp>

#include "segmented/reduce/reduction.hpp"

namespace ptxx::algorithms {

// A segment is fairly long if so many like it would be too long for a warp. A warp keeps only a few of those.
inline constexpr u32 fairly_long_share = 4;

SegmentedReduceTuning segmented_reduce_tuning(const Plan& plan, const SegmentedReduction& call);

// The blocks that have segments of their own.
u64 owning_blocks(const SegmentedReduceTuning& tuning, u64 segments);
// Whether each segment has a block, and they are so few that any helper can read the bounds of all.
bool helpers_see_all(const SegmentedReduceTuning& tuning, u64 segments);

// Uniform segments that are so short that a thread holds several.
void launch_tiny_uniform(Plan& plan, const SegmentedReduction& call);
// A block for each segment. Helpers find the long ones by themselves.
void launch_block_each(Plan& plan, const SegmentedReduction& call, const SegmentedReduceTuning& tuning);
// A block for each batch of segments. It posts work for helpers if it has too much.
void launch_batches(Plan& plan, const SegmentedReduction& call, const SegmentedReduceTuning& tuning);

}  // namespace ptxx::algorithms
