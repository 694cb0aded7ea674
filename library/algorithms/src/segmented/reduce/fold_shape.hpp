// How a segmented reduction reads its input, which depends on what the view is made of and where that lies.
#pragma once

#include <ptxx/algorithms/segmented/reduce.hpp>

#include "segmented/reduce/reduction.hpp"

namespace ptxx::algorithms {

// What a thread loads at once: rows of one run each.
struct FoldShape {
  static constexpr u32 one_at_a_time = ~0U;

  u32 run;
  // None if no warp folds by itself.
  u32 warp_rows;
  u32 block_rows;
  // A slice's runs start at multiples of their length. This is how many elements after an aligned address the view
  // starts, or `one_at_a_time` if slices cannot be read in runs.
  u32 slice_phase;
  // Whether a block that folds in any order may take its runs wherever they are aligned in memory.
  u32 follows_alignment;
};

FoldShape fold_shape(const SegmentedReduction& call, const SegmentedReduceTuning& tuning);

}  // namespace ptxx::algorithms
