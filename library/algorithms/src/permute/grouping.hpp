// The partition step: a block orders one tile by group, in shared memory.
#pragma once

#include "base/device_view.hpp"

namespace ptxx::algorithms {

// Keys that are partitioned are below `key_limit`. An element with `no_key` is left out.
inline constexpr u64 key_limit = u64{1} << 31;
inline constexpr u32 no_key = ~0U;

// Calls `visit(first, count)` for this block's share of the tiles.
void for_each_tile(const Value<u64>& length, Tile tile,
                   const std::function<void(const Value<u64>&, const Value<u32>&)>& visit);

// Sets words of shared memory, with no barrier.
void fill_shared(const AnyPointer& words, const Value<u32>& count, const AnyValue& value);

// A counting sort of a tile, in no particular order within a group. Its shared memory belongs to the enclosing scope.
class TileGrouping {
 public:
  // `groups` is at most the block's size.
  TileGrouping(u32 groups, Tile tile, u32 counters_per_thread);

  // Counts the groups of all threads' items, where a number far above the last group's leaves the item out. A barrier
  // must lie between this and the previous tile's `take_slots`.
  void count(const Items& groups) const;
  // The first slot of a group, or of the one after the last.
  [[nodiscard]] Value<u32> start(const Value<u32>& group) const { return starts_[group]; }
  [[nodiscard]] Value<u32> total() const { return starts_[groups_]; }
  // A slot of its own for each item that this thread has counted. For one that is left out, it is past the tile.
  [[nodiscard]] Items take_slots(const Items& groups) const;

 private:
  [[nodiscard]] Shared<u32> counter(const Value<u32>& group) const;

  u32 tile_size_;
  u32 groups_;
  // The threads that scan one group's counters.
  u32 sharers_;
  // The counters of one group. With 32, each lane has a bank of its own, so that skew costs nothing.
  u32 copies_;
  Shared<u32> counters_;
  Shared<u32> starts_;
};

}  // namespace ptxx::algorithms
