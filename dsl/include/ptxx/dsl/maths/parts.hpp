// The functions of <cmath> that classify floats, take them apart and put them together.
#pragma once

#include <ptxx/dsl/maths/bodies.hpp>

namespace ptxx {
namespace detail::maths {

template <class X, class N>
auto rescaled(X&& x, N&& exponent) {
  constexpr OperandType type = type_of<N>;
  static_assert(type.category == Category::dynamic || (type.category == Category::scalar && !is_float(type.scalar)),
                "ptxx: the exponent of ldexp and scalbn must be an integer; write convert<i32>(n), or use exp2");
  return detail::apply<FloatOf<X>>(times_power_of_two, std::forward<X>(x), std::forward<N>(exponent));
}

}  // namespace detail::maths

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

/// `copysign(x, y)` is the magnitude of `x` with the sign of `y`.
PTXX_DETAIL_FUNCTION_2(copysign, detail::maths::apply_to_floats, detail::maths::with_sign_of)
/// `nextafter(from, toward)` is the neighbour of `from` in that direction, or `toward` if they are equal.
PTXX_DETAIL_FUNCTION_2(nextafter, detail::maths::apply_to_floats, detail::maths::next_after)
/// `ldexp(x, exponent)` is `x` times 2 to an integer power, rounded once.
PTXX_DETAIL_FUNCTION_2(ldexp, detail::maths::rescaled)
/// The same as `ldexp`.
PTXX_DETAIL_FUNCTION_2(scalbn, detail::maths::rescaled)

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

/// `lerp(a, b, t)` is `a + t * (b - a)`, as `std::lerp`: exact at both ends, and monotonic in `t`.
PTXX_DETAIL_FUNCTION_3(lerp, detail::maths::apply_to_floats, detail::maths::interpolated)

}  // namespace ptxx
