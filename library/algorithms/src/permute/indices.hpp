// The indices of a gather or a scatter inside a kernel: which are bad, and whether following them would miss the cache.
#pragma once

#include <ptxx/algorithms/permute/permute.hpp>

#include "permute/grouping.hpp"

namespace ptxx::algorithms {

// The message of a bad index's data error, or null where they are ignored. It is fixed in the kernel's text.
struct BadIndexError {
  const char* message;

  BadIndexError(IndexOptions options, const char* text) : message(options.ignore_bad_indices ? nullptr : text) {}
};

// Where an index points, if it is good.
struct IndexedPlace {
  Value<u64> place;
  Value<bool> good;
};

struct DeviceIndices {
  const DeviceView& view;
  // How many of the view's elements count.
  Value<u64> size;
  // The length of what they point into.
  Value<u64> limit;
  BadIndexError error;

  // Loads a tile, and reports its first bad index. Items past the count are not good.
  [[nodiscard]] std::vector<IndexedPlace> load(const Value<u64>& first, Tile tile, const Value<u32>& count) const;
  // The same as keys for a partition.
  [[nodiscard]] Items load_keys(const Value<u64>& first, Tile tile, const Value<u32>& count) const;

  // Whether it matters that many indices, far apart in the input, are equal. Stores to one place wait for each other.
  enum class Crowds : u8 { are_quick, are_slow };
  // Ends the kernel if a sample shows that indices close together in time also point close together, so that the cache
  // serves them. Every block decides alike, and `grouped` records the opposite for the direct kernel that follows.
  void exit_if_local(u32 page_bits, Crowds crowds, const Global<u32>& grouped) const;

 private:
  void report_first_bad(const Value<u64>& first, Tile tile, const Items& indices) const;
};

// For `exit_if_local`: the size of a page of elements, such that a sample of random indices among the cached
// elements hits the same page just often enough.
u32 probe_page_bits(const PartitionTuning& tuning, u64 cached_elements);

// Calls `visit(first, count)` for the tile with this block's number, unless a grouping kernel has done all the work.
void on_own_tile(const std::optional<Global<u32>>& grouped, const Value<u64>& length, Tile tile,
                 const std::function<void(const Value<u64>&, const Value<u32>&)>& visit);

// Each thread moves about `thread_bytes`, if the input is long.
PermuteTuning permute_tuning(const DeviceProperties& device, u64 count, u32 element_bytes, u32 thread_bytes = 32);

// The unsigned integer of the same size, if there is one.
std::optional<Layout> word_for(Layout element);

}  // namespace ptxx::algorithms
