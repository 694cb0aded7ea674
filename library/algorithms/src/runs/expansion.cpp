#include "runs/expansion.hpp"

#include <ptxx/collectives/scan.hpp>

#include <deque>

namespace ptxx::algorithms {
namespace {

// How many ranges from `first` on are sure to include the slot's. The lanes look at nearby ends, which later steps need
// anyway. Only if that fails does each look twice as far as the one before.
Value<u64> ranges_to_search(const Global<u64>& ends, const Value<u64>& ranges, const Value<u64>& first,
                            const Value<u64>& slot) {
  constexpr u32 near_stride = 4;
  const Value<u64> left = ranges - first;
  const auto covering_lanes = [&](const Value<u64>& reach) {
    const Value<u64> end = ends[first + reach - 1];
    return ballot(end > slot);
  };
  Var<u64> reach = min(lane_index() * near_stride + 1, left);
  Var<u32> covering = covering_lanes(reach);
  if_ (covering == 0) {
    reach = select(lane_index() == warp_size - 1, left, min(u64{1} << lane_index(), left));
    covering = covering_lanes(reach);
  }
  return shuffle(reach, convert<u32>(countr_zero(covering)));
}

// The range of each slot, among `candidates` from `first` on. The searches run in step, so that their loads overlap.
Items ranges_of(const Items& slots, const Global<u64>& ends, const Value<u64>& first, const Value<u64>& candidates) {
  std::deque<Var<u64>> lowest;
  for (std::size_t row = 0; row < slots.size(); ++row) { lowest.emplace_back(first); }
  Var<u64> left = candidates;
  while_ (left > 1) {
    const Value<u64> half = left / 2;
    for (std::size_t row = 0; row < slots.size(); ++row) {
      const Value<u64> low = lowest[row];
      const Value<u64> middle = low + half;
      const Value<u64> end = (ends - 1)[middle];
      lowest[row] = select(end <= slots[row], middle, low);
    }
    left -= half;
  }
  return {lowest.begin(), lowest.end()};
}

}  // namespace

MarkedShape ends_shape(const Plan& plan, const View& lengths) {
  MarkedShape shape =
      marked_shape(plan, {lengths}, sizeof(u64), {.threads = 256, .thread_bytes = 64, .blocks_per_multiprocessor = 3});
  shape.tile = {.rows = shape.tile.items()};
  return shape;
}

void find_ends(const MarkedChain& chain, const Value<u64>& ranges, const DeviceView& ends,
               const std::function<Value<u64>(const Value<u64>&)>& slots_of) {
  const auto add = [](const AnyValue& a, const AnyValue& b) -> AnyValue { return a + min(b, ~a); };
  const Combine op{add};
  const auto summarise = [&](const TileSpan& span) {
    Items slots;
    for (u32 item = 0; item < chain.tile.items(); ++item) {
      const Value position = block::position_in_tile(chain.tile, item);
      slots.emplace_back(select(position < span.count, [&] { return slots_of(span.first + position); }, u64{0}));
    }
    const RowScan scan = block::scan_rows(slots, op);
    for (std::size_t item = 0; item < slots.size(); ++item) { slots[item] = op.append(scan.before[item], slots[item]); }
    return TileSummary{scan.total, slots};
  };
  const auto finish = [&](const TileSpan& span, Items kept, const Partial& before) {
    for (AnyValue& end : kept) { end = op.append(before, end); }
    ends.store(span.first, chain.tile, span.count, kept);
  };
  chain.run(ranges, {op, Scalar::u64, summarise, finish});
}

Value<u64> checked_length(const AnyValue& length, const Value<u64>& range) {
  if (!is_signed(length.layout().scalar())) { return convert<u64>(length); }
  if_ (length < 0) { data_error("a length is negative", range); }
  return convert<u64>(max(length, 0));
}

Value<u64> total_slots(const Global<u64>& ends, const Value<u64>& ranges) {
  return select(ranges != 0, ends[ranges - 1], u64{0});
}

void expand(const Global<u64>& ends, const Value<u64>& ranges, const Value<u64>& slots, u32 rows,
            const std::function<void(const std::vector<Slot>&)>& visit) {
  constexpr u32 block_warps = expansion_threads / warp_size;
  const u32 step = rows * warp_size;
  const Value<u64> steps = tiles_covering(slots, step);
  const Value<u64> warps = grid_size(Axis::x) * u64{block_warps};
  const Value<u64> share = (steps + warps - 1) / warps;
  const Value<u64> begin = (warp_index() * convert<u64>(grid_size(Axis::x)) + block_index(Axis::x)) * share;
  Var<u64> first_range = 0;
  for (const Value number : range(begin, min(begin + share, steps), 1, {.unroll = false})) {
    const Value<u64> first = number * step;
    const Value<u32> last = convert<u32>(min(slots - first, step)) - 1;
    Items own;
    for (u32 row = 0; row < rows; ++row) { own.emplace_back(first + min(lane_index() + row * warp_size, last)); }
    const Value candidates = ranges_to_search(ends, ranges, first_range, first + last);
    const Items found = ranges_of(own, ends, first_range, candidates);
    first_range = shuffle(found.back(), warp_size - 1);
    std::vector<Slot> visited;
    visited.reserve(rows);
    for (u32 row = 0; row < rows; ++row) {
      visited.push_back({own[row], found[row], lane_index() + row * warp_size <= last});
    }
    visit(visited);
  }
}

}  // namespace ptxx::algorithms
