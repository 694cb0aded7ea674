#include <ptxx/collectives/reduce.hpp>

#include "warps.hpp"

namespace ptxx {
namespace {

AnyValue redux(Builtin which, const AnyValue& value) {
  switch (which) {
    case Builtin::plus: return redux_add(value);
    case Builtin::minimum: return redux_min(value);
    case Builtin::maximum: return redux_max(value);
    case Builtin::bit_and: return redux_and(value);
    case Builtin::bit_or: return redux_or(value);
    default: return redux_xor(value);
  }
}

// Lane 0 gathers its neighbours in order. A lane's value matters only while it heads a stretch that exists.
AnyValue reduce_in_order(const Value<u32>& lanes, u32 most_lanes, AnyValue value, const Combine& op) {
  const bool all_count = lanes.constant_bits() == most_lanes && (most_lanes & (most_lanes - 1)) == 0;
  const bool whole_warps = warp::lane_count().constant_bits() == warp_size;
  for (u32 distance = 1; distance < most_lanes; distance *= 2) {
    const AnyValue next = shuffle_down(value, distance);
    value = all_count && whole_warps ? op(value, next) : op.where(lane_index() + distance < lanes, value, next, value);
  }
  return shuffle(value, 0);
}

AnyValue reduce_warp(const Value<u32>& lanes, const AnyValue& value, const Combine& op) {
  return collectives::reduce_lanes(lanes, static_cast<u32>(lanes.constant_bits().value_or(warp_size)), value, op);
}

}  // namespace

AnyValue collectives::reduce_lanes(const Value<u32>& lanes, u32 most_lanes, AnyValue value, const Combine& op) {
  const bool every_lane = lanes.constant_bits() == warp_size;
  if (has_redux(op, value.layout())) {
    return redux(op.builtin(), every_lane ? value : op.only_if(lane_index() < lanes, value).value);
  }
  if (!every_lane || !is_monoid(op.builtin())) { return reduce_in_order(lanes, most_lanes, value, op); }
  for (u32 distance = 1; distance < warp_size; distance *= 2) { value = op(value, shuffle_xor(value, distance)); }
  return value;
}

AnyValue warp::reduce_first(const Value<u32>& lanes, const AnyValue& value, const Combine& op, Location where) {
  const AtLine at{where};
  return reduce_warp(min(lanes, lane_count()), value, op);
}

AnyValue block::reduce_first(const Value<u32>& threads, const AnyValue& value, const Combine& op, Location where) {
  const AtLine at{where};
  const u32 warps = collectives::warp_count("block::reduce");
  const Value<u32> counted = min(threads, block_size());
  if (warps == 1) { return reduce_warp(counted, value, op); }

  const bool whole_block = counted.constant_bits() == block_size().constant_bits();
  const Value<u32> lanes =
      whole_block ? warp::lane_count() : min(counted - min(counted, warp_index() * warp_size), warp_size);
  const Value<u32> counted_warps = (counted + (warp_size - 1)) / warp_size;
  const SharedScope scope;
  const AnyPointer totals = collectives::share_among_warps(reduce_warp(lanes, value, op), warps);
  if (!collectives::last_warp_is_short(warps)) {
    const AnyValue one_warp = totals[min(lane_index(), warps - 1)];
    return collectives::reduce_lanes(counted_warps, warps, one_warp, op);
  }
  AnyValue total = totals[0];
  for (u32 other = 1; other < warps; ++other) {
    const AnyValue next = totals[other];
    total = op.where(other < counted_warps, total, next, total);
  }
  return total;
}

AnyValue collectives::reduce_items(Group group, const Items& items, const Combine& op) {
  const AnyValue own = op.fold(items);
  return group == Group::warp ? reduce_warp(warp::lane_count(), own, op)
                              : block::reduce_first(block_size(), own, op, {});
}

}  // namespace ptxx
