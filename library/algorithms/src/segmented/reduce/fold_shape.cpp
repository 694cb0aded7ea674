#include "segmented/reduce/fold_shape.hpp"

#include <algorithm>
#include <bit>

#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

// The view itself if it is memory, or else the memory that it is a part of or a function of, if that is all it reads.
const View* sole_memory(const View& view) {
  if (view.kind == View::Kind::memory) { return &view; }
  return view.kind == View::Kind::first || view.parts.size() == 1 ? sole_memory(view.parts.front()) : nullptr;
}

bool is_plain_memory(const View& view) {
  return view.kind == View::Kind::first ? is_plain_memory(view.parts.front()) : view.kind == View::Kind::memory;
}

}  // namespace

// Wide elements get fewer rows, to stay in registers. Long slices are slow, since neighbouring lanes then touch
// different lines of the cache, and more so for a lazy view, whose slices are read an element at a time.
FoldShape fold_shape(const SegmentedReduction& call, const SegmentedReduceTuning& tuning) {
  constexpr u32 most_bytes = 128;
  constexpr u32 most_items = 64;
  const View& in = call.in;
  const bool commutes = is_monoid(call.op.builtin());
  const u32 run = run_length(call.element_bytes());
  const u32 most_rows = std::max(most_bytes / (run * in.element.size()), 1U);
  const u32 most_in_slice = std::min({most_rows, mark_bits / run, is_plain_memory(in) ? most_rows : 2U});
  const u32 most_in_block = commutes ? std::min(most_rows, most_items / run) : std::min(most_in_slice, 4U);
  FoldShape shape{run, tuning.segments_per_warp == 0 ? 0 : std::clamp(tuning.warp_rows, 1U, most_in_slice),
                  std::clamp(tuning.block_rows, 1U, most_in_block), FoldShape::one_at_a_time, 0};

  const View* memory = sole_memory(in);
  const u32 bytes = memory != nullptr ? memory->element.size() : 0;
  const bool reaches_alignment = run > 1 && std::has_single_bit(bytes) && memory->memory.address() % bytes == 0;
  // Each phase is a kernel to compile, so only those with slices get one.
  if (reaches_alignment && is_plain_memory(in) && (shape.warp_rows != 0 || !commutes)) {
    shape.slice_phase = static_cast<u32>(memory->memory.address() % max_access_bytes / bytes);
  }
  // Integers give the same result however they are grouped.
  const bool exact = call.accumulator().is_scalar() && is_integer(call.accumulator().scalar());
  shape.follows_alignment = commutes && (in.is_aligned() || (exact && reaches_alignment)) ? 1 : 0;
  return shape;
}

}  // namespace ptxx::algorithms
