// Where a thread is in its launch.
#pragma once

#include <ptxx/dsl/values/expression.hpp>

namespace ptxx {

/// One dimension of a block or a grid.
enum class Axis : u8 { x, y, z };

/// The threads in a warp.
inline constexpr u32 warp_size = 32;

/// The thread's place in its block, over all dimensions with x fastest.
detail::Computed<u32> thread_index(Location where = Location::current());
detail::Computed<u32> thread_index(Axis axis, Location where = Location::current());

/// The block's place in the grid.
detail::Computed<u32> block_index(Location where = Location::current());
detail::Computed<u32> block_index(Axis axis, Location where = Location::current());

/// The threads in a block. It is a constant if the kernel declares `.block`.
detail::Computed<u32> block_size(Location where = Location::current());
detail::Computed<u32> block_size(Axis axis, Location where = Location::current());

/// The blocks in the grid.
detail::Computed<u32> grid_size(Location where = Location::current());
detail::Computed<u32> grid_size(Axis axis, Location where = Location::current());

/// The thread's place in the whole grid.
detail::Computed<u64> global_index(Location where = Location::current());
/// The threads in the whole grid.
detail::Computed<u64> global_size(Location where = Location::current());

/// The thread's place in its warp.
detail::Computed<u32> lane_index(Location where = Location::current());
/// The warp's place in its block.
detail::Computed<u32> warp_index(Location where = Location::current());

}  // namespace ptxx
