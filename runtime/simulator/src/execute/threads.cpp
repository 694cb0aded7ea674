// What threads do on their own: read special registers, fence, call, return and exit.
#include "execute/clusters.hpp"
#include "execute/handlers.hpp"
#include "matrix/handlers.hpp"

#include <algorithm>

namespace ptxx::simulator {
namespace {

using emit::Special;

constexpr std::size_t max_call_depth = 1024;
constexpr u32 max_warps_per_processor = 64;
/// Clocks advance by this much with each turn of a warp.
constexpr u64 ticks_per_turn = 100;

std::size_t axis_of(Special special, Special x) {
  return static_cast<std::size_t>(special) - static_cast<std::size_t>(x);
}

/// Those that the vocabulary lists from `clusterid_x` to `cluster_nctarank`.
u64 cluster_special(const Context& context, Special special) {
  const Shape& shape = context.launch.shape;
  if (special == Special::cluster_ctarank) { return context.block.rank; }
  if (special == Special::cluster_nctarank) { return volume_of(shape.cluster); }
  const std::size_t number = axis_of(special, Special::clusterid_x);
  const u32 position = context.block.position[number % 3];
  const u32 extent = shape.cluster[number % 3];
  return std::array{position / extent, shape.grid[number % 3] / extent, position % extent, extent}[number / 3];
}

/// The special registers that are the same throughout a warp.
u64 uniform_special(const Context& context, Special special) {
  const Launch& launch = context.launch;
  if (special >= Special::clusterid_x && special <= Special::cluster_nctarank) {
    return cluster_special(context, special);
  }
  switch (special) {
    case Special::ntid_x:
    case Special::ntid_y:
    case Special::ntid_z: return launch.shape.block[axis_of(special, Special::ntid_x)];
    case Special::ctaid_x:
    case Special::ctaid_y:
    case Special::ctaid_z: return context.block.position[axis_of(special, Special::ctaid_x)];
    case Special::nctaid_x:
    case Special::nctaid_y:
    case Special::nctaid_z: return launch.shape.grid[axis_of(special, Special::nctaid_x)];
    case Special::warpid: return context.warp.index;
    case Special::nwarpid: return max_warps_per_processor;
    case Special::smid: return context.block.processor;
    case Special::nsmid: return std::max<u64>(launch.settings.resident_blocks, volume_of(launch.shape.cluster));
    case Special::envreg1: return launch.workspace >> 32;
    case Special::envreg2: return launch.workspace & low_bits(32);
    case Special::gridid: return launch.number;
    case Special::dynamic_smem_size: return launch.shape.dynamic_shared_bytes;
    case Special::total_smem_size: return launch.kernel.static_shared_bytes + launch.shape.dynamic_shared_bytes;
    default: return launch.turns * ticks_per_turn;
  }
}

/// The special registers that differ between lanes. Returns false for any other.
bool read_lane_special(const Context& context, Special special) {
  const auto each = [&](auto value_of) {
    std::array<u32, warp_size> values;
    for (u32 lane = 0; lane < warp_size; ++lane) { values[lane] = value_of(lane); }
    context.warp.registers.blend(context.step->results[0], context.lanes, values.data());
    context.warp.registers.define(context.step->results[0], context.lanes);
    return true;
  };
  const auto& extent = context.launch.shape.block;
  const u32 first_thread = context.warp.index * warp_size;
  switch (special) {
    case Special::tid_x:
    case Special::tid_y:
    case Special::tid_z:
      if (extent[1] * extent[2] == 1) {
        return each([&](u32 lane) { return special == Special::tid_x ? first_thread + lane : 0; });
      }
      return each([&](u32 lane) { return position_in(extent, first_thread + lane)[axis_of(special, Special::tid_x)]; });
    case Special::laneid: return each([](u32 lane) { return lane; });
    case Special::lanemask_eq: return each([](u32 lane) { return lane_bits[lane]; });
    case Special::lanemask_lt: return each([](u32 lane) { return lane_bits[lane] - 1; });
    case Special::lanemask_le: return each([](u32 lane) { return 2 * lane_bits[lane] - 1; });
    case Special::lanemask_gt: return each([](u32 lane) { return 0 - 2 * lane_bits[lane]; });
    case Special::lanemask_ge: return each([](u32 lane) { return 0 - lane_bits[lane]; });
    default: return false;
  }
}

void require_bulk_stores_read(const Context& context) {
  for (const u32 lane : EachLane{context.lanes}) {
    const std::optional<Record>& read = context.warp.groups[lane].bulk_read;
    if (read && !context.ordering().precedes(*read, lane)) {
      report(context.launch, "unfinished copy",
             describe_thread(context, lane) + " exits without waiting for shared memory to be read by its copy at " +
                 describe_site(context.launch.kernel, read->site));
    }
  }
}

/// A function's registers have fixed rows, so a call from within itself must save them.
std::vector<Call::SavedRow> save_rows(const Registers& registers, const Routine& routine, u32 lane) {
  std::vector<Call::SavedRow> saved;
  saved.reserve(routine.registers.size());
  for (const Slot slot : routine.registers) {
    saved.push_back({slot, registers.get(slot, lane), registers.undefined_bits(slot, lane)});
  }
  return saved;
}

}  // namespace

void read_special(Context& context) {
  const auto special = static_cast<Special>(context.step->variant);
  if (!read_lane_special(context, special)) {
    context.warp.registers.broadcast(context.step->results[0], context.lanes, uniform_special(context, special));
  }
}

void read_active_mask(Context& context) {
  context.warp.registers.broadcast(context.step->results[0], context.lanes, context.lanes);
}

void sleep_briefly(Context& context) { context.ends_turn = true; }

void fence_memory(Context& context) {
  if (context.checked()) { context.ordering().fence(context.lanes, context.step->access.semantics); }
}

void fence_async_proxy(Context& context) {
  BlockOrder& order = context.block.order;
  if (context.step->access.space != Space::global) { order.shared_fenced_at = order.now; }
  if (context.step->access.space != Space::shared) { order.global_fenced_at = order.now; }
  ++order.now;
}

void wait_for_earlier_launches(Context& context) {
  context.warp.waited_for_earlier |= context.lanes;
  if (context.launch.earlier.empty()) { return; }
  Clock ended;
  ended.raise(Channel::ticket, earlier_launches_ticket, 1);
  context.ordering().learn(context.lanes, ended);
}

void let_next_launch_start(Context& context) {
  context.launch.lets_next_start = true;
  context.launch.lets_next_start_early |=
      std::ranges::none_of(context.block.warps, [](const Warp& warp) { return warp.waited_for_earlier != 0; });
}

void raise_trap(Context& context) { report(context, first_lane(context.lanes), "trap", "stops the kernel"); }

void exit_threads(Context& context) {
  Warp& warp = context.warp;
  if (warp.has_groups) { require_bulk_stores_read(context); }
  warp.live &= ~context.lanes;
  if (context.launch.kernel.has_calls) {
    for (const u32 lane : EachLane{context.lanes}) { warp.calls[lane].clear(); }
  }
  context.block.live_warps -= warp.live == 0 ? 1 : 0;
  context.launch.idle_polls = 0;
  if (warp.live == 0) { match_warpgroup(context); }
  leave_cluster(context);
  settle_warp_operations(context);
  settle_barriers(context);
}

void call_function(Context& context) {
  Warp& warp = context.warp;
  const auto& routines = context.launch.kernel.routines;
  require_defined(context, context.step->sources[0], "as a function's address");
  for (const u32 lane : EachLane{context.lanes}) {
    const u64 index = context.source(0, lane) - first_function_address;
    if (index >= routines.size() || !routines[index].is_linked) {
      report(context, lane, "invalid call", "calls something that is not a function");
    }
    std::vector<Call>& calls = warp.calls[lane];
    if (calls.size() == max_call_depth) { report(context, lane, "stack overflow", "is 1024 calls deep"); }
    Call call{&routines[index], context.step_index() + 1, {}};
    if (std::ranges::find(calls, call.routine, &Call::routine) != calls.end()) {
      call.saved = save_rows(warp.registers, *call.routine, lane);
    }
    warp.resume(call.routine->entry, lane_bit(lane));
    calls.push_back(std::move(call));
  }
}

void return_from_function(Context& context) {
  Warp& warp = context.warp;
  for (const u32 lane : EachLane{context.lanes}) {
    const Call& call = warp.calls[lane].back();
    for (const auto& [slot, value, undefined_bits] : call.saved) {
      warp.registers.set(slot, lane, value);
      warp.registers.set_undefined_bits(slot, lane, undefined_bits, false);
    }
    warp.resume(call.return_step, lane_bit(lane));
    warp.calls[lane].pop_back();
  }
}

}  // namespace ptxx::simulator
