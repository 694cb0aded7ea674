// Collectives take one item a thread, or several as an array or as `Items`, and answer in the same shape.
#pragma once

#include <ptxx/dsl.hpp>

namespace ptxx {
namespace collectives {

// The threads that make a call together. A collective that both can make is one function object in each namespace.
enum class Group : u8 { warp, block };

// The type of the items. Throws if there are none.
Layout item_layout(std::span<const AnyValue> items);

template <class T>
struct ShapeOfValue {
  using Item = T;
  using Result = Value<T>;

  static Items split(const Result& value) { return {value}; }
  static Result join(const Items& items) { return items.front(); }
};

template <class T, std::size_t Count>
struct ShapeOfValue<std::array<T, Count>> {
  using Item = T;
  using Result = Value<std::array<T, Count>>;

  static Items split(const Result& array) { return members_of(array); }
  static Result join(const Items& items) { return aggregate_of(layout_of<std::array<T, Count>>(), items); }
};

template <class X>
struct Shape : ShapeOfValue<ValueType<X>> {};

template <class X>
  requires std::same_as<std::remove_cvref_t<X>, Items>
struct Shape<X> {
  using Item = Dynamic;
  using Result = Items;

  static Items split(const Items& items) { return items; }
  static Items join(const Items& items) { return items; }
};

template <class X>
Items items_of(X&& given) {
  return Shape<X>::split(std::forward<X>(given));
}

}  // namespace collectives

/// What each thread brings to a collective: a value, an array of them, or `Items`.
template <class X>
concept ThreadItems = Operand<X> || std::same_as<std::remove_cvref_t<X>, Items>;

/// The type of one of those items.
template <ThreadItems X>
using ItemType = typename collectives::Shape<X>::Item;

namespace warp {

/// The threads in this warp: 32, or fewer in the last warp of a block. It is a constant wherever it can be.
Value<u32> lane_count(Location where = Location::current());

}  // namespace warp
}  // namespace ptxx
