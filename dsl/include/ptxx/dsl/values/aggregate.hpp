// Making structs and tuples, and taking them apart.
#pragma once

#include <ptxx/dsl/values/expression.hpp>

namespace ptxx {
namespace detail {

template <class T, std::size_t... Index, class... Xs>
Handle assembled(std::index_sequence<Index...> /*numbers*/, Xs&&... members) {
  const std::array<Handle, sizeof...(Xs)> values{value_to_store<MemberType<T, Index>>(std::forward<Xs>(members))...};
  return from_members(layout_of<T>(), values);
}

}  // namespace detail

/// A struct, tuple or array from its members, each converted as a store would. `Value<T>{a, b}` and `p[i] = {a, b}`
/// do the same.
template <Element T, class... Xs>
detail::Computed<T> make(Xs&&... members) {
  static_assert(sizeof...(Xs) == detail::Members<T>::count, "ptxx: give one value for each member");
  return detail::Computed<T>{detail::assembled<T>(std::index_sequence_for<Xs...>{}, std::forward<Xs>(members)...)};
}

/// A `std::tuple` of the operands. If one is dynamically typed, so is the result, and it has a `Layout::tuple`.
template <Operand... Xs>
auto tuple_of(Xs&&... members) {
  if constexpr ((std::same_as<ValueType<Xs>, Dynamic> || ...)) {
    const std::array<detail::Handle, sizeof...(Xs)> values{detail::evaluate(std::forward<Xs>(members))...};
    return detail::Computed<Dynamic>{detail::tuple_from(values)};
  } else {
    return make<std::tuple<ValueType<Xs>...>>(std::forward<Xs>(members)...);
  }
}

/// A member of a value, a variable or an element in memory, by its number. `x[&Struct::member]` goes by its name.
template <std::size_t Index, DeviceOperand X>
auto get(X&& aggregate) {
  using T = ValueType<X>;
  if constexpr (std::same_as<T, Dynamic>) {
    return std::forward<X>(aggregate)[Index];
  } else if constexpr (Index < detail::Members<T>::count) {
    return std::forward<X>(aggregate).template part<detail::MemberType<T, Index>>(detail::Members<T>::offset(Index));
  } else {
    static_assert(Index < detail::Members<T>::count, "ptxx: this type has no member with that number");
    return AnyValue{};
  }
}

namespace detail {

template <class X>
concept Bindable =
    !std::is_const_v<X> && requires { typename X::binds_as; } && Members<typename X::binds_as>::count > 0;

}  // namespace detail
}  // namespace ptxx

// NOLINTBEGIN(cert-dcl58-cpp): structured bindings ask for these
template <ptxx::detail::Bindable X>
struct std::tuple_size<X> : std::integral_constant<std::size_t, ptxx::detail::Members<typename X::binds_as>::count> {};

template <std::size_t Index, ptxx::detail::Bindable X>
struct std::tuple_element<Index, X> : std::remove_reference<decltype(std::declval<X>().template get<Index>())> {};
// NOLINTEND(cert-dcl58-cpp)
