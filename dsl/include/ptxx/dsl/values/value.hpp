// Immutable device values.
#pragma once

#include <ptxx/dsl/values/operand.hpp>

#include <vector>

namespace ptxx {

namespace detail {

// Marks a constructor that takes a handle of the right type as it is.
struct Adopt {};

template <class T, std::size_t Index>
struct MemberTypeOf : std::type_identity<typename Describe<T>::template Member<Index>> {};

template <std::size_t Index>
struct MemberTypeOf<Dynamic, Index> : std::type_identity<Dynamic> {};

template <class T, std::size_t Index = 0>
using MemberType = typename MemberTypeOf<T, Index>::type;

template <class T>
inline constexpr bool is_indexable = std::same_as<T, Dynamic>;

template <class T, std::size_t Count>
inline constexpr bool is_indexable<std::array<T, Count>> = true;

template <class T, class X>
Handle initial_value(X&& operand, Location where) {
  static_assert(check_store<T, X>());
  const Handle value = evaluate(std::forward<X>(operand));
  if constexpr (std::same_as<T, Dynamic>) {
    return noted(value, where);
  } else {
    return coerced(value, layout_of<T>(), where);
  }
}

}  // namespace detail

/// A value on the device that never changes. Copies name the same register.
template <class T>
class Value : public detail::Handle {
  static constexpr bool dynamic = std::same_as<T, Dynamic>;
  static_assert(dynamic || Element<T>, "ptxx: device values are scalars, or arrays, tuples and structs of them");

 public:
  using value_type = T;
  static constexpr detail::OperandType operand_type = detail::plain_type_of<T>();

  /// An `AnyValue` that names nothing yet.
  Value() { static_assert(dynamic, "ptxx: a Value needs its value at once; declare a Var to assign later"); }
  Value(const Value&) = default;
  Value(detail::Adopt /*tag*/, Handle handle) : Handle(handle) {}

  /// Evaluates the operand here and now.
  template <Operand X>
    requires(!std::same_as<std::remove_cvref_t<X>, Value>)
  Value(X&& operand, Location where = Location::current())
      : Handle(detail::initial_value<T>(std::forward<X>(operand), where)) {}

  /// Makes an `AnyValue` name another value. This happens while tracing, and emits nothing.
  Value& operator=(const Value& other) {
    static_assert(dynamic, "ptxx: a Value cannot be assigned; declare it as Var");
    Handle::operator=(other);
    return *this;
  }

  /// An element of an array, or a member of an `AnyValue`.
  template <std::integral Index>
    requires detail::is_indexable<T>
  auto operator[](Index index) const {
    return Value<detail::MemberType<T>>{detail::Adopt{}, detail::member_of(*this, static_cast<std::size_t>(index))};
  }
};

template <Operand X>
Value(X&&) -> Value<ValueType<X>>;

/// A value whose type is known only while tracing.
using AnyValue = Value<Dynamic>;

/// Several values that one thread holds.
using Items = std::vector<AnyValue>;

/// The value whose bytes the host has.
inline AnyValue constant_of(Layout layout, const void* bytes) {
  return {detail::Adopt{}, detail::coerced(detail::host_value(layout, bytes), layout, {})};
}

/// The value whose bits are all zero.
inline AnyValue zero_of(Layout layout) { return {detail::Adopt{}, detail::zeroed(layout)}; }

/// An aggregate from its members, each converted as a store would.
AnyValue aggregate_of(Layout layout, std::span<const AnyValue> members, Location where = Location::current());

/// The value converted as a store to that type would convert it, under the same rules.
inline AnyValue coerce(const AnyValue& value, Layout to, Location where = Location::current()) {
  return {detail::Adopt{}, detail::coerced(value, to, where)};
}

}  // namespace ptxx
