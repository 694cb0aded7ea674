// Stable comparison sorts of the items that a block's threads hold. A thread's items are consecutive, before and after.
#pragma once

#include <ptxx/collectives/merge/comparator.hpp>
#include <ptxx/collectives/sort/radix_sort.hpp>

namespace ptxx {
namespace collectives {

// Sorts every list by the first.
std::vector<Items> merge_sort_items(const std::vector<Items>& lists, const Comparator& less,
                                    const std::optional<Value<u32>>& count);

}  // namespace collectives

namespace block {

/// The block's keys in order. With a `count`, only that many leading keys are compared, and the rest stay in place.
template <ThreadItems Keys, class Less = Ascending>
auto merge_sort(Keys&& keys, const Less& less = {}, const std::optional<Value<u32>>& count = {},
                Location where = Location::current()) {
  const AtLine at{where};
  using Shape = collectives::Shape<Keys>;
  const Comparator order = Comparator::over<ItemType<Keys>>(less);
  return Shape::join(collectives::merge_sort_items({Shape::split(std::forward<Keys>(keys))}, order, count).front());
}

/// The block's pairs in the order of their keys.
template <ThreadItems Keys, ThreadItems Values, class Less = Ascending>
auto merge_sort_pairs(Keys&& keys, Values&& values, const Less& less = {}, const std::optional<Value<u32>>& count = {},
                      Location where = Location::current()) {
  const AtLine at{where};
  using KeyShape = collectives::Shape<Keys>;
  using ValueShape = collectives::Shape<Values>;
  const std::vector<Items> sorted = collectives::merge_sort_items(
      {KeyShape::split(std::forward<Keys>(keys)), ValueShape::split(std::forward<Values>(values))},
      Comparator::over<ItemType<Keys>>(less), count);
  return SortedPairs<typename KeyShape::Result, typename ValueShape::Result>{KeyShape::join(sorted.front()),
                                                                             ValueShape::join(sorted.back())};
}

}  // namespace block
}  // namespace ptxx
