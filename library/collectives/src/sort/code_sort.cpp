// A tile sort of whole keys alone, whose codes fit a word.
#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include "sort/tile_work.hpp"

namespace ptxx::block::sorting {
namespace {

// Better guesses take a register for each item. With more items they spill, which only floats in a stable
// sort, or keys that are likely to be skewed, are worth.
constexpr u32 most_evened_items = 17;
constexpr u32 code_settling_rounds = 4;

// Groups words that are codes, and tells whether a bin is crowded.
Value<bool> place_codes(const TileWork& tile, const WordSort::Held& held) {
  const WordSort steps = tile.steps();
  const Value fullest = steps.count_bins(held);
  if (tile.shape.items > most_evened_items && !tile.shape.stable && !tile.shape.expects_skew) {
    const Value is_crowded = sync_block_any(steps.is_crowded(fullest));
    steps.place(held);
    return is_crowded;
  }
  Var is_crowded = false;
  if_ (sync_block_any(fullest > tile.lumpy_bin()) && !steps.is_dense(held)) {
    Items guesses;
    const Value highest = steps.even_out(held, [&](const WordSort::Improve& improve) {
      for (const AnyValue& code : held.words) {
        guesses.emplace_back(improve(code, min(code - held.lowest, held.highest - code)));
      }
    });
    const WordSort::Held better{held.words, guesses, 0U, highest, held.end, held.count};
    is_crowded = sync_block_any(steps.is_crowded(steps.count_bins(better)));
    steps.place(better);
  } else {
    steps.place(held);
  }
  return is_crowded;
}

// Zeros and NaNs now lie in two runs of equal words. Each gets its own bits back, in the order of the slots. The two
// runs are counted together, in the halves of a word.
void restore_zeros_and_nans(const TileWork& tile) {
  const Layout bits = tile.order.bits_type();
  const AnyValue zero = tile.order.encode(zero_of(bits));
  const AnyValue nan = tile.order.encode(convert(~0U, bits));
  const auto halves = [](const Value<bool>& low, const Value<bool>& high) -> Value<u32> {
    return convert<u32>(low) | convert<u32>(high) << 16;
  };
  Var before = 0U;
  for (const Value place : range(thread_index(), tile.occupancy.count, block_size(), {.unroll = false})) {
    const Value word = tile.words[place];
    before += halves(word < zero, word < nan);
  }
  before = reduce(before, ops::plus);
  sync_block();
  for (const Value row : range(0U, tile.shape.items, 1, {.unroll = false})) {
    const AnyValue key = tile.slots[TileWork::own_slot(row)];
    const AnyValue code = tile.order.encode(key);
    const Value is_present = tile.has_key_in(row);
    const Value own = select(is_present, halves(code == zero, code == nan), 0U);
    const auto places = scan(own, ops::plus, before);
    if_ (own != 0) {
      tile.words[select(own == 1, places.exclusive & 0xffffU, places.exclusive >> 16)] =
          tile.order.for_faithful_keys().encode(key);
    }
    before = places.total;
  }
  sync_block();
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
    const AnyValue code = (tile.shape.stable ? tile.order : tile.order.for_faithful_keys()).encode(key);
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
  const Value<bool> can_sort = tile.shape.stable ? Value<bool>{true} : is_faithful;
  if_ (can_sort) {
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
  if (tile.shape.stable && tile.order.has_shared_codes()) {
    if_ (!is_faithful) { restore_zeros_and_nans(tile); }
  }
  return can_sort;
}

}  // namespace ptxx::block::sorting
