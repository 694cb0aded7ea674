// Logarithms, and the inverse hyperbolic functions that are made of them.
#include <cmath>

#include "maths/pair.hpp"
#include "maths/tables.hpp"

namespace ptxx::detail::maths {
namespace {

// Significands run from here to twice this, which keeps `log1p`'s reduction exact.
constexpr double lowest_significand = 0.75;

struct LogarithmBase {
  const Table& of_two;
  const Table& of_e;
  const Table& series;
};

constexpr LogarithmBase natural{log_of_two, log_of_e, log_series};

// log(1 + fraction) + exponent * log(2) + correction, summed from the smallest term up.
Real sum_logarithm(const LogarithmBase& base, Real fraction, Integer exponent, std::optional<Real> correction = {}) {
  const std::span<const double> step = fraction.numbers(base.of_two);
  const std::span<const double> slope = fraction.numbers(base.of_e);
  const Real steps{convert_to(exponent, fraction.scalar())};
  const Real series = polynomial(fraction, base.series);
  if (slope[0] == 1) {
    const Real least = correction ? fma(steps, step[1], *correction) : steps * step[1];
    return fma(steps, step[0], fraction + fma(fraction * fraction, series, least));
  }
  const Real curve = fma(fraction, series, slope[1]);
  const Real tail = step[1] == 0 ? fraction * curve : fma(fraction, curve, steps * step[1]);
  return fma(steps, step[0], fma(fraction, slope[0], tail));
}

// `x * inf + inf` is infinite for positive `x` and NaN for any other.
Real within_domain(Real x, Real usual) {
  return pick(both(x > 0, x < infinity), usual, pick(x == 0, -infinity, fma(x, infinity, infinity)));
}

Real logarithm(const LogarithmBase& base, Real x) {
  const Decomposed parts = decompose(x, lowest_significand);
  return within_domain(x, sum_logarithm(base, parts.significand - 1, parts.exponent));
}

// log(1 + x + low) + doublings * log(2), for finite `x` above -1.
Real log_of_one_plus(Real x, std::optional<Real> low, Integer doublings) {
  const Integer exponent = decompose_normal(1 + x, lowest_significand).exponent;
  // 2^-exponent itself may be subnormal.
  const Real four_scales = power_of_two(2 - exponent, x);
  const Real fraction = add_to_exponent(x, -exponent) + fma(four_scales, 0.25, -1);
  if (low) {
    const Real quarter_of_slope = fma(fraction, fma(fraction, 0.2, -0.25), 0.25);
    low = *low * four_scales * quarter_of_slope;
  }
  return sum_logarithm(natural, fraction, exponent + doublings, low);
}

// Beyond 2^(digits + 2), asinh(x) and acosh(x) are log(2 (1 + x)), and x^2 might overflow.
Real inverse_hyperbolic(Real x, Pair less_one) {
  const Condition huge = x > std::ldexp(1.0, x.digits() + 2);
  const Real finite =
      log_of_one_plus(pick(huge, x, less_one.high), pick(huge, 0, less_one.low), convert_to(huge, Scalar::i32));
  return pick(x < infinity, finite, x);
}

}  // namespace

Real log(Real x) { return logarithm(natural, x); }

Real log2(Real x) { return logarithm({log2_of_two, log2_of_e, log2_series}, x); }

Real log10(Real x) { return logarithm({log10_of_two, log10_of_e, log10_series}, x); }

Real log1p(Real x) { return copy_sign(within_domain(1 + x, log_of_one_plus(x, {}, evaluate(0))), x); }

// log(x + sqrt(x^2 + 1)).
Real asinh(Real x) {
  const Real magnitude = abs(x);
  const Real root_less_one = x * x * moderate_reciprocal(1 + moderate_sqrt(fma(x, x, 1)));
  return copy_sign(inverse_hyperbolic(magnitude, ordered_sum(magnitude, root_less_one)), x);
}

// log(x + sqrt(x^2 - 1)).
Real acosh(Real x) {
  const Real square = fma(x, x, -1);
  const Real root = moderate_sqrt(square);
  const Pair sum = ordered_sum(root, x - 1);
  const Real low = fma(fma(-root, root, square), rough_reciprocal(root + root), sum.low);
  return pick(x < 1, not_a_number, inverse_hyperbolic(x, {sum.high, low}));
}

// log(1 + 2 x / (1 - x)) / 2.
Real atanh(Real x) {
  const Real doubled = 2 * abs(x);
  const Pair distance = ordered_sum(1, -abs(x));
  const Real inverse = moderate_reciprocal(distance.high);
  const Real quotient = doubled * inverse;
  const Real half = 0.5 * log_of_one_plus(quotient, residual(doubled, distance, quotient) * inverse, evaluate(0));
  return copy_sign(pick(abs(x) < 1, half, pick(abs(x) == 1, x.like(infinity), not_a_number)), x);
}

}  // namespace ptxx::detail::maths
