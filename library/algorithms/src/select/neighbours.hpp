// Comparing each element with the one before it.
#pragma once

#include "select/marked_chain.hpp"

namespace ptxx::algorithms {

// The element before this warp's part of a tile; for the very first part, the first element.
AnyValue read_before_warp(const DeviceView& in, const Value<u64>& first, Tile tile, const Value<u32>& count);

// For each item of a tile, the one before it. The block is whole warps.
Items preceding_items(const Items& items, Tile tile, const AnyValue& before_warp);

// Keys, read for their runs. If an output overwrites them, `seams` has the key before each tile.
struct DeviceKeys {
  struct Loaded {
    Items keys;
    AnyValue before_warp;
  };

  TiledView view;
  std::optional<DeviceView> seams;

  [[nodiscard]] Loaded load(Tile tile, const TileSpan& span) const;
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
Binding<DeviceKeys>::Host keys_safe_from(Plan& plan, const MarkedShape& shape, const View& keys, const View& out);

}  // namespace ptxx::algorithms
