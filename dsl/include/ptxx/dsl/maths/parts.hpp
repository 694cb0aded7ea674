// The functions of <cmath> that classify floats, take them apart and put them together.
#pragma once

#include <ptxx/dsl/maths/bodies.hpp>

namespace ptxx {

/// Whether it is a NaN.
template <DeviceOperand X>
auto isnan(X&& x) {
  return detail::maths::inspect_float<bool>(detail::maths::is_nan, std::forward<X>(x));
}

/// Whether it is an infinity.
template <DeviceOperand X>
auto isinf(X&& x) {
  return detail::maths::inspect_float<bool>(detail::maths::is_infinite, std::forward<X>(x));
}

/// Whether it is neither.
template <DeviceOperand X>
auto isfinite(X&& x) {
  return detail::maths::inspect_float<bool>(detail::maths::is_finite, std::forward<X>(x));
}

/// Whether it is finite, and neither zero nor subnormal.
template <DeviceOperand X>
auto isnormal(X&& x) {
  return detail::maths::inspect_float<bool>(detail::maths::is_normal, std::forward<X>(x));
}

/// Whether the sign bit is set, as it is in `-0.0`.
template <DeviceOperand X>
auto signbit(X&& x) {
  return detail::maths::inspect_float<bool>(detail::maths::has_sign_bit, std::forward<X>(x));
}

/// `logb` as an `i32`: the lowest `i32` for zero and NaN, and the highest for an infinity.
template <DeviceOperand X>
auto ilogb(X&& x) {
  return detail::maths::inspect_float<i32>(detail::maths::exponent_of, std::forward<X>(x));
}

/// The magnitude, as a float.
template <DeviceOperand X>
auto fabs(X&& x) {
  return detail::maths::apply_to_floats(detail::maths::magnitude, std::forward<X>(x));
}

/// The magnitude of `x` with the sign of `y`.
template <class X, class Y>
  requires DeviceOperands<X, Y>
auto copysign(X&& x, Y&& y) {
  return detail::maths::apply_to_floats(detail::maths::with_sign_of, std::forward<X>(x), std::forward<Y>(y));
}

/// The neighbour of `from` in the direction of `toward`, or `toward` if they are equal.
template <class X, class Y>
  requires DeviceOperands<X, Y>
auto nextafter(X&& from, Y&& toward) {
  return detail::maths::apply_to_floats(detail::maths::next_after, std::forward<X>(from), std::forward<Y>(toward));
}

/// `x` times 2 to an integer power, rounded once.
template <class X, class N>
  requires DeviceOperands<X, N>
auto ldexp(X&& x, N&& exponent) {
  constexpr detail::OperandType type = detail::type_of<N>;
  static_assert(type.category == detail::Category::dynamic ||
                    (type.category == detail::Category::scalar && !is_float(type.scalar)),
                "ptxx: the exponent of ldexp and scalbn must be an integer; write convert<i32>(n), or use exp2");
  return detail::apply<detail::maths::FloatOf<X>>(detail::maths::times_power_of_two, std::forward<X>(x),
                                                  std::forward<N>(exponent));
}

/// The same as `ldexp`.
template <class X, class N>
  requires DeviceOperands<X, N>
auto scalbn(X&& x, N&& exponent) {
  return ptxx::ldexp(std::forward<X>(x), std::forward<N>(exponent));
}

/// What `frexp` gives.
template <class T>
struct FractionAndExponent {
  Value<T> fraction;
  Value<i32> exponent;
};

/// `x` as `fraction * 2^exponent`, where the fraction's magnitude is at least 0.5 and below 1. Zero, an infinity and
/// NaN are their own fractions, with exponent 0.
template <DeviceOperand X>
FractionAndExponent<detail::maths::FloatOf<X>> frexp(X&& x) {
  const detail::Handle value = detail::evaluate(std::forward<X>(x));
  return {{detail::Adopt{}, detail::maths::Unary{detail::maths::normalised_fraction}(value)},
          {detail::Adopt{}, detail::maths::fraction_exponent(value)}};
}

/// What `modf` gives.
template <class T>
struct FractionAndWhole {
  Value<T> fraction;
  Value<T> whole;
};

/// `x` as `fraction + whole`, both with the sign of `x`.
template <DeviceOperand X>
FractionAndWhole<detail::maths::FloatOf<X>> modf(X&& x) {
  const detail::Handle value = detail::evaluate(std::forward<X>(x));
  return {{detail::Adopt{}, detail::maths::Unary{detail::maths::fractional_part}(value)},
          {detail::Adopt{}, detail::maths::Unary{detail::maths::trunc}(value)}};
}
/// `a + t * (b - a)`, as `std::lerp`: exact at both ends, and monotonic in `t`.
template <class A, class B, class T>
  requires DeviceOperands<A, B, T>
auto lerp(A&& a, B&& b, T&& t) {
  return detail::maths::apply_to_floats(detail::maths::interpolated, std::forward<A>(a), std::forward<B>(b),
                                        std::forward<T>(t));
}

}  // namespace ptxx
