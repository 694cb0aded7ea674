// Stable comparison sorts of the items that a warp or a block holds. A thread's items are consecutive.
#pragma once

#include <ptxx/collectives/merge/comparator.hpp>
#include <ptxx/collectives/sort/radix_sort.hpp>

namespace ptxx {
namespace collectives {

// Sorts every list by the first.
std::vector<Items> merge_sort_items(Group group, const std::vector<Items>& lists, const Comparator& less,
                                    const std::optional<Value<u32>>& count);

struct MergeSort {
  Group group;

  /// The keys in order. With a `count`, only that many leading keys are compared, and the rest stay in place.
  template <ThreadItems Keys, class Less = Ascending>
  auto operator()(Keys&& keys, const Less& less = {}, const std::optional<Value<u32>>& count = {},
                  Location where = Location::current()) const {
    const AtLine at{where};
    const Comparator order = Comparator::over<ItemType<Keys>>(less);
    return Shape<Keys>::join(merge_sort_items(group, {items_of(std::forward<Keys>(keys))}, order, count).front());
  }
};

struct MergeSortPairs {
  Group group;

  /// The pairs in the order of their keys.
  template <ThreadItems Keys, ThreadItems Values, class Less = Ascending>
  auto operator()(Keys&& keys, Values&& values, const Less& less = {}, const std::optional<Value<u32>>& count = {},
                  Location where = Location::current()) const {
    const AtLine at{where};
    return pairs_of<Keys, Values>(
        merge_sort_items(group, {items_of(std::forward<Keys>(keys)), items_of(std::forward<Values>(values))},
                         Comparator::over<ItemType<Keys>>(less), count));
  }
};

}  // namespace collectives

namespace warp {

inline constexpr collectives::MergeSort merge_sort{collectives::Group::warp};
inline constexpr collectives::MergeSortPairs merge_sort_pairs{collectives::Group::warp};

}  // namespace warp

namespace block {

inline constexpr collectives::MergeSort merge_sort{collectives::Group::block};
inline constexpr collectives::MergeSortPairs merge_sort_pairs{collectives::Group::block};

}  // namespace block
}  // namespace ptxx
