// Stable ranks and sorts of the items that a warp or a block holds. A thread's items are consecutive, before and after.
#pragma once

#include <ptxx/collectives/items.hpp>
#include <ptxx/collectives/sort/key_order.hpp>

namespace ptxx {

/// Keys with the values that belong to them.
template <class Keys, class Values>
struct SortedPairs {
  Keys keys;
  Values values;
};

namespace collectives {

Items rank_items(Group group, const Items& digits, u32 digit_bits);
// Sorts every list by the first.
std::vector<Items> sort_items(Group group, const std::vector<Items>& lists, const SortOptions& options);

template <class Keys, class Values>
SortedPairs<typename Shape<Keys>::Result, typename Shape<Values>::Result> pairs_of(const std::vector<Items>& lists) {
  return {Shape<Keys>::join(lists.front()), Shape<Values>::join(lists.back())};
}

struct RadixRank {
  Group group;

  /// Each item's position after a stable sort by its lowest `digit_bits` bits, up to 8. Items and positions are `u32`.
  template <ThreadItems X>
  auto operator()(X&& digits, u32 digit_bits, Location where = Location::current()) const {
    const AtLine at{where};
    return Shape<X>::join(rank_items(group, items_of(std::forward<X>(digits)), digit_bits));
  }
};

struct RadixSort {
  Group group;

  /// The keys in order.
  template <ThreadItems Keys>
  auto operator()(Keys&& keys, const SortOptions& options = {}, Location where = Location::current()) const {
    const AtLine at{where};
    return Shape<Keys>::join(sort_items(group, {items_of(std::forward<Keys>(keys))}, options).front());
  }
};

struct RadixSortPairs {
  Group group;

  /// The pairs in the order of their keys.
  template <ThreadItems Keys, ThreadItems Values>
  auto operator()(Keys&& keys, Values&& values, const SortOptions& options = {},
                  Location where = Location::current()) const {
    const AtLine at{where};
    return pairs_of<Keys, Values>(
        sort_items(group, {items_of(std::forward<Keys>(keys)), items_of(std::forward<Values>(values))}, options));
  }
};

}  // namespace collectives

namespace warp {

inline constexpr collectives::RadixRank radix_rank{collectives::Group::warp};
inline constexpr collectives::RadixSort radix_sort{collectives::Group::warp};
inline constexpr collectives::RadixSortPairs radix_sort_pairs{collectives::Group::warp};

}  // namespace warp

namespace block {

inline constexpr collectives::RadixRank radix_rank{collectives::Group::block};
inline constexpr collectives::RadixSort radix_sort{collectives::Group::block};
inline constexpr collectives::RadixSortPairs radix_sort_pairs{collectives::Group::block};

}  // namespace block
}  // namespace ptxx
