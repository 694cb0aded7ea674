// What a block does for every merge and merge sort: it brings records into shared memory, orders them and writes them.
#pragma once

#include <ptxx/algorithms/merge/ordering.hpp>
#include <ptxx/collectives/merge/merge_tile.hpp>

#include "merge/splits.hpp"

namespace ptxx::algorithms {

// The length of the shortest column, since `first` may have cut any.
Value<u64> common_length(const Source& source);

// Consecutive places in an output.
struct OutputTile {
  const Source& out;
  Value<u64> begin;
  Value<u32> count;
};

inline OutputTile tile_of(const Source& out, const Value<u64>& tile, const Value<u64>& length, u32 tile_size) {
  return {out, tile * tile_size, convert<u32>(min(length - tile * tile_size, tile_size))};
}

// Every thread of the block makes the same calls: some fetches, a sort or a merge, and a write. The next fetch may
// follow at once.
class Merger {
 public:
  // The comparator must outlive this.
  Merger(const Source& like, const DeviceOperator& less, const MergeTuning& tuning);

  // Starts to copy a run to the slots from this one on.
  void fetch(const SortedRun& run, const Value<u32>& slot) const;
  void sort(const Value<u32>& count) const;
  // Each run that was fetched ends at one of these slots. Their number is a power of two.
  void merge(const std::vector<Value<u32>>& ends) const;
  void write(const OutputTile& to) const;

 private:
  u32 items_;
  block::MergeTile tile_;
};

}  // namespace ptxx::algorithms
