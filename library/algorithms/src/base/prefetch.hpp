// Asking for a tile ahead of its use.
#pragma once

#include "base/device_view.hpp"

namespace ptxx::algorithms {

// Starts to bring a tile into L2, if it is a whole one in plain memory.
inline void prefetch_tile(const DeviceView& view, const Value<u64>& first, Tile tile) {
  constexpr u32 line_bytes = 128;
  const std::optional<AnyPointer> memory = view.pointer();
  if (!memory) { return; }
  const u32 bytes = block::tile_size(tile) * view.element().size();
  if_ (first + block::tile_size(tile) <= view.size()) {
    for (const Value byte : range(thread_index() * line_bytes, bytes, block_size() * line_bytes, {.unroll = false})) {
      prefetch((*memory + first).as<u8>() + byte);
    }
  }
}

}  // namespace ptxx::algorithms
