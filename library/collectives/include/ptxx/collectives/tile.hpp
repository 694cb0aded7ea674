// Moving a block's or a warp's tile of consecutive elements between memory and registers.
#pragma once

#include <ptxx/collectives/items.hpp>

namespace ptxx {

/// How a tile is spread over a block. Each warp has one stretch of it, which is `rows` rows; in each row, each lane has
/// a run of `run` consecutive elements. A thread's items are its runs, one after another.
/// `{.run = k}` is a blocked arrangement, and `{.rows = k}` one that is striped within each warp.
struct Tile {
  u32 run = 1;
  u32 rows = 1;

  /// The items that each thread holds.
  [[nodiscard]] constexpr u32 items() const { return run * rows; }
};

namespace block {

/// The elements in the whole tile.
u32 tile_size(Tile tile, Location where = Location::current());

/// Where in the tile one of this thread's items is.
Value<u32> position_in_tile(Tile tile, u32 item, Location where = Location::current());

/// Whether runs of this length, starting at the pointer, can move in their widest accesses.
Value<bool> runs_are_aligned(const AnyPointer& first, u32 run, Location where = Location::current());

/// Loads a whole tile whose runs are aligned. It involves no other thread.
Items load_aligned(const AnyPointer& first, Tile tile, Location where = Location::current());

/// Loads a tile whose runs are aligned. Only `count` elements, at least one, are read; items past them are copies of
/// some of those. Every thread must call it, with the same arguments.
Items load_aligned(const AnyPointer& first, Tile tile, const Value<u32>& count, Location where = Location::current());

/// Stores the first `count` elements of a tile whose runs are aligned. It involves no other thread.
void store_aligned(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items,
                   Location where = Location::current());

/// Loads a tile at any alignment. Only `count` elements, at least one, are read; items past them are copies of the
/// first. Every thread must call it, with the same arguments.
Items load(const AnyPointer& first, Tile tile, const Value<u32>& count, Location where = Location::current());

/// Stores the first `count` elements of a tile at any alignment. Every thread must call it, with the same arguments.
void store(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items,
           Location where = Location::current());

}  // namespace block

// A warp's tile is one stretch. No call involves another thread.
namespace warp {

/// Where in the warp's tile one of this lane's items is.
Value<u32> position_in_tile(Tile tile, u32 item, Location where = Location::current());

/// Loads a tile at any alignment. Only `count` elements are read, and items past them are zero.
Items load(const AnyPointer& first, Tile tile, const Value<u32>& count, Location where = Location::current());

/// Stores the first `count` elements of a tile at any alignment.
void store(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items,
           Location where = Location::current());

}  // namespace warp

/// Variables for several items, packed so that narrow ones share registers.
class PackedVar {
 public:
  /// Starts with these items.
  explicit PackedVar(const Items& initial, Location where = Location::current());

  /// The items must have the types of the initial ones.
  void assign(const Items& items, Location where = Location::current());
  /// The items as they are now.
  [[nodiscard]] Items read(Location where = Location::current()) const;

 private:
  Layout layout_;
  AnyVar words_;
};

}  // namespace ptxx
