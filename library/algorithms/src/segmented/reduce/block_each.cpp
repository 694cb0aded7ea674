// Each segment has a block, which reduces it unless it is long. Those are left to helpers at the end of the grid.
#include "base/grid_reduction.hpp"
#include "segmented/reduce/strategies.hpp"
#include "segmented/reduce/stretches.hpp"

namespace ptxx::algorithms {
namespace {

void reduce_own_segment(const DeviceReduction& call, const RangeFolder& folder, const Value<u64>& most_for_block) {
  const Value<u64> number = block_index(Axis::x);
  if_ (number >= call.segments().count()) { exit_(); }
  const SegmentBounds bounds = call.segments().checked_bounds(number);
  if_ (bounds.length() > most_for_block) { exit_(); }
  AnyVar total = call.initial();
  if_ (bounds.begin != bounds.end) { total = call.op()(call.initial(), folder.fold_in_block(bounds)); }
  call.write_once(number, total);
}

void block_each_kernel(const DeviceReduction& call, Value<u64> early_share, FoldShape shape) {
  call.prefetch_share(early_share);
  reduce_own_segment(call, {call, shape}, ~u64{0});
}

void helped_block_each_kernel(const DeviceReduction& call, Global<u32> counters, Value<u32> helpers,
                              Value<u64> most_for_block, Value<u64> least_stretch, Value<u64> early_share,
                              FoldShape shape) {
  call.prefetch_share(early_share);
  const RangeFolder folder{call, shape};
  if_ (block_index(Axis::x) < grid_size(Axis::x) - helpers) {
    reduce_own_segment(call, folder, most_for_block);
  } else {
    take_and_reduce_stretch(call, folder, {counters, helpers, most_for_block, least_stretch});
  }
}

}  // namespace

void launch_block_each(Plan& plan, const SegmentedReduction& call, const SegmentedReduceTuning& tuning) {
  const KernelOptions options{.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor};
  const FoldShape shape = fold_shape(call, tuning);
  const u64 early_share = call.early_share(plan.device(), call.segments.count + tuning.helpers);
  if (tuning.helpers == 0) {
    plan.launch("segmented_reduce", options, block_each_kernel, call, early_share, shape).blocks(call.segments.count);
    return;
  }
  const Workspace workspace =
      plan.stream().workspace(GridReduction::counters_for(call.accumulator(), tuning.helpers), 0);
  plan.launch("segmented_reduce", options, helped_block_each_kernel, call, workspace.counters, tuning.helpers,
              tuning.most_for_block, tuning.piece_length, early_share, shape)
      .blocks(call.segments.count + tuning.helpers);
}

}  // namespace ptxx::algorithms
