// A tile sort of keys whose order cannot be seen, and whose codes fit a word.
#include "sort/tile_work.hpp"

namespace ptxx::block::sorting {
namespace {

// Better guesses take a register for each item.
constexpr u32 most_evened_items = 17;
constexpr u32 code_settling_rounds = 4;

// Groups words that are codes, and tells whether a bin is crowded.
Value<bool> place_codes(const TileWork& tile, const WordSort::Held& held) {
  const WordSort steps = tile.steps();
  const Value fullest = steps.count_bins(held);
  if (tile.shape.items > most_evened_items) {
    const Value is_crowded = sync_block_any(steps.is_crowded(fullest));
    steps.place(held);
    return is_crowded;
  }
  Replaceable guesses{held.guesses};
  Var lowest = held.lowest;
  Var highest = held.highest;
  Var is_crowded = false;
  const auto current = [&] {
    return WordSort::Held{held.words, guesses.read(), lowest, highest, held.end, held.count};
  };
  if_ (sync_block_any(fullest > tile.lumpy_bin()) && !steps.is_dense(held)) {
    const WordSort::Evened evened = steps.even_out(held);
    guesses.assign(evened.guesses);
    lowest = 0U;
    highest = evened.highest;
    is_crowded = sync_block_any(steps.is_crowded(steps.count_bins(current())));
  }
  steps.place(current());
  return is_crowded;
}

}  // namespace

Value<bool> sort_codes(const TileWork& tile) {
  Items keys;
  Items words;
  AnyValue lowest = absent;
  // Adding one wraps absent words round to zero.
  AnyValue past_highest = 0U;
  for (u32 row = 0; row < tile.shape.items; ++row) {
    const AnyValue key = tile.slots[slot_in_row(row)];
    const Value is_present = has_row(tile.occupancy.present, row);
    keys.emplace_back(select(is_present, key, zero_of(key.layout())));
    const AnyValue code = tile.order.for_faithful_keys().encode(key);
    words.emplace_back(select(is_present, code, absent));
    lowest = min(lowest, words.back());
    past_highest = max(past_highest, words.back() + 1U);
  }
  const Value loses_bits = tile.order.loses_bits(keys);
  const Extremes extremes = reduce_extremes({lowest, past_highest});
  lowest = extremes.lowest;
  const AnyValue highest = extremes.highest - 1U;

  const Value<bool> is_faithful =
      tile.order.has_shared_codes() ? Value<bool>{!sync_block_any(loses_bits)} : Value<bool>{true};
  if_ (is_faithful) {
    const WordSort steps = tile.steps();
    const WordSort::Held held{words, words, lowest, highest, tile.occupancy.end, tile.occupancy.count};
    const Value is_crowded = place_codes(tile, held);
    if_ (!steps.is_dense(held)) {
      if_ (!steps.settle(tile.occupancy.count, is_crowded, code_settling_rounds)) {
        const auto digit = [&](AnyValue& word, const Value<u32>& shift) -> Value<u32> {
          return (word - lowest) >> shift & WordSort::digit_mask;
        };
        steps.sort_by_digits(tile.occupancy.count, ~0U >> countl_zero(highest - lowest), digit, digit);
      }
    }
  }
  return is_faithful;
}

}  // namespace ptxx::block::sorting
