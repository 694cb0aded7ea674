#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/sort/tile_sort.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "sort/word_sort.hpp"

namespace ptxx::block {

using sorting::absent;
using sorting::WordSort;

namespace {

// The steps that one thread may spend on keys whose words do not tell them apart.
constexpr u32 insertion_steps = 96;
constexpr u32 swapping_rounds = 12;
// So many leading bits nearly always bring a tile's keys close to their places.
constexpr u32 telling_bits = 24;

u32 checked_items(u32 items) {
  const u32 threads = declared_block_size("block::TileSort");
  if (items % 2 == 0 || items < 3 || items > 31 || threads % warp_size != 0) {
    throw_trace_error(
        fmt::format("block::TileSort needs whole warps and an odd number of items from 3 to 31, not {} "
                    "threads with {} items; block::radix_sort takes any shape",
                    threads, items));
  }
  return items;
}

Value<bool> has_row(const Value<u32>& rows, u32 row) { return (rows & 1U << row) != 0; }

Value<u32> slot_in_row(u32 row) { return thread_index() + row * block_size(); }

Value<u32> significant_bits(const AnyValue& code) { return convert<u32>(bit_width(code)); }

// The hardware reduces only 32 bits, but two such steps are still far quicker than shuffles.
AnyValue lowest_in_warp(const AnyValue& code) {
  if (code.layout() == Scalar::u32) { return warp::reduce(code, ops::minimum); }
  const Value own_high = convert<u32>(code >> 32);
  const Value high = warp::reduce(own_high, ops::minimum);
  const Value low = warp::reduce(select(own_high == high, convert<u32>(code), ~0U), ops::minimum);
  return convert<u64>(high) << 32 | low;
}

// Values that a branch may replace.
class Replaceable {
 public:
  explicit Replaceable(const Items& items) : variables_(items.begin(), items.end()) {}

  void assign(const Items& items) { std::copy(items.begin(), items.end(), variables_.begin()); }
  [[nodiscard]] Items read() const { return {variables_.begin(), variables_.end()}; }

