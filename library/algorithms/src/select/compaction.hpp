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

// Elements, of which some are chosen: by their flags if there are any, and otherwise by the predicate.
struct Candidates {
  TiledView in;
  std::optional<TiledView> flags;
  DeviceOperator predicate;

  [[nodiscard]] Value<u64> size() const { return flags ? Value<u64>{min(in.size(), flags->size())} : in.size(); }
  [[nodiscard]] Sifted sift(const MarkedChain& chain, const TileSpan& span) const;
};

template <>
struct Binding<Candidates> {
  struct Host {
    View in;
    std::optional<View> flags{};
    Operator predicate{};

    // The inputs that a tile is loaded from, of which there may be only one.
    [[nodiscard]] const View& flags_or_in() const { return flags ? *flags : in; }
    [[nodiscard]] u32 item_bytes() const { return in.element.size() + (flags ? flags->widest_in_memory() : 0); }
  };

  static void bind(Bound& bound, const Host& candidates) {
    Binding<TiledView>::bind(bound, candidates.in);
    Binding<std::optional<TiledView>>::bind(bound, candidates.flags);
    Binding<DeviceOperator>::bind(bound, candidates.predicate);
  }
  static Candidates declare(const Host& candidates) {
    return {TiledView{candidates.in}, Binding<std::optional<TiledView>>::declare(candidates.flags),
            DeviceOperator{candidates.predicate}};
  }
};

using HostCandidates = Binding<Candidates>::Host;

}  // namespace ptxx::algorithms
