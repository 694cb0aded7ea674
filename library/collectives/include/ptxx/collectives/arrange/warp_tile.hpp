// Moving one warp's tile of consecutive elements between memory and registers. No call involves another thread.
#pragma once

#include <ptxx/collectives/tile.hpp>

namespace ptxx::warp {

/// Where in the warp's tile one of this lane's items is.
Value<u32> position_in_tile(Tile tile, u32 item, Location where = Location::current());

/// Loads a tile at any alignment. Only `count` elements are read, and items past them are zero.
Items load(const AnyPointer& first, Tile tile, const Value<u32>& count, Location where = Location::current());

/// Stores the first `count` elements of a tile at any alignment.
void store(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items,
           Location where = Location::current());

}  // namespace ptxx::warp
