#include "runs/group_ends.hpp"

#include <ptxx/collectives/scan.hpp>

#include <algorithm>

namespace ptxx::algorithms {

LaneRanges::LaneRanges(const Ranges& all, const Value<u64>& first, u32 stride) {
  const Value<u64> count = all.records.size();
  for (u32 item = 0; item < lane_ranges; ++item) {
    const Value<u64> number = min(first + item * stride, count - 1);
    ranges.push_back({all.records.read(number), number, first + item * stride < count});
    const Value own = all.slots_of(ranges.back().record);
    slots.emplace_back(select(ranges.back().exists, own, u64{0}));
  }
}

MarkedShape ends_shape(const Plan& plan, const View& lengths, u32 bytes) {
  MarkedShape shape = marked_shape(plan, {lengths}, bytes);
  shape.tile = {lane_ranges, std::max(shape.tile.items() / lane_ranges, 1U)};
  return shape;
}

Span<u64> group_ends(Plan& plan, u64 ranges) { return plan.scratch<u64>(tiles_covering(ranges, group_ranges)); }

void find_ends(const MarkedChain& chain, const Ranges& ranges, const Global<u64>& ends,
               const std::function<void(const std::vector<NumberedRange>&)>& inspect) {
  allow_next_kernel();
  const auto add = [](const AnyValue& a, const AnyValue& b) -> AnyValue { return a + min(b, ~a); };
  const Combine op{add};
  const auto group_start = [&](u32 row) -> Value<u32> { return (warp_index() * chain.tile.rows + row) * group_ranges; };
  const auto summarise = [&](const TileSpan& span) {
    std::vector<LaneRanges> rows;
    Items sums;
    // Only the sums of whole groups matter, so the lanes can take turns.
    for (u32 row = 0; row < chain.tile.rows; ++row) {
      sums.push_back(op.fold(rows.emplace_back(ranges, span.first + group_start(row) + lane_index(), warp_size).slots));
    }
    for (const LaneRanges& own : rows) { inspect(own.ranges); }
    const RowScan scan = block::scan_rows(sums, op);
    for (std::size_t row = 0; row < sums.size(); ++row) { sums[row] = op.append(scan.before[row], sums[row]); }
    return TileSummary{scan.total, sums};
  };
  const auto finish = [&](const TileSpan& span, const Items& kept, const Partial& before) {
    for (u32 row = 0; row < chain.tile.rows; ++row) {
      if_ (lane_index() == warp_size - 1 && group_start(row) < span.count) {
        ends[(span.first + group_start(row)) / group_ranges] = op.append(before, kept[row]);
      }
    }
  };
  chain.run(ranges.records.size(), {op, Scalar::u64, summarise, finish});
}

Value<u64> length_or_zero(const AnyValue& length) {
  return convert<u64>(is_signed(length.layout().scalar()) ? AnyValue{max(length, 0)} : length);
}

void check_length(const AnyValue& length, const Value<u64>& range) {
  if (!is_signed(length.layout().scalar())) { return; }
  if_ (length < 0) { data_error("a length is negative", range); }
}

Value<u64> total_slots(const Ranges& ranges, const Global<u64>& ends) {
  wait_for_previous_kernel();
  const Value<u64> count = ranges.records.size();
  return select(count != 0, ends[(count - 1) / group_ranges], u64{0});
}

}  // namespace ptxx::algorithms