 private:
  std::vector<Var<u32>> variables_;
};

// Groups words that are codes, and tells whether a bin is crowded. Better guesses take a register for each.
Value<bool> place_codes(const WordSort& steps, const WordSort::Held& held, u32 lumpy_bin, bool spares_registers) {
  const Value fullest = steps.count_bins(held);
  if (spares_registers) {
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
  if_ (sync_block_any(fullest > lumpy_bin) && !steps.is_dense(held)) {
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

Extremes reduce_extremes(const Extremes& own) {
  const u32 warps = declared_block_size("block::reduce_extremes") / warp_size;
  const SharedScope scope;
  const AnyPointer of_warps = shared(own.lowest.layout(), 2 * warps);
  const Items of_warp{lowest_in_warp(own.lowest), lowest_in_warp(~own.highest)};
  if_ (lane_index() == 0) { store(of_warps + 2 * warp_index(), of_warp); }
  sync_block();
  const Items of_other = load(of_warps + 2 * min(lane_index(), warps - 1), 2);
  return {lowest_in_warp(of_other[0]), ~lowest_in_warp(of_other[1])};
}

TileSort::TileSort(const KeyOrder& order, Shape shape)
    : order_(order),
      items_(checked_items(shape.items)),
      capacity_(declared_block_size("block::TileSort") * items_),
      lumpy_bin_(shape.expects_skew ? items_ + 12 : 4 * items_),
      keeps_order_(shape.stable || order.has_shared_codes()),
      spares_registers_(items_ > 17),
      slot_bits_(shape.stable || order.code_type() == Scalar::u64 ? static_cast<u32>(std::bit_width(capacity_)) : 0),
      words_(shared<u32>(WordSort::words_for(items_))),
      // Codes are in registers by the time that words are written, so they can share the memory.
      slots_(
          slot_bits_ == 0
              ? words_.as(order.bits_type())
              : shared<u8>(capacity_ * std::max(size_of(order.bits_type()), shape.slot_bytes)).as(order.bits_type())),
      counters_(shared<u32>(WordSort::counters_for(items_))) {}

TileSort::Occupancy TileSort::leading(const Value<u32>& count) {
  const Value rows = (count + (block_size() - 1) - thread_index()) / block_size();
  return {~(~0U << rows), count, count};
}

Value<bool> TileSort::sort(const Occupancy& occupancy) const {
  WordSort{words_, counters_, items_}.clear_bins();
  if (slot_bits_ == 0) { return sort_codes(occupancy); }
  sort_slots(occupancy);
  return true;
}

AnyValue TileSort::key_at(const Value<u32>& place) const {
  if (slot_bits_ == 0) { return order_.decode(words_[place]); }
  return slots_[slot_at(place)];
}

Value<u32> TileSort::slot_at(const Value<u32>& place) const {
  if (slot_bits_ == 0) { throw_trace_error("only a stable block::TileSort knows where its keys were"); }
  return words_[place] & slot_mask();
}

// The words are the codes themselves.
Value<bool> TileSort::sort_codes(const Occupancy& occupancy) const {
  Items keys;
  Items words;
  AnyValue lowest = absent;
  // Adding one wraps absent words round to zero.
  AnyValue past_highest = 0U;
  for (u32 row = 0; row < items_; ++row) {
    const AnyValue key = slots_[slot_in_row(row)];
    const Value is_present = has_row(occupancy.present, row);
    keys.emplace_back(select(is_present, key, zero_of(key.layout())));
    const AnyValue code = order_.for_faithful_keys().encode(key);
    words.emplace_back(select(is_present, code, absent));
    lowest = min(lowest, words.back());
    past_highest = max(past_highest, words.back() + 1U);
  }
  const Value loses_bits = order_.loses_bits(keys);
  const Extremes extremes = reduce_extremes({lowest, past_highest});
  lowest = extremes.lowest;
  const AnyValue highest = extremes.highest - 1U;

  const Value<bool> is_faithful =
      order_.has_shared_codes() ? Value<bool>{!sync_block_any(loses_bits)} : Value<bool>{true};
  if_ (is_faithful) {
    const WordSort steps{words_, counters_, items_};
    const WordSort::Held held{words, words, lowest, highest, occupancy.end, occupancy.count};
    const Value is_crowded = place_codes(steps, held, lumpy_bin_, spares_registers_);
    if_ (!steps.is_dense(held)) {
      if_ (!steps.settle(occupancy.count, is_crowded)) {
        const auto digit = [&](AnyValue& word, const Value<u32>& shift) -> Value<u32> {
          return (word - lowest) >> shift & WordSort::digit_mask;
        };
        steps.sort_by_digits(occupancy.count, ~0U >> countl_zero(highest - lowest), digit, digit);
      }
    }
  }
  return is_faithful;
}

// The words are slots, under as much of the code as there is room for. They all differ, so any sort is stable.
void TileSort::sort_slots(const Occupancy& occupancy) const {
  Items codes;
  Extremes extremes{~zero_of(order_.code_type()), zero_of(order_.code_type())};
  for (u32 row = 0; row < items_; ++row) {
    codes.push_back(code_in(slot_in_row(row)));
    const Value is_present = has_row(occupancy.present, row);
    const AnyValue lowest = min(extremes.lowest, codes.back());
    const AnyValue highest = max(extremes.highest, codes.back());
    extremes = {select(is_present, lowest, extremes.lowest), select(is_present, highest, extremes.highest)};
  }
  extremes = reduce_extremes(extremes);

  const Value<bool> is_sorted = keeps_order_ ? Value<bool>{false} : sort_by_bins(occupancy, extremes);
  if_ (!is_sorted) {
    if_ (!sort_by_prefixes(occupancy, codes, extremes)) { sort_slots_by_digits(occupancy, extremes); }
  }
}

// Where each code has bins of its own, grouping is all that an open order needs.
Value<bool> TileSort::sort_by_bins(const Occupancy& occupancy, const Extremes& extremes) const {
  const WordSort steps{words_, counters_, items_};
  const Value range = convert<u32>(min(extremes.highest - extremes.lowest, absent));
  WordSort::Held held{{}, {}, 0U, range, occupancy.end, occupancy.count};
  const Value is_dense = steps.is_dense(held);
  if_ (is_dense) {
    const Value present = disguised(occupancy.present);
    for (u32 row = 0; row < items_; ++row) {
      held.words.emplace_back(select(has_row(present, row), slot_in_row(row), absent));
      held.guesses.emplace_back(convert<u32>(code_in(slot_in_row(row)) - extremes.lowest));
    }
    static_cast<void>(steps.count_bins(held));
    sync_block();
    steps.place(held);
  }
  return is_dense;
}

Value<bool> TileSort::sort_by_prefixes(const Occupancy& occupancy, const Items& codes, const Extremes& extremes) const {
  const u32 prefix_bits = 32 - slot_bits_;
  const AnyValue range = extremes.highest - extremes.lowest;
  const Value dropped = max(significant_bits(range), prefix_bits) - prefix_bits;
  const auto prefix_of = [&](const AnyValue& offset) { return convert<u32>(offset >> dropped) * (1U << slot_bits_); };
  const auto with_slots = [&](const Value<u32>& present, const auto& prefix_in) {
    Items words;
    for (u32 row = 0; row < items_; ++row) {
      const Value word = prefix_in(row) + slot_in_row(row);
      words.emplace_back(select(has_row(present, row), word, absent));
    }
    return words;
  };
  Replaceable words{with_slots(disguised(occupancy.present), [&](u32 row) {
    // Wide codes would take too many registers to keep.
    return prefix_of((order_.code_type() == Scalar::u32 ? codes[row] : code_in(slot_in_row(row))) - extremes.lowest);
  })};
  Var highest = convert<u32>(prefix_of(range)) + occupancy.end;
  const auto held_with = [&](const Items& guesses) {
    return WordSort::Held{words.read(), guesses, 0U, highest, occupancy.end, occupancy.count};
  };

  const WordSort steps{words_, counters_, items_};
  Var fullest = steps.count_bins(held_with(words.read()));
  Var is_crowded = false;
  if_ (sync_block_any(fullest > lumpy_bin_)) {
    if_ (dropped != 0) {
      // The bits that the slots displaced now count.
      const Value present = disguised(occupancy.present);
      Items leading;
      for (u32 row = 0; row < items_; ++row) {
        const AnyValue code = code_in(slot_in_row(row));
        const AnyValue offset = select(has_row(present, row), code, extremes.lowest) - extremes.lowest;
        leading.emplace_back(convert<u32>(offset << countl_zero(range) >> (8 * range.layout().size() - 32)));
      }
      const WordSort::Evened evened = steps.even_out(held_with(leading));
      words.assign(
          with_slots(disguised(occupancy.present), [&](u32 row) { return evened.guesses[row] & ~slot_mask(); }));
      highest = evened.highest;
      fullest = steps.count_bins(held_with(words.read()));
    }
    is_crowded = sync_block_any(steps.is_crowded(fullest));
  }
  Var is_sorted = false;
  if_ (!is_crowded) {
    steps.place(held_with(words.read()));
    is_sorted = steps.settle(occupancy.count, false);
    if_ (is_sorted && dropped != 0) { is_sorted = order_equal_prefixes(occupancy.count); }
  }
  return is_sorted;
}

// Each run of equal prefixes gets an insertion sort from the thread in whose window it begins.
Value<bool> TileSort::order_equal_prefixes(const Value<u32>& count) const {
  const auto ties = [&](const Value<u32>& a, const Value<u32>& b) { return (a ^ b) <= slot_mask(); };
  const Value first = thread_index() * items_;
  Var starts = 0U;
  if_ (first < count) {
    AnyValue word = words_[first];
    const Value continues = first != 0 && ties(words_[first - 1], word);
    for (u32 index = 0; index < items_; ++index) {
      const Value next = words_[first + (index + 1)];
      starts |= select(ties(word, next), 1U << index, 0U);
      word = next;
    }
    starts &= ~(starts << 1 | convert<u32>(continues)) & ~(~0U << (count - 1 - first));
  }
  sync_block();

  // A run's end is found by reading the next run's first word, so these accesses are atomic.
  Var steps = 0U;
  while_ (starts != 0) {
    const Value start = first + convert<u32>(countr_zero(starts));
    starts &= starts - 1;
    const Value leader = atomic_load(words_ + start);
    for (const Value next : range(start + 1, count, 1, {.unroll = false})) {
      const Value word = atomic_load(words_ + next);
      if_ (!ties(word, leader) || steps > insertion_steps) { break_(); }
      const AnyValue code = code_in(word & slot_mask());
      Var place = next;
      while_ (place > start) {
        ++steps;
        const Value previous = atomic_load(words_ + (place - 1));
        if_ (code_in(previous & slot_mask()) <= code) { break_(); }
        atomic_store(words_ + place, previous);
        --place;
      }
      atomic_store(words_ + place, word);
    }
  }
  return !sync_block_any(steps > insertion_steps);
}

// Starts again from the order of the slots, and sorts by the digits in which codes differ.
void TileSort::sort_slots_by_digits(const Occupancy& occupancy, const Extremes& extremes) const {
  const AnyValue ones = ~zero_of(order_.code_type());
  const Value range_bits = significant_bits(extremes.highest - extremes.lowest);
  const auto leading_bits = [&](u32 count) { return ones << (max(range_bits, count) - count); };
  // Subtracting the low bits too would make constant ones vary, by borrowing.
  const AnyValue base = extremes.lowest & leading_bits(WordSort::digit_bits);
  AnyVar differing = zero_of(order_.code_type());
  for (const Value row : range(0U, items_, 1, {.unroll = false})) {
    const Value slot = row * block_size() + thread_index();
    words_[slot] = absent;
    if_ ((occupancy.present >> row & 1) != 0) {
      words_[slot] = slot;
      differing |= (code_in(slot) - base) ^ (extremes.lowest - base);
    }
  }
  // One pass is needed in any case, to move the absent words to the end.
  const AnyValue all_differing = reduce(differing, ops::bit_or);
  const AnyValue varying = max(all_differing, 1U);

  const auto digit_of = [&](AnyValue& word, const Value<u32>& shift) {
    const Value slot = select(word == absent, 0U, word & slot_mask());
    const Value digit = convert<u32>((code_in(slot) - base) >> shift) & WordSort::digit_mask;
    word = digit << slot_bits_ | slot;
    return digit;
  };
  const auto digit_again = [&](AnyValue& word, const Value<u32>& /*shift*/) -> Value<u32> {
    return word >> slot_bits_;
  };
  const WordSort steps{words_, counters_, items_};
  if (order_.code_type() == Scalar::u32) {
    steps.sort_by_digits(occupancy.end, varying, digit_of, digit_again);
    return;
  }
  AnyVar bits = varying & leading_bits(telling_bits);
  while_ (true) {
    steps.sort_by_digits(occupancy.end, bits, digit_of, digit_again);
    if_ (bits == varying || swap_neighbours(occupancy.count)) { break_(); }
    bits = varying;
  }
}

// Swaps neighbours that are out of order, for a few rounds. True if none are left.
Value<bool> TileSort::swap_neighbours(const Value<u32>& count) const {
  Var calm_rounds = 0U;
  for (const Value round : range(0U, swapping_rounds, 1, {.unroll = false})) {
    Var swapped = false;
    for (const Value place : range(2 * thread_index() + round % 2 + 1, count, 2 * block_size(), {.unroll = false})) {
      const Value before = slot_at(place - 1);
      const Value after = slot_at(place);
      const AnyValue earlier = code_in(before);
      if_ (earlier > code_in(after)) {
        words_[place - 1] = after;
        words_[place] = before;
        swapped = true;
      }
    }
    const Value swaps = sync_block_count(swapped);
    calm_rounds = select(swaps == 0, calm_rounds + 1, 0U);
    if_ (calm_rounds == 2) { break_(); }
  }
  return calm_rounds == 2;
}

}  // namespace ptxx::block
