// Arithmetic, bitwise and comparison operators, and conversions.
#pragma once

#include <ptxx/dsl/values/expression.hpp>
#include <ptxx/dsl/values/overloads.hpp>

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
  // The left side of a shift comes first, so the right must not have changed what it has yet to read.
  if constexpr (is_shift(Which) && form_of<A> == Form::temporary && (DeviceOperand<B> && ...)) {
    check_not_stale(a.made_at, {});
  }
  return apply<ResultType<typing.result>, typing.result>(Operate{Which}, std::forward<A>(a), std::forward<B>(b)...);
}

template <class X, class Low, class High>
auto clamped(X&& x, Low&& low, High&& high) {
  return operation<Operation::min>(operation<Operation::max>(std::forward<X>(x), std::forward<Low>(low)),
                                   std::forward<High>(high));
}

// `Var` has its own shifts by a device count.
template <class X>
concept ShiftedLate = DeviceOperand<X> && form_of<X> != Form::variable;

#define PTXX_OPERATOR(function, which, left_kind)                                                \
  PTXX_DETAIL_OVERLOAD_2(left_kind, &&, ByReference, &&, function, operation<Operation::which>)  \
  PTXX_DETAIL_OVERLOAD_2(DeviceOperand, &&, ScalarType, , function, operation<Operation::which>) \
  PTXX_DETAIL_OVERLOAD_2(ScalarType, , DeviceOperand, &&, function, operation<Operation::which>)
#define PTXX_BINARY(function, which) PTXX_OPERATOR(function, which, ByReference)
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
PTXX_OPERATOR(operator<<, shift_left, ShiftedLate)
PTXX_OPERATOR(operator>>, shift_right, ShiftedLate)
PTXX_BINARY(operator==, equal)
PTXX_BINARY(operator!=, not_equal)
PTXX_BINARY(operator<, less)
PTXX_BINARY(operator<=, less_equal)
PTXX_BINARY(operator>, greater)
PTXX_BINARY(operator>=, greater_equal)
PTXX_UNARY(operator-, negate)
PTXX_UNARY(operator+, promote)
PTXX_UNARY(operator~, complement)

#undef PTXX_OPERATOR
#undef PTXX_BINARY
#undef PTXX_UNARY

template <DeviceOperand A>
auto operator!(A&& a) {
  static_assert(Allowed<operation_rule(Operation::promote, type_of<A>, type_of<A>).refusal>::value);
  return apply<bool>(logical_not, std::forward<A>(a));
}

template <class T, class X>
auto converted(X&& x) {
  static_assert(Allowed<store_rule(type_of<X>, plain_type(Scalar::f64))>::value);
  return apply<T>(ToLayout{convert_to, layout_of<T>()}, std::forward<X>(x));
}

}  // namespace detail

/// As `static_cast`. Floats round toward zero into integers, saturating, and NaN gives zero.
template <ScalarType T, Operand X>
  requires detail::ByReference<X>
auto convert(X&& x) {
  return detail::converted<T>(std::forward<X>(x));
}

template <ScalarType T, ScalarType X>
auto convert(X x) {
  return detail::converted<T>(x);
}

/// The same for a type chosen while tracing. Any value converts to its own layout.
template <Operand X>
  requires detail::ByReference<X>
auto convert(X&& x, Layout to) {
  return detail::apply<Dynamic>(detail::ToLayout{detail::convert_to, to}, std::forward<X>(x));
}

template <ScalarType X>
auto convert(X x, Layout to) {
  return detail::apply<Dynamic>(detail::ToLayout{detail::convert_to, to}, x);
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

/// `min(a, b)` is `b < a ? b : a`, as `std::min`, but the types may differ.
PTXX_DETAIL_FUNCTION_2(min, detail::operation<detail::Operation::min>)
/// `max(a, b)` is `a < b ? b : a`, as `std::max`, but the types may differ.
PTXX_DETAIL_FUNCTION_2(max, detail::operation<detail::Operation::max>)
/// `clamp(x, low, high)` is `min(max(x, low), high)`, which is `std::clamp` if `low <= high`.
PTXX_DETAIL_FUNCTION_3(clamp, detail::clamped)

}  // namespace ptxx
