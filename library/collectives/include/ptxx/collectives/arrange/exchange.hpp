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

Items exchange_items(Group group, const Items& items, Arrangement from, Arrangement to);
Items scatter_items(Group group, const Items& items, const Items& places, Arrangement to);
Items gather_items(Group group, const Items& items, const Items& places);

struct Exchange {
  Group group;

  /// The items in another arrangement.
  template <ThreadItems X>
  auto operator()(X&& items, Arrangement from, Arrangement to, Location where = Location::current()) const {
    const AtLine at{where};
    return Shape<X>::join(exchange_items(group, items_of(std::forward<X>(items)), from, to));
  }
};

struct Scatter {
  Group group;

  /// Moves each item to its place, such as `radix_rank` gives. No two places may be the same. An item whose place is
  /// outside the group's items is dropped, and a place that gets none holds nothing of use.
  template <ThreadItems X, ThreadItems Places>
  auto operator()(X&& items, Places&& places, Arrangement to = Arrangement::blocked,
                  Location where = Location::current()) const {
    const AtLine at{where};
    const Items own = items_of(std::forward<X>(items));
    return Shape<X>::join(scatter_items(group, own, items_of(std::forward<Places>(places)), to));
  }
};

struct Gather {
  Group group;

  /// Replaces each item with the one at its place, or with zero if that is outside the group's items.
  template <ThreadItems X, ThreadItems Places>
  auto operator()(X&& items, Places&& places, Location where = Location::current()) const {
    const AtLine at{where};
    const Items own = items_of(std::forward<X>(items));
    return Shape<X>::join(gather_items(group, own, items_of(std::forward<Places>(places))));
  }
};

}  // namespace collectives

namespace warp {

inline constexpr collectives::Exchange exchange{collectives::Group::warp};
inline constexpr collectives::Scatter scatter{collectives::Group::warp};
inline constexpr collectives::Gather gather{collectives::Group::warp};

}  // namespace warp

namespace block {

inline constexpr collectives::Exchange exchange{collectives::Group::block};
inline constexpr collectives::Scatter scatter{collectives::Group::block};
inline constexpr collectives::Gather gather{collectives::Group::block};

}  // namespace block
}  // namespace ptxx
