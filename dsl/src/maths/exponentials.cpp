// Exponentials and hyperbolic functions. Each takes a multiple of log(2) from its argument, approximates the rest by
// a polynomial, and puts the power of two back.
#include <numbers>

#include "maths/exponentials.hpp"
#include "maths/tables.hpp"

namespace ptxx::detail::maths {
namespace {

using std::numbers::log2e;

// `x = (head + correction) + exponent * log(2)`, with an exact head.
struct ReducedExponent {
  Integer exponent;
  Real head;
  Real correction;
};

ReducedExponent reduce_exponent(Real x) {
  const std::span<const double> step = x.numbers(log_of_two);
  const Nearest steps = nearest_to_product(x, log2e);
  return {steps.integer, fma(steps.real, -step[0], x), steps.real * -step[1]};
}

// Holds for NaN too. Within this range, the power of two and its reciprocal are normal with room to spare.
Condition is_extreme(Real x, double log2_of_base) { return !(abs(x) < (x.max_exponent() - 3) / log2_of_base); }

Real extreme_exponential(Real significand, Integer exponent, Real x, double log2_of_base) {
  const double limit = (x.max_exponent() + x.digits() + 2) / log2_of_base;
  return pick(abs(x) < limit, scaled(significand, exponent), pick(x < 0, 0, x + infinity));
}

struct ExponentialBase {
  double log2_of_base;
  const Table& log_of_two;
  const Table& series;
};

constexpr ExponentialBase base_e{log2e, log_of_two, exp_series};

Decomposed unscaled_power(const ExponentialBase& base, Real x) {
  const Nearest steps = nearest_to_product(x, base.log2_of_base);
  Real rest = x;
  for (const double part : x.numbers(base.log_of_two)) { rest = part == 0 ? rest : fma(steps.real, -part, rest); }
  return {fma(rest, polynomial(rest, base.series), 1), steps.integer};
}

// The hardware's 2^f for a fraction from 0 to 1, times a normal power of two. Where that cannot be large or small
// enough, the fraction takes the rest, and the product overflows or underflows as it should.
Real estimated_power(double log2_of_base, Real x) {
  constexpr double exponents = 252;
  // Floats from here up are whole numbers, and the lowest biased exponent is 1.
  constexpr double lowest = 0x1.8p23 + 1;
  const Real share = instruction(Opcode::fma, {Modifier::rn, Modifier::sat}, {x, log2_of_base / exponents, 0.5});
  const Real biased = instruction(Opcode::fma, {Modifier::rm}, {share, exponents, lowest});
  const double head = static_cast<f32>(log2_of_base);
  Real fraction = fma(x, head, (lowest + exponents / 2) - biased);
  if (head != log2_of_base) { fraction = fma(x, log2_of_base - head, fraction); }
  return approximate(Opcode::ex2, fraction) * with_high_word(x, high_word(biased) << x.exponent_shift());
}

Real power_of(const ExponentialBase& base, Real x) {
  const Decomposed power = unscaled_power(base, x);
  return scaled_exponential(power.significand, power.exponent, x, base.log2_of_base);
}

Exponential expand(const ReducedExponent& reduced) {
  const Real rest = reduced.head + reduced.correction;
  return {reduced.exponent, reduced.head, fma(rest * rest, polynomial(rest, expm1_series), reduced.correction)};
}

// With x = r + k log(2), sinh(x) and cosh(x) are sums of sinh(r) and cosh(r) times 2^(k - 1) +- 2^(-k - 1).
struct Hyperbolic {
  Real magnitude;
  ReducedExponent reduced = reduce_exponent(magnitude);
  Real rest = reduced.head + reduced.correction;
  Real square = rest * rest;
  // sinh(r) - head, and cosh(r) - 1.
  Real odd_tail = fma(rest * square, polynomial(square, sinh_series), reduced.correction);
  Real even_tail = square * polynomial(square, cosh_series);
  Real rising = power_of_two(reduced.exponent - 1, magnitude);
  Real falling = power_of_two(-1 - reduced.exponent, magnitude);

  [[nodiscard]] Real tails(Real even_factor, Real odd_factor) const {
    return fma(odd_factor, reduced.head, fma(odd_factor, odd_tail, even_factor * even_tail));
  }

  // For large arguments, both functions are e^x / 2.
  [[nodiscard]] Real unless_extreme(Real usual) const {
    return unless(is_extreme(magnitude, log2e), usual, [&] {
      return extreme_exponential(1 + (reduced.head + (odd_tail + even_tail)), reduced.exponent - 1, magnitude, log2e);
    });
  }
};

}  // namespace

Exponential exponential_of(Pair x) {
  ReducedExponent reduced = reduce_exponent(x.high);
  reduced.correction = reduced.correction + x.low;
  return expand(reduced);
}

Real scaled_exponential(Real significand, Integer exponent, Real x, double log2_of_base) {
  return unless(is_extreme(x, log2_of_base), add_to_exponent(significand, exponent),
                [&] { return extreme_exponential(significand, exponent, x, log2_of_base); });
}

Real moderate_exp(Real x) {
  if (may_estimate(x)) { return approximate(Opcode::ex2, x * log2e); }
  const Decomposed power = unscaled_power(base_e, x);
  return add_to_exponent(power.significand, power.exponent);
}

Real exp(Real x) { return may_estimate(x) ? estimated_power(log2e, x) : power_of(base_e, x); }

Real exp2(Real x) { return may_estimate(x) ? estimated_power(1, x) : power_of({1, log2_of_two, exp2_series}, x); }

Real exp10(Real x) { return power_of({std::numbers::ln10 * log2e, log10_of_two, exp10_series}, x); }

Real expm1(Real x) {
  const Exponential power = expand(reduce_exponent(x));
  const Real scale = power_of_two(power.exponent, x);
  const Real usual = copy_sign(fma(scale, power.tail, fma(scale, power.head, scale - 1)), x);
  return unless(is_extreme(x, log2e), usual,
                [&] { return extreme_exponential(1 + (power.head + power.tail), power.exponent, x, log2e) - 1; });
}

Real sinh(Real x) {
  const Hyperbolic parts{abs(x)};
  const Real difference = parts.rising - parts.falling;
  return copy_sign(parts.unless_extreme(difference + parts.tails(difference, parts.rising + parts.falling)), x);
}

Real cosh(Real x) {
  const Hyperbolic parts{abs(x)};
  const Real tails = parts.tails(parts.rising + parts.falling, parts.rising - parts.falling);
  return parts.unless_extreme(parts.rising + (parts.falling + tails));
}

Real tanh(Real x) {
  const auto near_zero = [&] { return odd_function(x, tanh_series); };
  const auto near_one = [&] {
    if (may_estimate(x)) {
      return fma(-2, approximate(Opcode::rcp, approximate(Opcode::ex2, abs(x) * (2 * log2e)) + 1), 1);
    }
    constexpr double rounds_to_one = 20;
    return fma(-2, moderate_reciprocal(moderate_exp(2 * fmin(abs(x), x.like(rounds_to_one))) + 1), 1);
  };
  return copy_sign(one_of(x, abs(x) > 0.625, near_one, near_zero), x);
}

}  // namespace ptxx::detail::maths
