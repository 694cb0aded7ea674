// Copies from global to shared memory that run while the thread goes on.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx {

/// Starts copying 4, 8 or 16 aligned bytes from global to shared memory. Below sm_80 it is a load and a store.
void copy_async(const AnyPointer& to, const AnyPointer& from, u32 bytes, Location where = Location::current());

/// The same, but reads at most `valid_bytes`, which may be none, and writes zeros for the rest.
void copy_async_padded(const AnyPointer& to, const AnyPointer& from, u32 bytes, const Value<u32>& valid_bytes,
                       Location where = Location::current());

/// Makes one group of the copies that this thread has started since its last call.
void commit_copies(Location where = Location::current());

/// Waits for all but this thread's `pending` latest groups. Other threads see the data after a barrier as well.
void wait_for_copies(u32 pending = 0, Location where = Location::current());

}  // namespace ptxx
