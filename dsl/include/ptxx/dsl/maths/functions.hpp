// The functions of <cmath> for device values, and their hardware approximations. docs/maths.md gives their errors.
#pragma once

#include <ptxx/dsl/maths/bodies.hpp>

#define PTXX_UNARY(name, body)                                                                            \
  template <DeviceOperand X>                                                                              \
  auto name(X&& x) {                                                                                      \
    return detail::maths::apply_to_floats(detail::maths::Unary{detail::maths::body}, std::forward<X>(x)); \
  }
#define PTXX_BINARY(name, body) \
  PTXX_DETAIL_FUNCTION_2(name, detail::maths::apply_to_floats, detail::maths::Binary{detail::maths::body})

namespace ptxx {

/// The square root, correctly rounded.
PTXX_UNARY(sqrt, sqrt)
/// `1 / sqrt(x)`.
PTXX_UNARY(rsqrt, rsqrt)
/// The cube root.
PTXX_UNARY(cbrt, cbrt)
/// `sqrt(x * x + y * y)`, with no overflow or underflow on the way.
PTXX_BINARY(hypot, hypot)

/// e to the power `x`.
PTXX_UNARY(exp, exp)
/// 2 to the power `x`.
PTXX_UNARY(exp2, exp2)
/// 10 to the power `x`.
PTXX_UNARY(exp10, exp10)
/// `exp(x) - 1`, accurate near zero.
PTXX_UNARY(expm1, expm1)
/// The natural logarithm.
PTXX_UNARY(log, log)
/// The logarithm to base 2.
PTXX_UNARY(log2, log2)
/// The logarithm to base 10.
PTXX_UNARY(log10, log10)
/// `log(1 + x)`, accurate near zero.
PTXX_UNARY(log1p, log1p)
/// `x` to the power `y`. An integer `y` makes this `f64` arithmetic, as it does in C++.
PTXX_BINARY(pow, pow)

/// The sine of any angle in radians.
PTXX_UNARY(sin, sin)
/// The cosine.
PTXX_UNARY(cos, cos)
/// The tangent.
PTXX_UNARY(tan, tan)
/// The inverse sine, from -pi/2 to pi/2.
PTXX_UNARY(asin, asin)
/// The inverse cosine, from 0 to pi.
PTXX_UNARY(acos, acos)
/// The inverse tangent, from -pi/2 to pi/2.
PTXX_UNARY(atan, atan)
/// The angle, from -pi to pi, of the point whose ordinate is the first operand and whose abscissa is the second.
PTXX_BINARY(atan2, atan2)

/// The hyperbolic sine.
PTXX_UNARY(sinh, sinh)
/// The hyperbolic cosine.
PTXX_UNARY(cosh, cosh)
/// The hyperbolic tangent.
PTXX_UNARY(tanh, tanh)
/// The inverse hyperbolic sine.
PTXX_UNARY(asinh, asinh)
/// The inverse hyperbolic cosine.
PTXX_UNARY(acosh, acosh)
/// The inverse hyperbolic tangent.
PTXX_UNARY(atanh, atanh)

/// The error function.
PTXX_UNARY(erf, erf)
/// `1 - erf(x)`, accurate for large `x`.
PTXX_UNARY(erfc, erfc)

/// The largest whole number that is not above `x`.
PTXX_UNARY(floor, floor)
/// The smallest whole number that is not below `x`.
PTXX_UNARY(ceil, ceil)
/// `x` without its fraction.
PTXX_UNARY(trunc, trunc)
/// The nearest whole number, with ties away from zero.
PTXX_UNARY(round, round)
/// The nearest whole number, with ties to even.
PTXX_UNARY(rint, rint)
/// The same as `rint`.
PTXX_UNARY(nearbyint, rint)
/// `floor(log2(fabs(x)))`, exactly.
PTXX_UNARY(logb, logb)

/// `x - trunc(x / y) * y`, exactly.
PTXX_BINARY(fmod, fmod)
/// `x - rint(x / y) * y`, exactly.
PTXX_BINARY(remainder, remainder)
/// The smaller. A NaN loses to a number, and `-0.0` is smaller than `+0.0`.
PTXX_BINARY(fmin, fmin)
/// The larger. A NaN loses to a number.
PTXX_BINARY(fmax, fmax)
/// `x - y`, or zero if that is negative.
PTXX_BINARY(fdim, fdim)

/// What `sincos` gives.
template <class T>
struct SineAndCosine {
  Value<T> sin;
  Value<T> cos;
};

/// `sin(x)` and `cos(x)` for little more than the price of one: `auto [s, c] = sincos(x)`.
template <DeviceOperand X>
SineAndCosine<detail::maths::FloatOf<X>> sincos(X&& x) {
  const auto [sine, cosine] = detail::maths::sine_and_cosine(detail::evaluate(std::forward<X>(x)));
  return {{detail::Adopt{}, sine}, {detail::Adopt{}, cosine}};
}

/// Hardware approximations, which take subnormal `f32` numbers for zero. On `f64` they are the accurate functions.
namespace fast {

/// The square root.
PTXX_UNARY(sqrt, fast_sqrt)
/// `1 / sqrt(x)`.
PTXX_UNARY(rsqrt, fast_rsqrt)
/// `1 / x`.
PTXX_UNARY(reciprocal, fast_reciprocal)
/// `x * reciprocal(y)`.
PTXX_BINARY(divide, fast_divide)
/// e to the power `x`. The error grows with `fabs(x)`.
PTXX_UNARY(exp, fast_exp)
/// 2 to the power `x`.
PTXX_UNARY(exp2, fast_exp2)
/// 10 to the power `x`. The error grows with `fabs(x)`.
PTXX_UNARY(exp10, fast_exp10)
/// The natural logarithm. Near 1, its error is absolute rather than relative.
PTXX_UNARY(log, fast_log)
/// The same to base 2.
PTXX_UNARY(log2, fast_log2)
/// The same to base 10.
PTXX_UNARY(log10, fast_log10)
/// `exp2(y * log2(x))`, for positive `x`.
PTXX_BINARY(pow, fast_pow)
/// The sine. Its error is absolute, and grows outside -pi to pi.
PTXX_UNARY(sin, fast_sin)
/// The same for the cosine.
PTXX_UNARY(cos, fast_cos)
/// `divide(sin(x), cos(x))`.
PTXX_UNARY(tan, fast_tan)
/// The hyperbolic tangent, to about 11 bits or better.
PTXX_UNARY(tanh, fast_tanh)

/// `sin(x)` and `cos(x)`.
template <DeviceOperand X>
SineAndCosine<detail::maths::FloatOf<X>> sincos(X&& x) {
  const detail::Handle angle = detail::evaluate(std::forward<X>(x));
  return {{detail::Adopt{}, detail::maths::Unary{detail::maths::fast_sin}(angle)},
          {detail::Adopt{}, detail::maths::Unary{detail::maths::fast_cos}(angle)}};
}

}  // namespace fast
}  // namespace ptxx

#undef PTXX_UNARY
#undef PTXX_BINARY
