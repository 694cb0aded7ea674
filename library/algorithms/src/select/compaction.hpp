// The skeleton of selections and partitions: each group of elements goes, in order, to a destination of its own.
#pragma once

#include "select/marks.hpp"

namespace ptxx::algorithms {

// A tile's items, and the marks of each group that is chosen. Of several marks on an item, the first counts.
struct Sifted {
  Items items;
  Items marks;
};

struct Destination {
  const DeviceView& out;
  Value<u64> start = 0;
};

struct Compaction {
  Value<u64> size;
  Layout item;
  std::function<Sifted(const TileSpan&)> sift;
  // With one, unmarked items are dropped. With more, the last takes them.
  std::vector<Destination> destinations;
  // One for each group that is chosen.
  const DeviceView& counts;
};

// The total of a tile with this many chosen groups.
Layout group_counts(Layout counter, u32 groups);

// The body of a kernel. With one destination it works in place.
void compact(const MarkedChain& chain, const Compaction& compaction);

// Loads a tile, and marks the items that pass each predicate.
Sifted sift_by(std::initializer_list<std::reference_wrapper<const DeviceOperator>> predicates, const DeviceView& in,
               const MarkedChain& chain, const TileSpan& span);

}  // namespace ptxx::algorithms
