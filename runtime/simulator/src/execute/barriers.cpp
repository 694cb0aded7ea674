// A block's numbered barriers. Lanes arrive one path at a time, and a barrier counts whole warps.
#include "execute/findings.hpp"
#include "execute/handlers.hpp"

#include <fmt/core.h>

namespace ptxx::simulator {
namespace {

u32 barrier_kind(const Step& step) { return step.variant & BarrierForm::kind_mask; }
bool is_aligned(const Step& step) { return (step.variant & BarrierForm::aligned) != 0; }

[[noreturn]] void report_divergence(const Context& one, const Context& other) {
  const auto describe_wait = [](const Context& context) {
    return fmt::format("{} waits at {}", describe_thread(context, first_lane(context.lanes)),
                       describe_site(context.launch.kernel, context.step->site));
  };
  report(one.launch, "divergent barrier",
         fmt::format("{}, but {}; all threads must reach the same barrier", describe_wait(one), describe_wait(other)));
}

void give_result(const Context& context, const Barrier& barrier) {
  const u32 kind = barrier_kind(*context.step);
  if (kind < BarrierForm::count) { return; }
  const bool holds = kind == BarrierForm::all ? barrier.true_threads == barrier.threads : barrier.true_threads != 0;
  context.warp.registers.broadcast(context.step->results[0], context.lanes,
                                   kind == BarrierForm::count ? barrier.true_threads : u32{holds});
  if (barrier.is_undefined) { context.warp.registers.taint(context.step->results[0], context.lanes); }
}

void let_go(const Context& context, Warp& warp, const Barrier& barrier) {
  for_each_alike(warp.stopped_at, warp.at_barrier, [&](LaneMask lanes) {
    const u32 step = warp.stopped_at[first_lane(lanes)];
    give_result(context.at(warp, step, lanes), barrier);
    warp.resume(step + 1, lanes);
  });
  warp.at_barrier = 0;
  warp.has_arrived = false;
}

void open_if_complete(const Context& context, Barrier& barrier) {
  Block& block = context.block;
  const u32 needed = barrier.expected_warps == 0 ? block.live_warps : barrier.expected_warps;
  if (barrier.arrived_warps == 0 || barrier.arrived_warps < needed) { return; }
  const bool whole_block = count_lanes(barrier.waiting_warps) == block.live_warps;
  for (Warp& warp : block.warps) {
    const Ordering ordering{context.launch.order, block.order, warp.order};
    if (whole_block) { ordering.share_with_block(); }
    if (!has_lane(barrier.waiting_warps, warp.index)) { continue; }
    ordering.learn(warp.live, barrier.history);
    let_go(context, warp, barrier);
  }
  if (whole_block) { context.ordering().sync_block(); }
  barrier = {};
}

/// How many warps the arriving one expects, where 0 is all.
u32 expected_warps(const Context& context) {
  const u64 threads = context.source(1, first_lane(context.lanes));
  if (threads % warp_size != 0 || threads > context.block.warps.size() * warp_size) {
    report(context, first_lane(context.lanes), "invalid barrier",
           fmt::format("waits for {} threads, which is not a whole number of the block's warps,", threads));
  }
  return static_cast<u32>(threads / warp_size);
}

/// Counts a warp whose live lanes have all reached a barrier.
void count_warp(const Context& context, Barrier& barrier) {
  Warp& warp = context.warp;
  const u32 expected = expected_warps(context);
  if (barrier.arrived_warps++ == 0) {
    barrier.expected_warps = expected == context.block.warps.size() ? 0 : expected;
    barrier.first_warp = warp.index;
    barrier.first_step = context.step_index();
  } else if (expected == 0 && is_aligned(*context.step) && barrier.first_step != context.step_index()) {
    Warp& first = context.block.warps[barrier.first_warp];
    report_divergence(context.at(first, barrier.first_step, first.live), context);
  }
  const u32 kind = barrier_kind(*context.step);
  if (kind >= BarrierForm::count) {
    barrier.threads += count_lanes(warp.live);
    barrier.true_threads += count_lanes(warp.registers.true_lanes(mailbox_slot(false).row) & warp.live);
    barrier.is_undefined |= (warp.registers.doubt(mailbox_slot(false)).undefined & warp.live) != 0;
  }
  if (context.checked() && (expected != 0 || kind == BarrierForm::arrive)) {
    barrier.history.join(context.ordering().history_of(all_lanes));
  }
  if (kind == BarrierForm::arrive) {
    let_go(context, warp, barrier);
  } else {
    warp.has_arrived = true;
    barrier.waiting_warps |= lane_bit(warp.index);
  }
  open_if_complete(context, barrier);
}

}  // namespace

void arrive_at_barrier(Context& context) {
  Warp& warp = context.warp;
  require_defined(context, context.step->sources[0], "as a barrier's number");
  require_defined(context, context.step->sources[1], "as a barrier's thread count");
  const u64 number = context.source(0, first_lane(context.lanes));
  if (number >= barriers_per_block) {
    report(context, first_lane(context.lanes), "invalid barrier", fmt::format("uses barrier {} of 16", number));
  }
  if (warp.at_barrier != 0) {
    const u32 earlier = first_lane(warp.at_barrier);
    const bool elsewhere = is_aligned(*context.step) && warp.stopped_at[earlier] != context.step_index();
    if (elsewhere || warp.stopped_for[earlier] != number) {
      report_divergence(context.at(warp, warp.stopped_at[earlier], warp.at_barrier), context);
    }
  }
  warp.stop(context.lanes, context.step_index(), static_cast<u32>(number));
  warp.at_barrier |= context.lanes;
  settle_barriers(context);
}

void settle_barriers(Context& context) {
  Warp& warp = context.warp;
  if (warp.live == 0) {
    for (Barrier& barrier : context.block.barriers) { open_if_complete(context, barrier); }
  } else if (warp.at_barrier == warp.live && !warp.has_arrived) {
    const u32 lane = first_lane(warp.live);
    count_warp(context.at(warp, warp.stopped_at[lane], warp.live), context.block.barriers[warp.stopped_for[lane]]);
    // The last warp to arrive is not always the first to leave.
    context.ends_turn = true;
  }
}

}  // namespace ptxx::simulator
