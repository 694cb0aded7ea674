// A tile sort that leaves the keys in their slots, and guesses the places of the slots.
#include <algorithm>

#include "sort/tile_work.hpp"

namespace ptxx::block::sorting {
namespace {

// Equal keys have different words here, which need merging, and that still costs less than sorting by digits.
constexpr u32 slot_settling_rounds = 12;

// Where each code has bins of its own, grouping is all that an open order needs.
Value<bool> sort_by_bins(const TileWork& tile, const Extremes& extremes) {
  const WordSort steps = tile.steps();
  const Value range = convert<u32>(min(extremes.highest - extremes.lowest, absent));
  WordSort::Held held{{}, {}, 0U, range, tile.occupancy.end, tile.occupancy.count};
  const Value is_dense = steps.is_dense(held);
  if_ (is_dense) {
    const Value present = disguised(tile.occupancy.present);
    for (u32 row = 0; row < tile.shape.items; ++row) {
      held.words.emplace_back(select(has_row(present, row), slot_in_row(row), absent));
      held.guesses.emplace_back(convert<u32>(tile.code_in(slot_in_row(row)) - extremes.lowest));
    }
    static_cast<void>(steps.count_bins(held));
    sync_block();
    steps.place(held);
  }
  return is_dense;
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

// Makes the word of each slot a prefix that is spread more evenly than those which have been counted. Gives a bound on
// them. The loop stays rolled, since that keeps the kernel small and spares a short tile its empty rows.
Value<u32> write_even_prefixes(const TileWork& tile, const WordSort::Held& counted, const Extremes& extremes) {
  const AnyValue width = extremes.highest - extremes.lowest;
  return tile.steps().even_out(counted, [&](const WordSort::Improve& improve) {
    const Value rows = significant_bits(tile.occupancy.present);
    for (const Value row : range(0U, rows, 1, {.unroll = false})) {
      const Value slot = TileWork::own_slot(row);
      const AnyValue code = tile.code_in(slot);
      const AnyValue offset = select(tile.has_key_in(row), code, extremes.lowest) - extremes.lowest;
      // The bits that the slots displaced now count.
      const Value leading = convert<u32>(offset << countl_zero(width) >> (8 * width.layout().size() - 32));
      tile.words[slot] = improve(leading, min(offset, width - offset)) & ~tile.slot_mask();
    }
  });
}

// If the words are not sorted, they may be ranks from `rank_few_codes`.
struct PrefixOutcome {
  Value<bool> is_sorted;
  Value<bool> has_ranks;
};

PrefixOutcome sort_by_prefixes(const TileWork& tile, const Items& codes, const Extremes& extremes) {
  const u32 prefix_bits = 32 - tile.slot_bits;
  const AnyValue range = extremes.highest - extremes.lowest;
  const Value dropped = max(significant_bits(range), prefix_bits) - prefix_bits;
  const auto prefix_of = [&](const AnyValue& offset) {
    return convert<u32>(offset >> dropped) * (1U << tile.slot_bits);
  };
  const auto with_slots = [&](const Value<u32>& present, const auto& prefix_in) {
    Items words;
    for (u32 row = 0; row < tile.shape.items; ++row) {
      const Value word = prefix_in(row) + slot_in_row(row);
      words.emplace_back(select(has_row(present, row), word, absent));
    }
    return words;
  };
  Replaceable words{with_slots(disguised(tile.occupancy.present), [&](u32 row) {
    // Wide codes would take too many registers to keep.
    return prefix_of((tile.order.code_type() == Scalar::u32 ? codes[row] : tile.code_in(slot_in_row(row))) -
                     extremes.lowest);
  })};
  Var highest = convert<u32>(prefix_of(range)) + tile.occupancy.end;
  const auto held_with = [&](const Items& guesses) {
    return WordSort::Held{words.read(), guesses, 0U, highest, tile.occupancy.end, tile.occupancy.count};
  };

  const WordSort steps = tile.steps();
  Var fullest = steps.count_bins(held_with(words.read()));
  Var is_crowded = false;
  Var has_ranks = false;
  if_ (sync_block_any(fullest > tile.lumpy_bin())) {
    // No guess from their value can tell equal keys apart.
    has_ranks = rank_few_codes(tile);
    if_ (!has_ranks && dropped == 0) { steps.pad(tile.occupancy.count, tile.occupancy.count); }
    if_ (!has_ranks && dropped != 0) {
      highest = write_even_prefixes(tile, held_with({}), extremes);
      words.assign(with_slots(disguised(tile.occupancy.present),
                              [&](u32 row) -> Value<u32> { return tile.words[slot_in_row(row)]; }));
      fullest = steps.count_bins(held_with(words.read()));
    }
    is_crowded = sync_block_any(has_ranks || steps.is_crowded(fullest));
  }
  Var is_sorted = false;
  if_ (!is_crowded) {
    steps.place(held_with(words.read()));
    is_sorted = steps.settle(tile.occupancy.count, false, slot_settling_rounds);
    if_ (is_sorted && dropped != 0) { is_sorted = order_equal_prefixes(tile); }
  }
  return {is_sorted, has_ranks};
}

}  // namespace

void sort_slots(const TileWork& tile) {
  Items codes;
  Extremes extremes{~zero_of(tile.order.code_type()), zero_of(tile.order.code_type())};
  for (u32 row = 0; row < tile.shape.items; ++row) {
    codes.push_back(tile.code_in(slot_in_row(row)));
    const Value is_present = has_row(tile.occupancy.present, row);
    const AnyValue lowest = min(extremes.lowest, codes.back());
    const AnyValue highest = max(extremes.highest, codes.back());
    extremes = {select(is_present, lowest, extremes.lowest), select(is_present, highest, extremes.highest)};
  }
  extremes = reduce_extremes(extremes);

  const bool keeps_order = tile.shape.stable || tile.order.has_shared_codes();
  const Value<bool> is_sorted = keeps_order ? Value<bool>{false} : sort_by_bins(tile, extremes);
  if_ (!is_sorted) {
    const PrefixOutcome outcome = sort_by_prefixes(tile, codes, extremes);
    if_ (!outcome.is_sorted) { sort_slots_by_digits(tile, extremes, outcome.has_ranks); }
  }
}

}  // namespace ptxx::block::sorting
