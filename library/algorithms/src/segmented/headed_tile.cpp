#include "segmented/headed_tile.hpp"

#include <algorithm>
#include <bit>

namespace ptxx::algorithms {
namespace {

// A segmented scan over some lanes, as one of them sees it.
struct LaneSummary {
  SinceHead before;
  SinceHead total;
};

LaneSummary summarise_lanes(const AnyValue& value, const Value<bool>& has_head, const Combine& op) {
  const Value heads = ballot(has_head);
  const AnyValue inclusive = scan_lanes_from_heads(value, heads, op);
  const AnyValue previous = shuffle_up(inclusive, 1);
  const AnyValue total = shuffle(inclusive, warp_size - 1);
  return {{op.only_if(lane_index() != 0, previous), (heads & lanes_below()) != 0}, {{total}, heads != 0}};
}

LaneSummary summarise_warps(const SinceHead& own, u32 warps, const Combine& op) {
  const SharedScope scope;
  const AnyValue entry = tuple_of(own.combined.value, convert<u32>(own.has_head));
  const AnyPointer entries = shared(entry.layout(), warps);
  if_ (lane_index() == 0) { entries[warp_index()] = entry; }
  sync_block();
  const AnyValue one_warp = entries[min(lane_index(), warps - 1)];
  const Value heads = ballot(one_warp[1] != 0);
  const AnyValue inclusive = scan_lanes_from_heads(one_warp[0], heads, op, warps);
  const AnyValue previous = shuffle(inclusive, max(warp_index(), 1U) - 1);
  const AnyValue total = shuffle(inclusive, warps - 1);
  return {{op.only_if(warp_index() != 0, previous), (heads & ((1U << warp_index()) - 1)) != 0}, {{total}, heads != 0}};
}

}  // namespace

Tile markable_tile(u32 element_bytes, u32 run_bytes, u32 rows, Layout accumulator) {
  constexpr u32 most_bytes = 128;
  const u32 most_items = std::clamp(std::bit_floor(most_bytes / accumulator.size()), 1U, mark_bits);
  if (element_bytes == 0) { element_bytes = sizeof(u32); }
  const u32 fitting = std::has_single_bit(element_bytes) ? std::bit_floor(run_bytes / element_bytes) : 1;
  const u32 run = std::clamp(fitting, 1U, most_items);
  return {run, std::clamp(rows, 1U, most_items / run)};
}

Value<u32> load_marks(const AnyPointer& words, Tile tile) {
  return marks_of_items(tile, [&](const Value<u32>& position) -> Value<u32> {
    return words[position / mark_bits] >> position % mark_bits;
  });
}

SinceHead join_since_head(const SinceHead& earlier, const SinceHead& later, const Combine& op) {
  const Partial reaching = op.only_if(earlier.combined.present && !later.has_head, earlier.combined.value);
  return {op.join(reaching, later.combined), earlier.has_head || later.has_head};
}

AnyValue scan_lanes_from_heads(AnyValue value, const Value<u32>& heads, const Combine& op, u32 lanes) {
  const Value lanes_since_head = convert<u32>(countl_zero((heads | 1U) << (warp_size - 1 - lane_index())));
  for (u32 distance = 1; distance < lanes; distance *= 2) {
    const AnyValue earlier = shuffle_up(value, distance);
    value = op.where(lanes_since_head >= distance, earlier, value, value);
  }
  return value;
}

HeadedTile::Summary HeadedTile::summarise() const {
  Summary found;
  for (u32 first = 0; first < tile.items(); first += tile.run) {
    AnyValue own = items[first];
    for (u32 item = first + 1; item < first + tile.run; ++item) {
      own = op.where(!any_head(item), own, items[item], items[item]);
    }
    const LaneSummary row = summarise_lanes(own, any_head(first, tile.run), op);
    found.before_runs.push_back(first == 0 ? row.before : join_since_head(found.total, row.before, op));
    found.total = first == 0 ? row.total : join_since_head(found.total, row.total, op);
  }
  const u32 warps = declared_block_size("a segmented scan") / warp_size;
  if (warps == 1) { return found; }
  const LaneSummary block = summarise_warps(found.total, warps, op);
  for (SinceHead& before : found.before_runs) { before = join_since_head(block.before, before, op); }
  found.total = block.total;
  return found;
}

Items HeadedTile::inclusive_run(u32 row, const AnyValue& before) const {
  Items results;
  AnyValue running = before;
  for (u32 item = row * tile.run; item < (row + 1) * tile.run; ++item) {
    running = op.where(!any_head(item), running, items[item], items[item]);
    results.push_back(running);
  }
  return results;
}

Items HeadedTile::exclusive_run(u32 row, const AnyValue& before, const AnyValue& initial) const {
  Items results;
  AnyValue running = op.where(!any_head(row * tile.run), initial, before, initial);
  for (u32 item = row * tile.run; item < (row + 1) * tile.run; ++item) {
    results.emplace_back(select(any_head(item), initial, running));
    running = op(results.back(), items[item]);
  }
  return results;
}

}  // namespace ptxx::algorithms
