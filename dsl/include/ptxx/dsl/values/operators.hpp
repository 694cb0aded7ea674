// Arithmetic, bitwise and comparison operators, and conversions.
#pragma once

#include <ptxx/dsl/values/expression.hpp>

namespace ptxx {
namespace detail {

struct Operate {
  Operation operation;

  Handle operator()(Handle a, Handle b) const { return operate(operation, a, b); }
  Handle operator()(Handle a) const { return operate(operation, a, a); }
};

struct ToLayout {
  Handle (*function)(Handle, Layout);
  Layout layout;

  Handle operator()(Handle value) const { return function(value, layout); }
};

template <Operation Which, class A, class... B>
auto operation(A&& a, B&&... b) {
  constexpr Typing typing = operation_rule(Which, type_of<A>, type_of<typename TypeAt<sizeof...(B), A, B...>::type>);
  static_assert(Allowed<typing.refusal>::value);
  return apply<ResultType<typing.result>, typing.result>(Operate{Which}, std::forward<A>(a), std::forward<B>(b)...);
}

#define PTXX_BINARY(function, which)                                                            \
  template <class A, class B>                                                                   \
    requires DeviceOperands<A, B> && detail::ByReference<A> && detail::ByReference<B>           \
  auto function(A&& a, B&& b) {                                                                 \
    return detail::operation<detail::Operation::which>(std::forward<A>(a), std::forward<B>(b)); \
  }                                                                                             \
  template <DeviceOperand A, ScalarType B>                                                      \
  auto function(A&& a, B b) {                                                                   \
    return detail::operation<detail::Operation::which>(std::forward<A>(a), b);                  \
  }                                                                                             \
  template <ScalarType A, DeviceOperand B>                                                      \
  auto function(A a, B&& b) {                                                                   \
    return detail::operation<detail::Operation::which>(a, std::forward<B>(b));                  \
  }
#define PTXX_UNARY(function, which)                         \
  template <DeviceOperand A>                                \
  auto function(A&& a) {                                    \
    return operation<Operation::which>(std::forward<A>(a)); \
  }

// Every device operand has a base in this namespace, so these are found wherever one is used.
PTXX_BINARY(operator+, add)
PTXX_BINARY(operator-, subtract)
PTXX_BINARY(operator*, multiply)
PTXX_BINARY(operator/, divide)
PTXX_BINARY(operator%, remainder)
PTXX_BINARY(operator&, bit_and)
PTXX_BINARY(operator|, bit_or)
PTXX_BINARY(operator^, bit_xor)
PTXX_BINARY(operator<<, shift_left)
PTXX_BINARY(operator>>, shift_right)
PTXX_BINARY(operator==, equal)
PTXX_BINARY(operator!=, not_equal)
PTXX_BINARY(operator<, less)
PTXX_BINARY(operator<=, less_equal)
PTXX_BINARY(operator>, greater)
PTXX_BINARY(operator>=, greater_equal)
PTXX_UNARY(operator-, negate)
PTXX_UNARY(operator+, promote)
PTXX_UNARY(operator~, complement)

#undef PTXX_UNARY

template <DeviceOperand A>
auto operator!(A&& a) {
  static_assert(Allowed<operation_rule(Operation::promote, type_of<A>, type_of<A>).refusal>::value);
  return apply<bool>(logical_not, std::forward<A>(a));
}

}  // namespace detail

/// As `static_cast`. Floats round toward zero into integers, saturating, and NaN gives zero.
template <ScalarType T, Operand X>
auto convert(X&& x) {
  static_assert(detail::Allowed<detail::store_rule(detail::type_of<X>, detail::plain_type(Scalar::f64))>::value);
  return detail::apply<T>(detail::ToLayout{detail::convert_to, layout_of<T>()}, std::forward<X>(x));
}

/// The same for a type chosen while tracing. Any value converts to its own layout.
template <Operand X>
auto convert(X&& x, Layout to) {
  return detail::apply<Dynamic>(detail::ToLayout{detail::convert_to, to}, std::forward<X>(x));
}

/// The same bytes as another type of the same size.
template <Element T, DeviceOperand X>
auto bit_cast(X&& x) {
  if constexpr (!std::same_as<ValueType<X>, Dynamic>) {
    static_assert(sizeof(T) == sizeof(ValueType<X>), "ptxx: bit_cast needs types of one size; write convert<T>(x)");
  }
  return detail::apply<T>(detail::ToLayout{detail::reinterpret_as, layout_of<T>()}, std::forward<X>(x));
}

/// The same for a type chosen while tracing.
template <DeviceOperand X>
auto bit_cast(X&& x, Layout to) {
  return detail::apply<Dynamic>(detail::ToLayout{detail::reinterpret_as, to}, std::forward<X>(x));
}

/// `b < a ? b : a`, as `std::min`, but the types may differ.
PTXX_BINARY(min, min)
/// `a < b ? b : a`, as `std::max`, but the types may differ.
PTXX_BINARY(max, max)

#undef PTXX_BINARY

/// `min(max(x, low), high)`, which is `std::clamp` if `low <= high`.
template <class X, class Low, class High>
  requires DeviceOperands<X, Low, High>
auto clamp(X&& x, Low&& low, High&& high) {
  return detail::operation<detail::Operation::min>(
      detail::operation<detail::Operation::max>(std::forward<X>(x), std::forward<Low>(low)), std::forward<High>(high));
}

}  // namespace ptxx
