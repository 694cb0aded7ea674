#include "sort/digits/scatter.hpp"

#include <algorithm>

namespace ptxx::algorithms {
namespace {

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
  if_ (thread_index() < digits_) {
    offsets_[own] = convert(claim.position ? claim.position(run) : AnyValue{begin}, offsets_.element()) - begin;
  }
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

}  // namespace ptxx::algorithms
