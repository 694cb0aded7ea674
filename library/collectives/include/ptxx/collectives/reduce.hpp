// Reductions over a warp or a block. Items combine in the order of their threads, so operators need not commute.
#pragma once

#include <ptxx/collectives/items.hpp>
#include <ptxx/collectives/operators.hpp>

namespace ptxx {
namespace warp {

/// Combines the values of the first `lanes` lanes, at least one, and gives the result to every lane.
AnyValue reduce_first(const Value<u32>& lanes, const AnyValue& value, const Combine& op,
                      Location where = Location::current());

/// Combines every lane's items, and gives the result to every lane.
template <ThreadItems X, class Op>
Value<ItemType<X>> reduce(X&& items, const Op& op, Location where = Location::current()) {
  const AtLine at{where};
  const Combine combine = Combine::over<ItemType<X>>(op);
  const AnyValue own = combine.fold(collectives::Shape<X>::split(std::forward<X>(items)));
  return reduce_first(lane_count(), own, combine);
}

}  // namespace warp

namespace block {

/// Combines the values of the first `threads` threads, at least one, and gives the result to every thread.
AnyValue reduce_first(const Value<u32>& threads, const AnyValue& value, const Combine& op,
                      Location where = Location::current());

/// Combines every thread's items, and gives the result to every thread.
template <ThreadItems X, class Op>
Value<ItemType<X>> reduce(X&& items, const Op& op, Location where = Location::current()) {
  const AtLine at{where};
  const Combine combine = Combine::over<ItemType<X>>(op);
  const AnyValue own = combine.fold(collectives::Shape<X>::split(std::forward<X>(items)));
  return reduce_first(block_size(), own, combine);
}

}  // namespace block
}  // namespace ptxx
