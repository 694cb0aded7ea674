// A tile sort by digits, whose time does not depend on how the keys are spread.
#include <ptxx/collectives/reduce.hpp>

#include "sort/tile_work.hpp"

namespace ptxx::block::sorting {
namespace {

constexpr u32 swapping_rounds = 12;
// So many leading bits nearly always bring a tile's keys close to their places.
constexpr u32 telling_bits = 24;

// Makes each word its slot, and gives the bits in which `code - base` varies.
AnyValue list_slots(const TileWork& tile, const Extremes& extremes, const AnyValue& base) {
  AnyVar differing = zero_of(tile.order.code_type());
  for (const Value row : range(0U, tile.shape.items, 1, {.unroll = false})) {
    const Value slot = TileWork::own_slot(row);
    tile.words[slot] = absent;
    if_ (tile.has_key_in(row)) {
      tile.words[slot] = slot;
      differing |= (tile.code_in(slot) - base) ^ (extremes.lowest - base);
    }
  }
  return reduce(differing, ops::bit_or);
}

// Swaps neighbours that are out of order, for a few rounds. True if none are left.
Value<bool> swap_neighbours(const TileWork& tile) {
  const Value count = tile.occupancy.count;
  Var calm_rounds = 0U;
  for (const Value round : range(0U, swapping_rounds, 1, {.unroll = false})) {
    Var swapped = false;
    for (const Value place : range(2 * thread_index() + round % 2 + 1, count, 2 * block_size(), {.unroll = false})) {
      const Value before = tile.words[place - 1] & tile.slot_mask();
      const Value after = tile.words[place] & tile.slot_mask();
      const AnyValue earlier = tile.code_in(before);
      if_ (earlier > tile.code_in(after)) {
        tile.words[place - 1] = after;
        tile.words[place] = before;
        swapped = true;
      }
    }
    const Value swaps = sync_block_count(swapped);
    calm_rounds = select(swaps == 0, calm_rounds + 1, 0U);
    if_ (calm_rounds == 2) { break_(); }
  }
  return calm_rounds == 2;
}

}  // namespace

void sort_slots_by_digits(const TileWork& tile, const Extremes& extremes, const Value<bool>& has_ranks) {
  const Value range_bits = significant_bits(extremes.highest - extremes.lowest);
  const AnyValue ones = ~zero_of(tile.order.code_type());
  const auto leading_bits = [&](u32 count) { return ones << (max(range_bits, count) - count); };
  // Subtracting the low bits too would make constant ones vary, by borrowing.
  const AnyValue base = extremes.lowest & leading_bits(WordSort::digit_bits);
  // One pass is needed in any case, to move the absent words to the end.
  AnyVar varying = convert(1U, tile.order.code_type());
  if_ (!has_ranks) {
    const AnyValue differing = list_slots(tile, extremes, base);
    varying = max(differing, 1U);
  }

  const auto digit_of = [&](AnyValue& word, const Value<u32>& shift) {
    const Value slot = select(word == absent, 0U, word & tile.slot_mask());
    const Value of_code = convert<u32>((tile.code_in(slot) - base) >> shift);
    const Value digit = select(has_ranks, word >> tile.slot_bits, of_code) & WordSort::digit_mask;
    word = digit << tile.slot_bits | slot;
    return digit;
  };
  const auto digit_again = [&](AnyValue& word, const Value<u32>& /*shift*/) -> Value<u32> {
    return word >> tile.slot_bits;
  };
  const WordSort steps = tile.steps();
  if (tile.order.code_type() == Scalar::u32) {
    steps.sort_by_digits(tile.occupancy.end, varying, digit_of, digit_again);
    return;
  }
  AnyVar bits = varying & select(has_ranks, ones, leading_bits(telling_bits));
  while_ (true) {
    steps.sort_by_digits(tile.occupancy.end, bits, digit_of, digit_again);
    if_ (bits == varying || swap_neighbours(tile)) { break_(); }
    bits = varying;
  }
}

}  // namespace ptxx::block::sorting
