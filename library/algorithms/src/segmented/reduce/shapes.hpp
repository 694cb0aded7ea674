// How a segmented reduction's work is cut up.
#pragma once

#include <ptxx/algorithms/segmented/reduce.hpp>

#include "segmented/reduce/range_folder.hpp"

namespace ptxx::algorithms {

// There is at least one segment.
SegmentedReduceTuning segmented_reduce_tuning(const Plan& plan, const View& in, const SegmentViews& segments,
                                              Layout accumulator);

// The blocks that have segments of their own.
u64 owning_blocks(const SegmentedReduceTuning& tuning, u64 segments);

FoldShape fold_shape(const SegmentedReduceTuning& tuning, const View& in, Builtin op);

}  // namespace ptxx::algorithms
