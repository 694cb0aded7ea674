// Clusters, from sm_90: blocks that run together and reach each other's shared memory.
#pragma once

#include <ptxx/dsl/async/barrier.hpp>
#include <ptxx/dsl/intrinsics/indices.hpp>

namespace ptxx {

/// The block's place in its cluster, over all dimensions with x fastest. Without clusters, each block is one.
detail::Computed<u32> cluster_rank(Location where = Location::current());
detail::Computed<u32> cluster_rank(Axis axis, Location where = Location::current());

/// The blocks in a cluster. It is a constant if the kernel declares `.cluster`.
detail::Computed<u32> cluster_size(Location where = Location::current());
detail::Computed<u32> cluster_size(Axis axis, Location where = Location::current());

/// The cluster's place in the grid.
detail::Computed<u32> cluster_index(Location where = Location::current());
detail::Computed<u32> cluster_index(Axis axis, Location where = Location::current());

/// The clusters in the grid.
detail::Computed<u32> cluster_count(Location where = Location::current());
detail::Computed<u32> cluster_count(Axis axis, Location where = Location::current());

/// Waits for every thread of the cluster that has not exited, and orders their accesses.
void sync_cluster(Location where = Location::current());
/// The first half of `sync_cluster`. With `Order::relaxed` it orders nothing, and tells only that the block is running.
void arrive_cluster(Order order = Order::release, Location where = Location::current());
/// The second half, which each thread calls once between two arrivals.
void wait_cluster(Location where = Location::current());

/// The same place in the shared memory of the cluster's block with this rank. That block must be known to have started
/// before an access, and must not end until after it: a `sync_cluster()` on each side does both.
AnyPointer in_block(const AnyPointer& pointer, const Value<u32>& rank, Location where = Location::current());

template <class T>
ClusterShared<T> in_block(const Shared<T>& pointer, const Value<u32>& rank, Location where = Location::current()) {
  return {in_block(AnyPointer{pointer}, rank, where), where};
}

/// Stores an aligned value of 4, 8 or 16 bytes in another block, whose barrier counts the bytes (`st.async`).
void store_async(const AnyPointer& to, const AnyValue& value, const RemoteBarrier& barrier,
                 Location where = Location::current());

}  // namespace ptxx
