// Immutable device values.
#pragma once

#include <ptxx/dsl/values/stored.hpp>

#include <vector>

namespace ptxx {

namespace detail {

template <class T>
inline constexpr bool is_indexable = std::same_as<T, Dynamic>;

template <class T, std::size_t Count>
inline constexpr bool is_indexable<std::array<T, Count>> = true;

template <class T, class X>
Handle initial_value(X&& operand, Location where) {
  if constexpr (std::is_base_of_v<Temporary, std::remove_cvref_t<X>>) { check_not_stale(operand.made_at, where); }
  const Handle value = value_to_store<T>(std::forward<X>(operand), where);
  if constexpr (std::same_as<T, Dynamic>) {
    return noted(value, where);
  } else {
    return coerced(value, layout_of<T>(), where);
  }
}

template <class T, class Class>
concept HasMembersOf = !std::same_as<T, Dynamic> && std::is_base_of_v<Class, T>;

template <class X>
constexpr bool check_host_index() {
  static_assert(!DeviceOperand<X>,
                "ptxx: an array in registers needs a host index; loop with unrolled, or keep it in local<T>(n)");
  return true;
}

// What a member of a value is given as.
template <class Member>
struct Surface;

}  // namespace detail

/// A value on the device that never changes. Copies name the same register.
template <class T>
class Value : public detail::WithBraces<detail::Handle, detail::noted, T> {
  using Base = detail::WithBraces<detail::Handle, detail::noted, T>;
  static constexpr bool dynamic = std::same_as<T, Dynamic>;
  static_assert(dynamic || Element<T>, "ptxx: device values are scalars, or arrays, tuples and structs of them");

 public:
  using value_type = T;
  using binds_as = T;
  static constexpr detail::OperandType operand_type = detail::plain_type_of<T>();

  /// An `AnyValue` that names nothing yet.
  Value() : Base(detail::Adopt{}, {}) {
    static_assert(dynamic, "ptxx: a Value needs its value at once; declare a Var to assign later");
  }
  Value(const Value&) = default;
  Value(detail::Adopt tag, detail::Handle handle) : Base(tag, handle) {}

  /// A struct, tuple or array from its members.
  using Base::Base;

  /// Evaluates the operand here and now.
  template <detail::SourceFor<T> X>
    requires(detail::ByReference<X> && !std::same_as<std::remove_cvref_t<X>, Value>)
  Value(X&& operand, Location where = Location::current())
      : Base(detail::Adopt{}, detail::initial_value<T>(std::forward<X>(operand), where)) {}

  template <ScalarType X>
  Value(X number, Location where = Location::current())
      : Base(detail::Adopt{}, detail::initial_value<T>(number, where)) {}

  /// Makes an `AnyValue` name another value. This happens while tracing, and emits nothing.
  Value& operator=(const Value& other) {
    static_assert(dynamic, "ptxx: a Value cannot be assigned; declare it as Var");
    static_cast<detail::Handle&>(*this) = other;
    return *this;
  }

  /// An element of an array, or a member of an `AnyValue`.
  template <std::integral Index>
    requires detail::is_indexable<T>
  auto operator[](Index index) const {
    return Value<detail::MemberType<T>>{detail::Adopt{}, detail::member_of(*this, static_cast<std::size_t>(index))};
  }

  template <DeviceOperand Index>
  auto operator[](const Index& /*index*/) const {
    static_assert(detail::check_host_index<Index>());
    return (*this)[0];
  }

  /// A member of a struct, as in `point[&Point::x]`. One that is a pointer gives a `Global`.
  template <class Member, class Class>
    requires detail::HasMembersOf<T, Class>
  auto operator[](Member Class::* member) const {
    return part<detail::Normal<Member>>(detail::offset_of<T>(member));
  }

  // These serve `get` and structured bindings.
  template <class Member>
  [[nodiscard]] typename detail::Surface<Member>::type part(u32 offset) const {
    return Value<Member>{detail::Adopt{}, detail::member_at(*this, offset, layout_of<Member>())};
  }
  template <std::size_t Index>
  [[nodiscard]] auto get() const {
    return part<detail::MemberType<T, Index>>(detail::Members<T>::offset(Index));
  }
};

template <class Member>
struct detail::Surface : std::type_identity<Value<Member>> {};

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

/// The members of an aggregate, in order. A scalar has none.
Items members_of(const AnyValue& aggregate);

/// The value converted as a store to that type would convert it, under the same rules.
inline AnyValue coerce(const AnyValue& value, Layout to, Location where = Location::current()) {
  return {detail::Adopt{}, detail::coerced(value, to, where)};
}

}  // namespace ptxx
