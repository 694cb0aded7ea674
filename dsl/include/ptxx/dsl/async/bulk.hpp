// Bulk copies, from sm_90, each of which one thread starts. Addresses and sizes are multiples of 16 bytes.
#pragma once

#include <ptxx/dsl/async/barrier.hpp>

namespace ptxx {

/// The alignment of a bulk copy's addresses and size.
inline constexpr u32 bulk_alignment = 16;

/// Starts a copy from global to shared memory, whose bytes the barrier counts.
void bulk_load(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, const PhaseBarrier& barrier,
               Location where = Location::current());

/// A `bulk_load` into each block of the cluster whose rank is a bit of `blocks`. Each one's own barrier counts it.
void bulk_multicast(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, const PhaseBarrier& barrier,
                    const Value<u32>& blocks, Location where = Location::current());

/// Starts a copy from this block's shared memory to another block's, whose barrier counts it.
void bulk_send(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, const RemoteBarrier& barrier,
               Location where = Location::current());

/// Starts a copy from shared to global memory.
void bulk_store(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes,
                Location where = Location::current());

/// How a reducing store combines each element with what is there, as the atomic operation of that name does.
enum class BulkReduction : u8 { add, min, max, bit_and, bit_or, bit_xor, increment, decrement };

/// A `bulk_store` that combines each element atomically with the one in global memory.
void bulk_reduce(BulkReduction reduction, const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes,
                 Location where = Location::current());

/// How far a bulk or tensor store has come.
enum class BulkStage : u8 {
  read,     ///< Its shared memory may be written again, and the block may end.
  written,  ///< This thread sees its global memory.
};

/// Makes one group of the bulk and tensor stores and reductions that this thread has started since its last call.
void commit_bulk_stores(Location where = Location::current());

/// Waits for all but this thread's `pending` latest groups.
void wait_for_bulk_groups(u32 pending, BulkStage stage = BulkStage::written, Location where = Location::current());

/// Commits, and waits for every group.
void wait_for_bulk_stores(BulkStage stage = BulkStage::written, Location where = Location::current());

/// Asks for global memory to be brought into L2.
void bulk_prefetch(const AnyPointer& from, const Value<u32>& bytes, Location where = Location::current());

/// Orders ordinary accesses to `Space::shared`, `cluster`, `global` or `any` against bulk and tensor copies, which
/// barriers alone do not (`fence.proxy.async`). A thread that wrote what a copy will read calls it before the barrier.
void fence_bulk_copies(Space space = Space::shared, Location where = Location::current());

}  // namespace ptxx
