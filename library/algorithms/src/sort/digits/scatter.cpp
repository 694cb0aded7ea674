#include "sort/digits/scatter.hpp"

#include <ptxx/collectives/scan.hpp>
#include <ptxx/collectives/sort/tile_sort.hpp>

#include <algorithm>
#include <bit>

namespace ptxx::algorithms {
namespace {

block::Extremes extremes_in(const KeyOrder& order, const AnyPointer& keys, const Value<u32>& count) {
  AnyVar lowest = ~zero_of(order.code_type());
  AnyVar highest = zero_of(order.code_type());
  move_each(
      count, [&](const Value<u32>& index) { return order.encode(keys[index]); },
      [&](const Value<u32>& /*index*/, const AnyValue& code) {
        lowest = min(lowest, code);
        highest = max(highest, code);
      });
  return block::reduce_extremes({lowest, highest});
}

// For thread `d`, how many keys have a digit below `d`.
Value<u32> start_of_own_digit(const AnyPointer& keys, const Value<u32>& count, const DigitScatter::DigitOf& digit_of) {
  const SharedScope scope;
  const Shared<u32> counts = shared<u32>(declared_block_size("a sort"));
  counts[thread_index()] = 0;
  sync_block();
  move_each(
      count, [&](const Value<u32>& index) -> AnyValue { return digit_of(keys[index]); },
      [&](const Value<u32>& /*index*/, const AnyValue& digit) { atomic_add(counts + digit, 1U); });
  sync_block();
  return block::exclusive_scan(counts[thread_index()], ops::plus);
}

}  // namespace

DigitScatter::DigitScatter(const Records& out, u32 rows, u32 digit_bits, Scalar position)
    : out_(out),
      rows_(rows),
      digits_(1U << digit_bits),
      staged_(shared<u8>(block::tile_size({.rows = rows}) *
                         std::max(out.keys().element().size(), out.values().element().size()))),
      counters_(shared<u32>(block::DigitCounters::words_for({digits_})), {digits_}),
      offsets_(shared(position, digits_)) {}

void DigitScatter::move(const Read& read, const Value<u32>& count, const DigitOf& digit_of, const Claim& claim) const {
  const Rows rows = Rows::of_warps(rows_, count);
  const Items keys = read(rows, 0);
  counters_.clear();
  sync_block();
  // Absent items come last in the tile, so with the highest digit they also end up last.
  const PackedBytes digits = PackedBytes::of(rows, digits_ - 1, [&](u32 row) { return digit_of(keys[row]); });
  for (u32 row = 0; row < rows_; ++row) { counters_.count(digits[row]); }
  counters_.scan();

  const Value own = thread_index();
  const auto own_count = [&] {
    const Value begin = counters_.begin_of(own);
    return counters_.end_of(own) - begin;
  };
  if_ (own < digits_) { claim.announce(own_count()); }
  const AnyPointer staged_keys = staged_.as(out_.keys().element());
  const Places places = place_keys(counters_, digits, keys, staged_keys);
  const Items values = out_.has_values() ? read(rows.again(), 1) : Items{};
  if_ (own < digits_) {
    const Value position = claim.position(own_count());
    const Value begin = counters_.begin_of(own);
    offsets_[own] = convert(position, offsets_.element()) - begin;
  }
  sync_block();

  const Rows outgoing = Rows::of_block(rows_, count);
  const auto write = [&](const AnyPointer& to, const Rows& which, u32 row, const Value<u32>& digit,
                         const AnyValue& item) {
    const Value position = offsets_[digit] + which.position(row);
    if_ (which.has(row)) { to[position] = item; }
  };
  const PackedBytes outgoing_digits = PackedBytes::of(outgoing, 0, [&](u32 row) {
    const AnyValue key = staged_keys[outgoing.position(row)];
    const Value digit = digit_of(key);
    write(out_.keys(), outgoing, row, digit, key);
    return digit;
  });
  if (!out_.has_values()) { return; }
  const AnyPointer staged_values = staged_.as(out_.values().element());
  sync_block();
  places.put(values, staged_values);
  sync_block();
  const Rows again = outgoing.again();
  for (u32 row = 0; row < rows_; ++row) {
    write(out_.values(), again, row, outgoing_digits[row], staged_values[again.position(row)]);
  }
}

void sort_in_global_memory(const KeyOrder& order, const Records& records, const Records& spare,
                           const Value<u32>& count) {
  constexpr u32 rows = 2;
  const u32 tile_size = block::tile_size({.rows = rows});
  const u32 digit_bits = std::min<u32>(static_cast<u32>(std::bit_width(declared_block_size("a sort"))) - 1, 8);
  const block::Extremes extremes = extremes_in(order, records.keys(), count);
  const Value bits = convert<u32>(bit_width(extremes.highest - extremes.lowest));
  // An even number of passes ends where it began.
  const Value passes = (bits + (2 * digit_bits - 1)) / (2 * digit_bits) * 2;

  for (const Value pass : range(0U, passes, 1, {.unroll = false})) {
    Records from;
    Records to;
    for (std::size_t column = 0; column < records.size(); ++column) {
      const AnyPointer own = records[column].as<u8>();
      const Value<i64> distance = spare[column].as<u8>() - own;
      from.push_back((own + distance * (pass % 2)).as(records[column].element()));
      to.push_back((own + distance * (1 - pass % 2)).as(records[column].element()));
    }
    const auto digit_of = [&](const AnyValue& key) -> Value<u32> {
      return convert<u32>((order.encode(key) - extremes.lowest) >> pass * digit_bits) % (1U << digit_bits);
    };
    Var next = start_of_own_digit(from.keys(), count, digit_of);
    const DigitScatter::Claim claim{[&](const Value<u32>& run) { next += run; },
                                    [&](const Value<u32>& run) -> AnyValue { return next - run; }};
    const SharedScope scope;
    const DigitScatter scatter{to, rows, digit_bits, Scalar::u32};
    for (const Value first : range(0U, count, tile_size, {.unroll = false})) {
      const auto read = [&](const Rows& held, std::size_t column) { return held.read(from[column] + first); };
      scatter.move(read, min(count - first, tile_size), digit_of, claim);
      sync_block();
    }
  }
}

}  // namespace ptxx::algorithms
