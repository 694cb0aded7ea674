// Scans and reductions that start afresh at some of a warp's or a block's items, the heads. The first item is one.
#pragma once

#include <ptxx/collectives/items.hpp>
#include <ptxx/collectives/operators.hpp>

namespace ptxx {
namespace collectives {

Items scan_segments(Group group, const Items& items, const Items& heads, const Combine& op);
Items reduce_segments(Group group, const Items& items, const Items& heads, const Combine& op);

struct OverSegments {
  Group group;
  decltype(&scan_segments) work;

  template <ThreadItems X, ThreadItems Heads, class Op>
  auto operator()(X&& items, Heads&& heads, const Op& op, Location where = Location::current()) const {
    const AtLine at{where};
    const Items own = items_of(std::forward<X>(items));
    return Shape<X>::join(work(group, own, items_of(std::forward<Heads>(heads)), Combine::over<ItemType<X>>(op)));
  }
};

}  // namespace collectives

namespace warp {

/// For each item, its segment up to and including it.
inline constexpr collectives::OverSegments segmented_inclusive_scan{collectives::Group::warp,
                                                                    collectives::scan_segments};
/// For each item, its whole segment.
inline constexpr collectives::OverSegments segmented_reduce{collectives::Group::warp, collectives::reduce_segments};

}  // namespace warp

namespace block {

/// For each item, its segment up to and including it.
inline constexpr collectives::OverSegments segmented_inclusive_scan{collectives::Group::block,
                                                                    collectives::scan_segments};
/// For each item, its whole segment.
inline constexpr collectives::OverSegments segmented_reduce{collectives::Group::block, collectives::reduce_segments};

}  // namespace block
}  // namespace ptxx
