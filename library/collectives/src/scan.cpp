#include <ptxx/collectives/scan.hpp>

#include "warps.hpp"

namespace ptxx {
namespace {

// Lane i's result depends only on lanes 0 to i, combined in a fixed order.
AnyValue scan_lanes(AnyValue value, u32 lanes, const Combine& op) {
  for (u32 distance = 1; distance < lanes; distance *= 2) {
    const AnyValue earlier = shuffle_up(value, distance);
    value = op.where(lane_index() >= distance, earlier, value, value);
  }
  return value;
}

Partial before_lane(const AnyValue& inclusive, const AnyValue& own, const Combine& op) {
  const Layout layout = own.layout();
  const bool can_subtract = op.builtin() == Builtin::plus && layout.is_scalar() && is_integer(layout.scalar());
  if (can_subtract) { return {convert(inclusive - own, layout)}; }
  const AnyValue previous = shuffle_up(inclusive, 1);
  return op.only_if(lane_index() != 0, previous);
}

struct WarpPrefix {
  Partial before;
  AnyValue total;
};

WarpPrefix scan_warps_one_by_one(const AnyPointer& totals, u32 warps, const Combine& op) {
  AnyValue total = totals[0];
  AnyValue before = total;
  for (u32 other = 1; other < warps; ++other) {
    before = select(warp_index() == other, total, before);
    total = op(total, totals[other]);
  }
  return {op.only_if(warp_index() != 0, before), total};
}

WarpPrefix scan_warps(const AnyPointer& totals, u32 warps, const Combine& op) {
  constexpr u32 few_warps = 4;
  if (warps <= few_warps || collectives::last_warp_is_short(warps)) { return scan_warps_one_by_one(totals, warps, op); }
  const AnyValue one_warp = totals[min(lane_index(), warps - 1)];
  if (collectives::has_redux(op, one_warp.layout())) {
    return {{collectives::reduce_lanes(warp_index(), warps, one_warp, op)},
            collectives::reduce_lanes(warps, warps, one_warp, op)};
  }
  const AnyValue inclusive = scan_lanes(one_warp, warps, op);
  const AnyValue before = shuffle(inclusive, max(warp_index(), 1U) - 1);
  return {op.only_if(warp_index() != 0, before), shuffle(inclusive, warps - 1)};
}

}  // namespace

RowScan warp::scan_rows(const Items& rows, const Combine& op, Location where) {
  const AtLine at{where};
  const Value lanes = lane_count();
  RowScan found;
  Partial earlier_rows = op.nothing(collectives::item_layout(rows));
  for (const AnyValue& row : rows) {
    const AnyValue inclusive = scan_lanes(row, static_cast<u32>(lanes.constant_bits().value_or(warp_size)), op);
    found.before.push_back(op.join(earlier_rows, before_lane(inclusive, row, op)));
    const AnyValue row_total = shuffle(inclusive, lanes - 1);
    earlier_rows = {op.append(earlier_rows, row_total)};
  }
  found.total = earlier_rows.value;
  return found;
}

RowScan block::scan_rows(const Items& rows, const Combine& op, Location where) {
  const AtLine at{where};
  const u32 warps = collectives::warp_count("a block scan");
  RowScan found = warp::scan_rows(rows, op);
  if (warps == 1) { return found; }
  const SharedScope scope;
  const WarpPrefix prefix = scan_warps(collectives::share_among_warps(found.total, warps), warps, op);
  for (Partial& before : found.before) { before = op.join(prefix.before, before); }
  found.total = prefix.total;
  return found;
}

Scanned<Items, Dynamic> scan_in_thread(const Partial& before, std::span<const AnyValue> items, const Combine& op) {
  Scanned<Items, Dynamic> found;
  Partial running = before;
  for (const AnyValue& item : items) {
    found.exclusive.push_back(running.value);
    running = {op.append(running, item)};
    found.inclusive.push_back(running.value);
  }
  found.total = running.value;
  return found;
}

Scanned<Items, Dynamic> collectives::scan_items(Group group, const Items& items, const Combine& op,
                                                const Partial& initial) {
  const RowScan rows = (group == Group::warp ? warp::scan_rows : block::scan_rows)({op.fold(items)}, op, {});
  Scanned<Items, Dynamic> found = scan_in_thread(op.join(initial, rows.before.front()), items, op);
  found.total = op.append(initial, rows.total);
  return found;
}

}  // namespace ptxx
