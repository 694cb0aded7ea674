// The skeleton of element-wise work, in which each block does one thing once.
#pragma once

#include "base/device_view.hpp"

namespace ptxx::algorithms {

using AtPosition = std::function<void(const Value<u64>&)>;

// The first blocks each call `whole` with the start of one whole tile; the tiles begin after `head` items. The blocks
// after them call `single` for the items that are left at both ends, one a thread, so neither needs a guard.
inline void stream_items(const Value<u64>& length, const Value<u32>& head, Tile tile, const AtPosition& whole,
                         const AtPosition& single) {
  const u64 size = block::tile_size(tile);
  const Value<u64> first = block_index(Axis::x) * size + head;
  if_ (first + size <= length) {
    whole(first);
  } else {
    const Value<u64> tiles = (length - min(head, length)) / size;
    const Value<u64> spare = (block_index(Axis::x) - tiles) * block_size() + thread_index();
    const Value<u64> index = spare + select(spare < head, 0, tiles * size);
    if_ (index < length) { single(index); }
  }
}

// Enough blocks for `stream_items`, for any length up to this one.
inline u64 streaming_blocks(u64 length, u32 head, u32 threads, Tile tile) {
  const u64 size = u64{threads} * tile.items();
  return length / size + tiles_covering(std::min(length, head + size - 1), threads);
}

}  // namespace ptxx::algorithms
