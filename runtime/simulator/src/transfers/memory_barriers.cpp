// mbarrier objects. Their state is kept beside their block, under their address.
#include "transfers/transfer.hpp"

#include <fmt/core.h>

namespace ptxx::simulator {
namespace {

constexpr u32 object_bytes = 8;
constexpr u64 max_arrivals = (u64{1} << 20) - 1;

/// To the race detector, initialising is a write and every use is a read.
Place access_object(const Context& context, u32 lane, Space space, u64 address, const Record& record) {
  const Place place = locate(context, lane, {space, address, object_bytes, object_bytes, true});
  if (place.region->space != Space::shared) {
    report(context, lane, "invalid mbarrier", "uses one outside shared memory");
  }
  if (context.checked()) { check_races(context, lane, record, place, object_bytes); }
  return place;
}

Place named_object(const Context& context, u32 lane, bool writes) {
  for (const Slot slot : context.step->sources) { require_defined(context, slot, "with an mbarrier"); }
  return access_object(context, lane, context.step->access.space, context.source(0, lane), record_of(context, writes));
}

Place own_object(const Context& context, u32 lane, bool writes) {
  const Place place = named_object(context, lane, writes);
  if (place.region->rank != context.block.rank) {
    report(context, lane, "invalid mbarrier", "does more than arrive at one of another block");
  }
  return place;
}

MemoryBarrier& barrier_at(const Context& context, u32 lane, Place place) {
  auto& barriers = context.owner_of(*place.region).memory_barriers;
  const auto found = barriers.find(place.generic_address());
  if (found == barriers.end()) { report(context, lane, "invalid mbarrier", "uses one that is not initialised"); }
  return found->second;
}

void advance(const Context& context, u32 lane, MemoryBarrier& barrier, u64 arrivals, i64 bytes) {
  barrier.pending -= static_cast<i64>(arrivals);
  barrier.pending_bytes += bytes;
  context.launch.idle_polls = 0;
  if (barrier.pending < 0) { report(context, lane, "invalid mbarrier", "makes more arrivals than its phase expects"); }
  if (barrier.pending == 0 && barrier.pending_bytes == 0) {
    ++barrier.phase;
    barrier.pending = barrier.expected;
    barrier.completed = barrier.arriving;
  }
}

/// Another block's stores show only if both its arrival and the wait have the cluster's scope.
void release_to(const Context& context, u32 lane, MemoryBarrier& barrier, bool from_other_block) {
  const Semantics semantics = context.step->access.semantics;
  const Clock released = context.ordering().released_by(lane_bit(lane), semantics);
  at_scope(barrier.arriving, Scope::block).join(from_other_block ? released.as_signal() : released);
  if (from_other_block) {
    at_scope(barrier.arriving, Scope::cluster)
        .join(context.ordering().released_by(lane_bit(lane), semantics, Scope::cluster));
  }
}

void acquire_from(const Context& context, u32 lane, MemoryBarrier& barrier) {
  const Semantics semantics = context.step->access.semantics;
  for (const Scope scope : {Scope::block, Scope::cluster}) {
    if (semantics.acquires && scope <= semantics.scope) {
      context.ordering().learn(lane_bit(lane), at_scope(barrier.completed, scope));
    } else {
      context.warp.order.note_observed(lane, scope, at_scope(barrier.completed, scope));
    }
  }
}

}  // namespace

void init_memory_barrier(Context& context) {
  for (const u32 lane : EachLane{context.lanes}) {
    const Place place = own_object(context, lane, true);
    const u64 count = context.source(1, lane);
    if (count == 0 || count > max_arrivals) {
      report(context, lane, "invalid mbarrier",
             fmt::format("expects {} arrivals, which is not from 1 to 2^20 - 1,", count));
    }
    context.block.memory_barriers[place.generic_address()] = {.expected = static_cast<i64>(count),
                                                              .pending = static_cast<i64>(count)};
  }
}

void invalidate_memory_barrier(Context& context) {
  for (const u32 lane : EachLane{context.lanes}) {
    context.block.memory_barriers.erase(own_object(context, lane, true).generic_address());
  }
}

void arrive_at_memory_barrier(Context& context) {
  const Step& step = *context.step;
  const auto arrival = static_cast<Arrival>(step.variant);
  Values phases{};
  for (const u32 lane : EachLane{context.lanes}) {
    const Place place = named_object(context, lane, false);
    MemoryBarrier& barrier = barrier_at(context, lane, place);
    phases[lane] = barrier.phase;
    if (context.checked()) {
      // Counted bytes are in the barrier's own block, like those of a copy.
      release_to(context, lane, barrier, place.region->rank != context.block.rank && arrival != Arrival::completes);
    }
    const u64 count = context.source(1, lane);
    const auto bytes = static_cast<i64>(context.source(2, lane));
    if (arrival == Arrival::drops) { barrier.expected -= static_cast<i64>(count); }
    advance(context, lane, barrier, count, arrival == Arrival::completes ? -bytes : bytes);
  }
  if (!step.results[0].constant) { context.warp.registers.set_all(step.results[0], context.lanes, phases); }
}

void arrive_after_copies(Context& context) {
  for (const u32 lane : EachLane{context.lanes}) {
    MemoryBarrier& barrier = barrier_at(context, lane, own_object(context, lane, false));
    if (context.checked()) {
      at_scope(barrier.arriving, Scope::block)
          .raise(Channel::copy, context.warp.order.first_thread + lane, context.block.order.now++);
    }
    advance(context, lane, barrier, context.source(1, lane), 0);
  }
}

void complete_bytes(const Context& context, u32 lane, u64 address, u64 bytes, const Record& ticket) {
  Record use = ticket;
  use.async_proxy = false;
  MemoryBarrier& barrier = barrier_at(context, lane, access_object(context, lane, Space::shared, address, use));
  if (context.checked()) { at_scope(barrier.arriving, Scope::block).raise(Channel::ticket, ticket.time, 1); }
  advance(context, lane, barrier, 0, -static_cast<i64>(bytes));
}

void test_memory_barrier(Context& context) {
  const Step& step = *context.step;
  Values passed{};
  LaneMask waiting = 0;
  for (const u32 lane : EachLane{context.lanes}) {
    MemoryBarrier& barrier = barrier_at(context, lane, own_object(context, lane, false));
    const u64 difference = barrier.phase ^ context.source(1, lane);
    passed[lane] = (step.variant == 1 ? difference & 1 : difference) != 0 ? 1 : 0;
    if (passed[lane] == 0) {
      waiting |= lane_bit(lane);
    } else if (context.checked()) {
      acquire_from(context, lane, barrier);
    }
  }
  if (waiting != 0) { note_poll(context, context.source(0, first_lane(waiting))); }
  context.warp.registers.set_all(step.results[0], context.lanes, passed);
}

}  // namespace ptxx::simulator
