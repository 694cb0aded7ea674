// Following each index directly, with one tile for each block.
#pragma once

#include "permute/indices.hpp"

namespace ptxx::algorithms {

// Where an index points, if it is good.
struct IndexedPlace {
  Value<u64> place;
  Value<bool> good;
};

// The tile with this block's number. Much of a short call's time goes to misses in the instruction cache, so whole
// tiles and the last one share one stretch of code, with no jumps. What is read or written in order is marked as used
// once, which leaves the caches to what the indices point into.
class DirectTile {
 public:
  // Loads the indices. A block that has none exits.
  DirectTile(const DeviceIndices& indices, u32 items);

  // For each of this thread's items. Those past the end are not good.
  [[nodiscard]] std::vector<IndexedPlace> places() const;
  [[nodiscard]] Value<u64> position(u32 item) const { return first_ + block::position_in_tile(tile_, item); }
  // The elements at the positions of the indices. Items past the end repeat the last.
  [[nodiscard]] Items load(const DeviceView& view) const;
  void store(const DeviceView& view, const Items& items) const;
  // It comes last in a kernel, so that nothing has to jump over it.
  void report_bad_indices() const;

 private:
  [[nodiscard]] Value<bool> exists(u32 item) const { return block::position_in_tile(tile_, item) < count_; }

  const DeviceIndices& checked_;
  Tile tile_;
  Value<u64> first_;
  Value<u32> count_;
  Items indices_;
};

// For `count` indices, of which a thread takes `most_items` if they are many.
PermuteTuning permute_tuning(const DeviceProperties& device, u64 count, u32 most_items = 1);

}  // namespace ptxx::algorithms
