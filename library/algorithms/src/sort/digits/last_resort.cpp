#include "sort/digits/last_resort.hpp"

#include <ptxx/collectives/scan.hpp>

#include <algorithm>
#include <bit>

#include "sort/digits/scatter.hpp"

namespace ptxx::algorithms {
namespace {

block::Extremes extremes_in(const KeyOrder& order, const AnyPointer& keys, const Value<u32>& count) {
  RunningExtremes extremes{order.code_type()};
  move_each(
      count, [&](const Value<u32>& index) { return order.encode(keys[index]); },
      [&](const Value<u32>& /*index*/, const AnyValue& code) { extremes.include(code); });
  return extremes.of_block();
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
