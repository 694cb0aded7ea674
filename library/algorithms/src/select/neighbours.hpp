// Comparing each element with the one before it.
#pragma once

#include "select/marked_chain.hpp"

namespace ptxx::algorithms {

// Which neighbour of an element.
enum class Neighbour : u8 { previous, next };

// Whether two keys are in different runs.
AnyValue keys_differ(const AnyValue& a, const AnyValue& b);

// For each item of a tile, the one before it. The block is whole warps.
Items preceding_items(const Items& items, Tile tile, const AnyValue& before_warp);

// For each item of a tile, the one after it.
Items following_items(const Items& items, Tile tile, const AnyValue& after_warp);

// Keys that are read with their neighbours. If an output overwrites them, `seams` has the neighbour of each tile.
struct DeviceKeys {
  struct Loaded {
    Items keys;
    AnyValue before_warp;
  };

  TiledView view;
  std::optional<DeviceView> seams;

  // The key so many places from the start of this warp's part of a tile, or the nearest that exists. It ignores seams.
  [[nodiscard]] AnyValue near_warp(Tile tile, const TileSpan& span, i32 places) const;
  // The neighbour of this warp's part of a tile, or the nearest key if there is none.
  [[nodiscard]] AnyValue beside_warp(Tile tile, const TileSpan& span, Neighbour neighbour) const;
  [[nodiscard]] Loaded load(const MarkedChain& chain, const TileSpan& span) const;
};

// The marks of the keys that start a run.
Value<u32> run_heads(const DeviceKeys::Loaded& loaded, Tile tile, const TileSpan& span);

template <>
struct Binding<DeviceKeys> {
  struct Host {
    View view;
    std::optional<View> seams{};
  };

  static void bind(Bound& bound, const Host& keys) {
    Binding<TiledView>::bind(bound, keys.view);
    Binding<std::optional<DeviceView>>::bind(bound, keys.seams);
  }
  static DeviceKeys declare(const Host& keys) {
    return {TiledView{keys.view}, Binding<std::optional<DeviceView>>::declare(keys.seams)};
  }
};

// Keys that stay readable while `out` is written. If it overlaps them, this adds a step that saves the seams.
Binding<DeviceKeys>::Host keys_safe_from(Plan& plan, u32 tile_size, const View& keys, const View& out,
                                         Neighbour neighbour = Neighbour::previous);

}  // namespace ptxx::algorithms
