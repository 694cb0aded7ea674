// One call of `TileSort::sort`, and the ways in which it can go.
#pragma once

#include <ptxx/collectives/sort/tile_sort.hpp>

#include "sort/word_sort.hpp"

namespace ptxx::block::sorting {

struct TileWork {
  KeyOrder order;
  TileSort::Shape shape;
  TileSort::Occupancy occupancy;
  u32 slot_bits;
  Shared<u32> words;
  AnyPointer slots;
  Shared<u32> counters;

  [[nodiscard]] WordSort steps() const { return {words, counters, shape.items}; }
  [[nodiscard]] AnyValue code_in(const Value<u32>& slot) const { return order.encode(slots[slot]); }
  [[nodiscard]] u32 slot_mask() const { return (1U << slot_bits) - 1; }
  // The code of the key whose slot is in a word's low bits.
  [[nodiscard]] AnyValue code_of(const Value<u32>& word) const { return code_in(word & slot_mask()); }
  // For loops over the rows on the device: this thread's slot in one, and whether that holds a key.
  [[nodiscard]] static Value<u32> own_slot(const Value<u32>& row) { return row * block_size() + thread_index(); }
  [[nodiscard]] Value<bool> has_key_in(const Value<u32>& row) const { return (occupancy.present >> row & 1) != 0; }
  // So full a bin is worth better guesses.
  [[nodiscard]] u32 lumpy_bin() const { return shape.expects_skew ? shape.items + 12 : 4 * shape.items; }
};

// The words are the codes themselves. False if that would lose some float's bits. A stable sort restores those from
// the slots instead.
Value<bool> sort_codes(const TileWork& tile);
// The words are slots, under as much of the code as there is room for. They all differ, so any sort is stable.
void sort_slots(const TileWork& tile);
// For sorted words whose codes lost some low bits. False if too many keys differ only in those. Ends with a barrier.
Value<bool> order_equal_prefixes(const TileWork& tile);
// If there are few different codes, makes each word the rank of its slot's code above the slot, and gives true.
// Otherwise it spoils the words but keeps the counters. A barrier must come before it.
Value<bool> rank_few_codes(const TileWork& tile);
// For keys that are too clustered to guess. It sorts by those ranks, or starts again from the order of the slots.
void sort_slots_by_digits(const TileWork& tile, const Extremes& extremes, const Value<bool>& has_ranks);

inline Value<bool> has_row(const Value<u32>& rows, u32 row) { return (rows & 1U << row) != 0; }

inline Value<u32> slot_in_row(u32 row) { return thread_index() + row * block_size(); }

inline Value<u32> significant_bits(const AnyValue& code) { return convert<u32>(bit_width(code)); }

}  // namespace ptxx::block::sorting
