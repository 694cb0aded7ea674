// Scanning a tile in which some items, the heads, start afresh.
#pragma once

#include <ptxx/collectives/operators.hpp>
#include <ptxx/collectives/tile.hpp>

namespace ptxx::algorithms {

// The bits in a word of marks. A thread's marks are one word, so it holds at most so many items.
inline constexpr u32 mark_bits = 32;

// The nearest tile to this one whose items have a mark each and fit in registers, as values of this layout.
Tile markable_tile(u32 element_bytes, u32 run_bytes, u32 rows, Layout accumulator);

// This thread's marks, bit `i` for item `i`, given a function from a run's position in the tile to the marks from there
// on. It may give more than the run has.
template <class MarksFrom>
Value<u32> marks_of_items(Tile tile, const MarksFrom& marks_from) {
  AnyValue marks = 0U;
  for (u32 item = 0; item < tile.items(); item += tile.run) {
    const Value<u32> run = marks_from(block::position_in_tile(tile, item));
    marks = marks | (run & (~0U >> (mark_bits - tile.run))) << item;
  }
  return marks;
}

// The same from words that hold a bit for each element of the tile.
Value<u32> load_marks(const AnyPointer& words, Tile tile);

// The combination of some consecutive items, from the last head among them or else from the first.
struct SinceHead {
  Partial combined;
  AnyValue has_head = false;
};

SinceHead join_since_head(const SinceHead& earlier, const SinceHead& later, const Combine& op);

// For each of the first `lanes` lanes, the values up to its own. `heads` has a bit for each lane.
AnyValue scan_lanes_from_heads(AnyValue value, const Value<u32>& heads, const Combine& op, u32 lanes = warp_size);

// One thread's part of a tile. The block is whole warps.
struct HeadedTile {
  struct Summary {
    // For each row, the tile's items before this thread's run.
    std::vector<SinceHead> before_runs;
    SinceHead total;
  };

  Combine op;
  Tile tile;
  Items items;
  Value<u32> heads;

  // The whole block calls it.
  [[nodiscard]] Summary summarise() const;
  // One run's results, given what its segment has before it. There must be something, unless it starts with a head.
  [[nodiscard]] Items inclusive_run(u32 row, const AnyValue& before) const;
  // The same without each item itself, and with `initial` before each segment.
  [[nodiscard]] Items exclusive_run(u32 row, const AnyValue& before, const AnyValue& initial) const;

  [[nodiscard]] Value<bool> any_head(u32 first_item, u32 count = 1) const {
    return (heads & (~0U >> (mark_bits - count)) << first_item) != 0;
  }
};

}  // namespace ptxx::algorithms
