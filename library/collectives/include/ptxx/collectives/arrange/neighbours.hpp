// What an item's neighbours hold, across a warp or a block. A thread's items are consecutive.
#pragma once

#include <ptxx/collectives/items.hpp>
#include <ptxx/collectives/merge/comparator.hpp>

namespace ptxx {
namespace collectives {

enum class Group : u8 { warp, block };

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

template <class X, class Equal>
auto flag(Group group, X&& items, int distance, const Equal& equal, const Beyond& beyond, Location where) {
  const AtLine at{where};
  return FlagShape<X>::join(flag_changes(group, Shape<X>::split(std::forward<X>(items)), distance,
                                         Comparator::over<ItemType<X>>(equal), beyond));
}

}  // namespace collectives

#define PTXX_NEIGHBOURS(group)                                                                                    \
  /** Each item moves `distance` places later, or earlier if that is negative. Places left empty get `fill`. */   \
  template <ThreadItems X>                                                                                        \
  auto shift(X&& items, int distance, const Value<ItemType<X>>& fill, Location where = Location::current()) {     \
    const AtLine at{where};                                                                                       \
    using Shape = collectives::Shape<X>;                                                                          \
    return Shape::join(collectives::shift_items(group, Shape::split(std::forward<X>(items)), distance, fill));    \
  }                                                                                                               \
  /** `op(item, the item before it)`. The first stays as it is, unless an item `before` it is given. */           \
  template <ThreadItems X, class Op = BuiltinOperator<Builtin::minus>>                                            \
  auto adjacent_difference(X&& items, const Op& op = {}, const collectives::Beyond& before = {},                  \
                           Location where = Location::current()) {                                                \
    const AtLine at{where};                                                                                       \
    using Shape = collectives::Shape<X>;                                                                          \
    return Shape::join(collectives::differences(group, Shape::split(std::forward<X>(items)),                      \
                                                Combine::over<ItemType<X>>(op), before));                         \
  }                                                                                                               \
  /** Whether each item begins a run of equal ones. The first does, unless it equals a given item `before` it. */ \
  template <ThreadItems X, class Equal = BuiltinOperator<Builtin::equal_to>>                                      \
  auto head_flags(X&& items, const Equal& equal = {}, const collectives::Beyond& before = {},                     \
                  Location where = Location::current()) {                                                         \
    return collectives::flag(group, std::forward<X>(items), 1, equal, before, where);                             \
  }                                                                                                               \
  /** Whether each item ends a run of equal ones. The last does, unless it equals a given item `after` it. */     \
  template <ThreadItems X, class Equal = BuiltinOperator<Builtin::equal_to>>                                      \
  auto tail_flags(X&& items, const Equal& equal = {}, const collectives::Beyond& after = {},                      \
                  Location where = Location::current()) {                                                         \
    return collectives::flag(group, std::forward<X>(items), -1, equal, after, where);                             \
  }

namespace warp {
PTXX_NEIGHBOURS(collectives::Group::warp)
}  // namespace warp

namespace block {
PTXX_NEIGHBOURS(collectives::Group::block)
}  // namespace block

#undef PTXX_NEIGHBOURS

}  // namespace ptxx
