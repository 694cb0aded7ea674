// Moving items among the threads of a warp or a block.
#pragma once

#include <ptxx/collectives/items.hpp>

namespace ptxx {

/// Which elements of a sequence each thread holds.
enum class Arrangement : u8 {
  blocked,       ///< Consecutive ones.
  striped,       ///< Consecutive threads hold consecutive elements.
  warp_striped,  ///< Each warp holds one stretch, striped: a `Tile` with runs of one.
};

namespace collectives {

Items exchange_in_warp(const Items& items, Arrangement from, Arrangement to);
Items exchange_in_block(const Items& items, Arrangement from, Arrangement to);
Items scatter_in_block(const Items& items, const Items& places, Arrangement to);

}  // namespace collectives

namespace warp {

/// The warp's items in another arrangement.
template <ThreadItems X>
auto exchange(X&& items, Arrangement from, Arrangement to, Location where = Location::current()) {
  const AtLine at{where};
  using Shape = collectives::Shape<X>;
  return Shape::join(collectives::exchange_in_warp(Shape::split(std::forward<X>(items)), from, to));
}

}  // namespace warp

namespace block {

/// The block's items in another arrangement.
template <ThreadItems X>
auto exchange(X&& items, Arrangement from, Arrangement to, Location where = Location::current()) {
  const AtLine at{where};
  using Shape = collectives::Shape<X>;
  return Shape::join(collectives::exchange_in_block(Shape::split(std::forward<X>(items)), from, to));
}

/// Moves each item to its place, such as `radix_rank` gives. No two places may be the same. An item whose place is
/// outside the block's items is dropped, and a place that gets none holds nothing of use.
template <ThreadItems X, ThreadItems Places>
auto scatter(X&& items, Places&& places, Arrangement to = Arrangement::blocked, Location where = Location::current()) {
  const AtLine at{where};
  using Shape = collectives::Shape<X>;
  const Items own = Shape::split(std::forward<X>(items));
  return Shape::join(
      collectives::scatter_in_block(own, collectives::Shape<Places>::split(std::forward<Places>(places)), to));
}

}  // namespace block
}  // namespace ptxx
