#include "runs/run_scan.hpp"

namespace ptxx::algorithms {

RunScan scan_runs(const HeadedTile& tile) {
  const HeadedTile::Summary summary = tile.summarise();
  const u32 run = tile.tile.run;
  RunScan found{.open = 0U, .total = summary.total};
  for (u32 row = 0; row < tile.tile.rows; ++row) {
    const SinceHead& before = summary.before_runs[row];
    Partial running{before.combined.value, row == 0 ? before.combined.present : AnyValue{true}};
    for (u32 item = row * run; item < (row + 1) * run; ++item) {
      const AnyValue& own = tile.items[item];
      found.preceding.push_back(running.value);
      running = {tile.op.where(running.present && !tile.any_head(item), running.value, own, own)};
      found.inclusive.push_back(running.value);
    }
    const Value<u32> heads = tile.heads >> row * run;
    const Value<u32> before_first_head = (heads - 1) & ~heads & ~0U >> (mark_bits - run);
    found.open = found.open | select(before.has_head, 0U, before_first_head << row * run);
  }
  return found;
}

AnyValue JoinRunTotals::operator()(const AnyValue& earlier, const AnyValue& later) const {
  const AnyValue value = op.where(later[0] == 0, earlier[1], later[1], later[1]);
  return aggregate_of(earlier.layout(), Items{earlier[0] + later[0], value});
}

void RunWriter::write(const TileSpan& span, const Value<u32>& heads, const Partial& before) const {
  const Value<u32> ended = heads + convert<u32>(span.is_last);
  const Value<u64> earlier = select(before.present, convert<u64>(before.value[0]), u64{0});
  for_each_slot(heads, earlier, end, [&](const Value<u32>& slot, const Value<u64>& run) {
    write_head(slot, run);
    if_ (slot + 1 < ended) { write_result(run, result_of(slot)); }
  });
  if_ (thread_index() == 0) {
    if_ (ended != 0 && earlier != 0 && earlier <= end) { write_result(earlier - 1, complete(before.value[1])); }
    if_ (span.is_last) { write_count(earlier + heads); }
  }
}

}  // namespace ptxx::algorithms
