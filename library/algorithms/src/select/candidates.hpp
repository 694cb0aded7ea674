// The input of a selection or a partition.
#pragma once

#include "select/compaction.hpp"

namespace ptxx::algorithms {

// Elements, of which some are chosen: by their flags if there are any, and otherwise by the predicate.
struct Candidates {
  TiledView in;
  std::optional<TiledView> flags;
  DeviceOperator predicate;

  [[nodiscard]] Value<u64> size() const { return flags ? Value<u64>{min(in.size(), flags->size())} : in.size(); }
  [[nodiscard]] Sifted sift(const MarkedChain& chain, const TileSpan& span) const {
    const Items own_flags = flags ? chain.load(*flags, span) : Items{};
    const Items items = chain.load(in, span);
    const auto is_chosen = [&](u32 item) { return flags ? own_flags[item] : predicate(items[item]); };
    return {items, {marks_where(chain.tile, is_chosen)}};
  }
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
