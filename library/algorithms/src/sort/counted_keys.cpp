#include "sort/counted_keys.hpp"

namespace ptxx::algorithms {

void CodeCounts::clear() const {
  for (const Value code : range(thread_index(), codes, block_size(), {.unroll = false})) { counts[code] = 0; }
}

void CodeCounts::add(const KeyOrder& order, const Items& keys, const Rows& rows, const Shared<u32>& spare) const {
  sync_block();
  for (const Value code : range(thread_index(), codes + 1, block_size(), {.unroll = false})) { spare[code] = 0; }
  sync_block();
  for (u32 row = 0; row < rows.count; ++row) {
    // An atomic under a condition would cost a branch.
    const Value offset = convert<u32>(order.encode(keys[row])) - convert<u32>(lowest);
    atomic_add(spare + select(rows.has(row), offset, codes), 1U);
  }
  sync_block();
  for (const Value code : range(thread_index(), codes, block_size(), {.unroll = false})) {
    const Value count = spare[code];
    if_ (count != 0) { atomic_add(counts + code, count); }
  }
}

void CodeCounts::write(const KeyOrder& order, const AnyPointer& out, const Value<u32>& from, const Value<u32>& to,
                       u32 most_codes) const {
  const SharedScope scope;
  const Shared<u32> starts = shared<u32>(block::Counters::words_for(most_codes + 1));
  const block::Counters counters{starts, most_codes + 1};
  counters.clear();
  sync_block();
  move_each(
      codes, [&](const Value<u32>& code) -> AnyValue { return counts[code]; },
      [&](const Value<u32>& code, const AnyValue& count) { starts[code] = count; });
  sync_block();
  counters.scan();
  sync_block();
  write_runs(order, lowest, starts + 1, codes, out, from, to);
}

// Each warp has a stretch of its own, so that a lane seldom has to pass more than one end.
void write_runs(const KeyOrder& order, const AnyValue& lowest, const Shared<u32>& ends, const Value<u32>& codes,
                const AnyPointer& out, const Value<u32>& from, const Value<u32>& to) {
  const Value<u32> share = tiles_covering(to - from, declared_block_size("a sort")) * warp_size;
  const Value first = from + warp_index() * share;
  const Items found = partition_points(
      {first}, codes - 1, [&](const AnyValue& place, const Value<u32>& code) { return ends[code] <= place; });
  Var<u32> code = found.front();
  Var<u32> end = ends[code];
  for (const Value place : range(first + lane_index(), min(first + share, to), warp_size, {.unroll = false})) {
    while_ (place >= end) {
      ++code;
      end = ends[code];
    }
    out[place] = order.decode(lowest + code);
  }
}

}  // namespace ptxx::algorithms
