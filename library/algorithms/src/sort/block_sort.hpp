// Records that one block sorts in shared memory.
#pragma once

#include <ptxx/collectives/sort/tile_sort.hpp>

#include "sort/rows.hpp"

namespace ptxx::algorithms {

// A stretch of the output.
struct Extent {
  Value<u32> begin;
  Value<u32> count;
};

// The shape of the block sort that can hold these records.
block::TileSort::Shape tile_sort_shape(const Records& records, u32 items, bool stable);

// Writes the sorted keys, and then the values, which `fetch_values` puts in the slots that their keys had. It must
// begin and end with a barrier.
void write_sorted(const block::TileSort& sorter, const Records& out, const Extent& extent,
                  const std::function<void(const AnyPointer& slots)>& fetch_values);

}  // namespace ptxx::algorithms
