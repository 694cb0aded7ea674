// What a block does for every merge and merge sort: it brings records into shared memory, orders them and writes them.
#pragma once

#include <ptxx/algorithms/merge/merge_sort.hpp>
#include <ptxx/collectives/merge/merge_tile.hpp>

#include "merge/splits.hpp"

namespace ptxx::algorithms {

// The length of the shortest column, since `first` may have cut any.
Value<u64> common_length(const Source& source);

// The records in a whole tile. Where it can be, that is a whole number of a warp's accesses.
constexpr u32 merge_tile_size(const MergeTuning& tuning) {
  const u32 most = block::MergeTile::capacity(tuning.threads, tuning.items, tuning.ways < 2 ? 2 : tuning.ways);
  return most - most % warp_size;
}

// Consecutive places in an output.
struct OutputTile {
  const Source& out;
  Value<u64> begin;
  Value<u32> count;
};

// Every thread of the block makes the same calls. A call may follow another at once.
class Merger {
 public:
  // The comparator must outlive this.
  Merger(const Source& like, const DeviceOperator& less, const MergeTuning& tuning);

  // Sorts the records that `in` has at the output tile's places.
  void sort(const Source& in, const OutputTile& to) const;

  // Merges these runs, whose number is a power of two and whose sizes add up to the output tile's.
  void merge(const std::vector<SortedRun>& runs, const OutputTile& to) const;

  // The shares of `a` in the records before a tile of a merger, and in those up to its end.
  struct Splits {
    Value<u64> before;
    Value<u64> through;

    // Otherwise the runs are not sorted by a strict weak order, and tiles may lose or repeat records.
    [[nodiscard]] Value<bool> fit(const Value<u32>& count) const { return through - before <= count; }
  };
  [[nodiscard]] Splits find_splits(const SortedRun& a, const SortedRun& b, const Value<u64>& rank,
                                   const Value<u32>& count) const;
  // Writes the records of the merger of two whole runs from `rank` on. It stays within the runs even if the splits do
  // not fit.
  void merge_between(const SortedRun& a, const SortedRun& b, const Value<u64>& rank, const Splits& splits,
                     const OutputTile& to) const;

 private:
  void fetch(const SortedRun& run, const Value<u32>& slot) const;
  void write(const OutputTile& to) const;

  Comparator less_;
  u32 items_;
  block::MergeTile tile_;
  Shared<u64> splits_;
};

enum class MergeWork : u8 { merge, sort };

// The tuning for records with the columns of `out`. Throws if one is too large for the device's shared memory.
MergeTuning merge_tuning(const Plan& plan, MergeWork work, const Columns<View>& out);

// Adds the steps of a merge sort of checked columns.
void plan_merge_sort(Plan& plan, const Columns<SortColumn>& columns, const Operator& less);

inline KernelOptions kernel_options(const MergeTuning& tuning) {
  return {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor};
}

}  // namespace ptxx::algorithms
