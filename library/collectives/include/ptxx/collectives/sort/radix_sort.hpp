// Stable ranks and sorts of the items that a block's threads hold. A thread's items are consecutive, before and after.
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

Items rank_items(const Items& digits, u32 digit_bits);
// Sorts every list by the first.
std::vector<Items> sort_items(std::string_view call, const std::vector<Items>& lists, const SortOptions& options);

}  // namespace collectives

namespace block {

/// Each item's position after a stable sort by its lowest `digit_bits` bits, up to 8. Items and positions are `u32`.
template <ThreadItems X>
auto radix_rank(X&& digits, u32 digit_bits, Location where = Location::current()) {
  const AtLine at{where};
  using Shape = collectives::Shape<X>;
  return Shape::join(collectives::rank_items(Shape::split(std::forward<X>(digits)), digit_bits));
}

/// The block's keys in order.
template <ThreadItems Keys>
auto radix_sort(Keys&& keys, const SortOptions& options = {}, Location where = Location::current()) {
  const AtLine at{where};
  using Shape = collectives::Shape<Keys>;
  return Shape::join(
      collectives::sort_items("block::radix_sort", {Shape::split(std::forward<Keys>(keys))}, options).front());
}

/// The block's pairs in the order of their keys.
template <ThreadItems Keys, ThreadItems Values>
auto radix_sort_pairs(Keys&& keys, Values&& values, const SortOptions& options = {},
                      Location where = Location::current()) {
  const AtLine at{where};
  using KeyShape = collectives::Shape<Keys>;
  using ValueShape = collectives::Shape<Values>;
  const std::vector<Items> sorted = collectives::sort_items(
      "block::radix_sort_pairs",
      {KeyShape::split(std::forward<Keys>(keys)), ValueShape::split(std::forward<Values>(values))}, options);
  return SortedPairs<typename KeyShape::Result, typename ValueShape::Result>{KeyShape::join(sorted.front()),
                                                                             ValueShape::join(sorted.back())};
}

}  // namespace block
}  // namespace ptxx
