// Roots and powers.
#include <cmath>
#include <numbers>

#include "maths/exponentials.hpp"
#include "maths/tables.hpp"

namespace ptxx::detail::maths {
namespace {

// With s = f / (2 + f), log(1 + f) = 2 s + 2/3 s^3 + ... A large power magnifies the error, so the first two terms
// are pairs.
Pair precise_log(Real x) {
  const Decomposed parts = decompose(x, std::numbers::sqrt2 / 2);
  const Real fraction = parts.significand - 1;
  const Real inverse = moderate_reciprocal(parts.significand + 1);
  const Real ratio = fraction * inverse;
  const Real ratio_low = fma(-ratio, fraction, fma(-2, ratio, fraction)) * inverse;

  const Pair square = exact_product(ratio, ratio);
  const std::span<const double> leading = x.numbers(two_thirds);
  const Pair factor = ordered_sum(leading[0], fma(square.high, polynomial(square.high, pow_series), leading[1]));
  const Pair odd_terms = product(product(square, ratio), factor);
  // The series' derivative, 2 / (1 - s^2), carries the ratio's low part.
  const Real slope = fma(square.high, fma(square.high, 2, 2), 2);
  const Pair series = ordered_sum(ratio + ratio, odd_terms.high);

  const std::span<const double> step = x.numbers(short_log_of_two);
  const Real steps{convert_to(parts.exponent, x.scalar())};
  const Pair total = ordered_sum(steps * step[0], series.high);
  return {total.high, fma(steps, step[1], total.low + (series.low + fma(ratio_low, slope, odd_terms.low)))};
}

// `usual` is the power of the base's magnitude, wherever that is positive and finite.
Real special_power(Real x, Real y, Real usual) {
  const Real base = abs(x);
  const Real limit = pick(either(both(base < 1, y < 0), both(base > 1, y > 0)), x.like(infinity), 0);
  const Real size = pick(base == 1, 1, pick(either(is_zero_or_not_finite(x), abs(y) == infinity), limit, usual));
  const Condition whole = trunc(y) == y;
  const Condition odd = both(whole, !(trunc(y * 0.5) == y * 0.5));
  const Condition complex = both(both(x<0, x> - infinity), !whole);
  const Condition undefined = either(complex, !both(x == x, y == y));
  return pick(either(x == 1, y == 0), 1, pick(undefined, not_a_number, pick(odd, copy_sign(size, x), size)));
}

// cube^(-2/3), to half of the precision or better. Refining the reciprocal of the root needs no division.
Real inverse_square_of_root(Real cube) {
  if (may_estimate(cube)) { return approximate(Opcode::ex2, approximate(Opcode::lg2, cube) * (-2.0 / 3)); }
  const int one = high_word_of(1, cube);
  const Integer third = convert_to(convert_to(high_word(cube), Scalar::u32) / 3U, Scalar::i32);
  Real inverse = with_high_word(cube.like(0), one / 3 + high_word_of(0.967, cube) - third);
  for (int bits = 4; 2 * bits < cube.digits(); bits *= 4) {
    // The series of (1 - miss)^(-1/3).
    const Real miss = fma(-(cube * inverse), inverse * inverse, 1);
    inverse = fma(inverse * miss, fma(miss, fma(miss, 14.0 / 81, 2.0 / 9), 1.0 / 3), inverse);
  }
  return inverse * inverse;
}

}  // namespace

Real sqrt(Real x) { return instruction(Opcode::sqrt, {Modifier::rn}, {x}); }

Real rsqrt(Real x) {
  if (Builder::current().options.contract) { return instruction(Opcode::rsqrt, {Modifier::approx}, {x}); }
  if (!x.is_single()) { return reciprocal(sqrt(x)); }
  // One step of third order, from an exact residual, makes the hardware's estimate correctly rounded.
  const Real estimate = instruction(Opcode::rsqrt, {Modifier::approx}, {x});
  const Pair root = exact_product(x, estimate);
  const Real miss = fma(-root.low, estimate, fma(-root.high, estimate, 1));
  return pick(miss == miss, fma(estimate * miss, fma(miss, 0.375, 0.5), estimate), estimate);
}

Real cbrt(Real x) {
  // Scaling keeps the last step's residual normal.
  const Condition tiny = abs(x) < 0x1p-40;
  const Real cube = abs(x) * pick(tiny, x.like(std::ldexp(1.0, 3 * x.digits())), 1);
  const Real inverse_square = inverse_square_of_root(cube);
  const Real rough = cube * inverse_square;
  const Real root = fma(fma(-(rough * rough), rough, cube), inverse_square * (1.0 / 3), rough);
  const Real unscaled = root * pick(tiny, x.like(std::ldexp(1.0, -x.digits())), 1);
  return pick(is_zero_or_not_finite(x), x, copy_sign(unscaled, x));
}

Real hypot(Real x, Real y) {
  const Condition ordered = abs(x) > abs(y);
  const Real larger = pick(ordered, x, y);
  const Real smaller = pick(ordered, y, x);
  // The power of two near the larger operand, kept where both it and its reciprocal are normal.
  const Integer exponent_bits = high_word(larger) & high_word_of(infinity, x);
  const Integer scale =
      min(max(exponent_bits, 1 << x.exponent_shift()), high_word_of(std::ldexp(1.0, x.max_exponent() - 1), x));
  const Real down = with_high_word(x.like(0), 2 * high_word_of(1, x) - scale);
  const Real a = larger * down;
  const Real b = smaller * down;
  const Real length = moderate_sqrt(fma(a, a, b * b)) * with_high_word(x.like(0), scale);
  return pick(either(abs(x) == infinity, abs(y) == infinity), infinity, length);
}

Real pow(Real x, Real y) {
  if (const std::optional<u64> bits = y.handle().constant_bits(); bits && bits == y.like(2).handle().constant_bits()) {
    return x * x;
  }
  const Pair logarithm = precise_log(abs(x));
  const Pair exponent = product(ordered_sum(logarithm.high, logarithm.low), y);
  const Exponential power = exponential_of(exponent);
  const Real usual =
      scaled_exponential(power.significand().rounded(), power.exponent, exponent.high, std::numbers::log2e);
  const Condition ordinary = both(both(x > 0, x < infinity), abs(y) < infinity);
  return unless(!ordinary, usual, [&] { return special_power(x, y, usual); });
}

}  // namespace ptxx::detail::maths
