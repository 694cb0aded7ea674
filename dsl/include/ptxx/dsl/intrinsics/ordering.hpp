// Barriers and fences.
#pragma once

#include <ptxx/dsl/values/value.hpp>

namespace ptxx {

/// How an atomic operation or a fence orders the accesses around it, as `std::memory_order`.
enum class Order : u8 { relaxed, acquire, release, acq_rel, seq_cst };

/// Which threads an atomic operation or a fence concerns.
enum class Scope : u8 { block, cluster, device, system };

/// The mask of a whole warp.
inline constexpr u32 all_lanes = 0xffffffff;

/// Waits for every thread of the block that has not exited, and orders their accesses.
void sync_block(Location where = Location::current());

/// `sync_block`, which also tells whether any thread's condition holds.
Value<bool> sync_block_any(detail::Tested condition, Location where = Location::current());
/// The same for whether all hold.
Value<bool> sync_block_all(detail::Tested condition, Location where = Location::current());
/// The same for how many hold.
Value<u32> sync_block_count(detail::Tested condition, Location where = Location::current());

/// One of a block's further barriers, at which some of its warps meet.
struct NamedBarrier {
  /// From 1 to 15; `sync_block()` uses 0.
  Value<u32> number;
  /// How many threads meet there, a multiple of 32.
  Value<u32> threads;
};

/// Waits until that many threads have reached the barrier, with this or with `arrive`, and orders their accesses.
void sync_block(const NamedBarrier& barrier, Location where = Location::current());
/// Counts at the barrier without waiting, as a producer does.
void arrive(const NamedBarrier& barrier, Location where = Location::current());
/// Waits at the barrier, and tells how many threads' conditions hold.
Value<u32> sync_block_count(const NamedBarrier& barrier, detail::Tested condition,
                            Location where = Location::current());

/// Waits for every thread of the grid, and orders their accesses. The first thread of each block must reach it. The
/// launch becomes cooperative, so the grid must fit on the device at once.
void sync_grid(Location where = Location::current());

/// Waits for these lanes of the warp, and orders their accesses.
void sync_warp(const Value<u32>& lanes = all_lanes, Location where = Location::current());

/// Orders this thread's accesses before it against those after it.
void fence(Order order = Order::acq_rel, Scope scope = Scope::device, Location where = Location::current());

}  // namespace ptxx
