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
  // Gives where the group starts, when a tile is finished. The whole block calls it. Without it, that is 0.
  std::function<Value<u64>()> start{};
  // Whether the group goes backwards instead, from the place before its start.
  bool reversed = false;
};

struct Compaction {
  Value<u64> size;
  Layout item;
  std::function<Sifted(const TileSpan&)> sift;
  // With one, unmarked items are dropped. With more, the last takes them.
  std::vector<Destination> destinations;
  // One for each group that is chosen.
  const DeviceView& counts;
  // Told how many items of a tile are in the first group, as soon as that is known.
  std::function<void(const TileSpan&, const Value<u32>&)> counted{};
};

// The total of a tile with this many chosen groups.
Layout group_counts(Layout counter, u32 groups);

// The body of a kernel. With one destination it works in place.
void compact(const MarkedChain& chain, const Compaction& compaction);

}  // namespace ptxx::algorithms
