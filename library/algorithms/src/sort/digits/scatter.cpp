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

// In an open order, absent items need a digit of their own to end up last.
block::DigitCounters counters_for(const DigitScatter::Shape& shape) {
  const block::DigitCounters::Shape counted{(1U << shape.digit_bits) + (shape.counter_copies != 0 ? 1 : 0),
                                            shape.counter_copies};
  return {shared<u32>(block::DigitCounters::words_for(counted)), counted};
}

}  // namespace

DigitScatter::DigitScatter(const Records& out, const Shape& shape)
    : out_(out),
      rows_(shape.rows),
      digits_(1U << shape.digit_bits),
      is_stable_(shape.counter_copies == 0),
      staged_(shared<u8>(block::tile_size({.rows = rows_}) *
                         std::max(out.keys().element().size(), out.values().element().size()))),
      counters_(counters_for(shape)),
      offsets_(shared(shape.position, digits_)) {}

void DigitScatter::move(const Read& read, const Value<u32>& count, const DigitOf& digit_of, const Claim& claim) const {
  const Rows rows = Rows::of_warps(rows_, count);
  const Items keys = read(rows, 0);
  counters_.clear();
  sync_block();
  // Absent items come last in the tile, so in a stable order the highest digit also keeps them last.
  const PackedBytes digits = PackedBytes::of(rows, digits_ - 1, [&](u32 row) { return digit_of(keys[row]); });
  const auto digit_in = [&](const PackedBytes& packed, const Rows& held, u32 row) -> Value<u32> {
    return is_stable_ ? packed[row] : Value<u32>{select(held.has(row), packed[row], digits_)};
  };
  for (u32 row = 0; row < rows_; ++row) { counters_.count(digit_in(digits, rows, row)); }
  counters_.scan();

  const Value own = min(thread_index(), digits_ - 1);
  const Value<u32> begin = is_stable_ ? counters_.begin_of(own) : counters_.first_place(own);
  const Value<u32> end = is_stable_ ? counters_.end_of(own) : counters_.first_place(own + 1);
  const Value run = min(end, count) - begin;
  if (claim.announce) {
    if_ (thread_index() < digits_) { claim.announce(run); }
  }
  if (!is_stable_) { sync_block(); }
  const PackedBytes same_digits = digits.again();
  const Rows same_rows = is_stable_ ? rows : rows.again();
  const Places places = place_keys(
      counters_, [&](u32 row) { return digit_in(same_digits, same_rows, row); }, keys,
      staged_.as(out_.keys().element()));
  const Items values = out_.has_values() ? read(rows.again(), 1) : Items{};
  if_ (thread_index() < digits_) { offsets_[own] = convert(claim.position(run), offsets_.element()) - begin; }
  sync_block();
  write(count, digit_of, places, values);
}

// Writes the staged keys, and then sends the values after them.
void DigitScatter::write(const Value<u32>& count, const DigitOf& digit_of, const Places& places,
                         const Items& values) const {
  const AnyPointer staged_keys = staged_.as(out_.keys().element());
  const Rows outgoing = Rows::of_block(rows_, count);
  const auto put = [&](const AnyPointer& to, const Rows& which, u32 row, const Value<u32>& digit,
                       const AnyValue& item) {
    const Value position = offsets_[digit] + which.position(row);
    if_ (which.has(row)) { to[position] = item; }
  };
  const PackedBytes outgoing_digits = PackedBytes::of(outgoing, 0, [&](u32 row) {
    const AnyValue key = staged_keys[outgoing.position(row)];
    const Value digit = digit_of(key);
    put(out_.keys(), outgoing, row, digit, key);
    return digit;
  });
  if (!out_.has_values()) { return; }
  const AnyPointer staged_values = staged_.as(out_.values().element());
  sync_block();
  places.put(values, staged_values);
  sync_block();
  const Rows again = outgoing.again();
  for (u32 row = 0; row < rows_; ++row) {
    put(out_.values(), again, row, outgoing_digits[row], staged_values[again.position(row)]);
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
    const DigitScatter scatter{to, {rows, digit_bits, Scalar::u32}};
    for (const Value first : range(0U, count, tile_size, {.unroll = false})) {
      const auto read = [&](const Rows& held, std::size_t column) { return held.read(from[column] + first); };
      scatter.move(read, min(count - first, tile_size), digit_of, claim);
      sync_block();
    }
  }
}

}  // namespace ptxx::algorithms
