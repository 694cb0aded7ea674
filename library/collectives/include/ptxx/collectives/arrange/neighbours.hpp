// What an item's neighbours hold, across a warp or a block. A thread's items are consecutive.
#pragma once

#include <ptxx/collectives/items.hpp>
#include <ptxx/collectives/merge/comparator.hpp>

namespace ptxx {
namespace collectives {

// The item just outside the group's own, if there is one.
using Beyond = std::optional<AnyValue>;

Items shift_items(Group group, const Items& items, int distance, const AnyValue& fill);
Items differences(Group group, const Items& items, const Combine& op, const Beyond& before);
// With a distance of 1, whether each item differs from the one before it; with -1, from the one after it.
Items flag_changes(Group group, const Items& items, int distance, const Comparator& equal, const Beyond& beyond);

// The shape of `X`, holding flags.
template <class X, class T = typename Shape<X>::Result>
struct FlagShape : ShapeOfValue<bool> {};

template <class X, class T, std::size_t Count>
struct FlagShape<X, Value<std::array<T, Count>>> : ShapeOfValue<std::array<bool, Count>> {};

template <class X>
struct FlagShape<X, Items> : Shape<Items> {};

struct Shift {
  Group group;

  /// Each item moves `distance` places later, or earlier if that is negative. Places left empty get `fill`.
  template <ThreadItems X>
  auto operator()(X&& items, int distance, const Value<ItemType<X>>& fill, Location where = Location::current()) const {
    const AtLine at{where};
    return Shape<X>::join(shift_items(group, items_of(std::forward<X>(items)), distance, fill));
  }
};

struct AdjacentDifference {
  Group group;

  /// `op(item, the item before it)`. The first stays as it is, unless an item `before` it is given.
  template <ThreadItems X, class Op = BuiltinOperator<Builtin::minus>>
  auto operator()(X&& items, const Op& op = {}, const Beyond& before = {}, Location where = Location::current()) const {
    const AtLine at{where};
    return Shape<X>::join(differences(group, items_of(std::forward<X>(items)), Combine::over<ItemType<X>>(op), before));
  }
};

template <int Distance>
struct FlagChanges {
  Group group;

  /// Whether each item begins, or ends, a run of equal ones. The outermost does, unless it equals `beyond`.
  template <ThreadItems X, class Equal = BuiltinOperator<Builtin::equal_to>>
  auto operator()(X&& items, const Equal& equal = {}, const Beyond& beyond = {},
                  Location where = Location::current()) const {
    const AtLine at{where};
    return FlagShape<X>::join(
        flag_changes(group, items_of(std::forward<X>(items)), Distance, Comparator::over<ItemType<X>>(equal), beyond));
  }
};

}  // namespace collectives

namespace warp {

inline constexpr collectives::Shift shift{collectives::Group::warp};
inline constexpr collectives::AdjacentDifference adjacent_difference{collectives::Group::warp};
inline constexpr collectives::FlagChanges<1> head_flags{collectives::Group::warp};
inline constexpr collectives::FlagChanges<-1> tail_flags{collectives::Group::warp};

}  // namespace warp

namespace block {

inline constexpr collectives::Shift shift{collectives::Group::block};
inline constexpr collectives::AdjacentDifference adjacent_difference{collectives::Group::block};
inline constexpr collectives::FlagChanges<1> head_flags{collectives::Group::block};
inline constexpr collectives::FlagChanges<-1> tail_flags{collectives::Group::block};

}  // namespace block
}  // namespace ptxx
