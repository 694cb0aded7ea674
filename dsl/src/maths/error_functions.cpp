// The error function and its complement.
#include "maths/exponentials.hpp"
#include "maths/tables.hpp"

namespace ptxx::detail::maths {
namespace {

// erfc(x) from 1/2 up. It falls so steeply that x^2 must be exact.
Real erfc_of_large(Real magnitude) {
  const double underflows = magnitude.is_single() ? 10.5 : 27.5;
  const Real x = fmin(magnitude, magnitude.like(underflows));
  const Exponential gaussian = exponential_of(exact_product(x, -x));
  const Pair significand = gaussian.significand();
  const Pair factor = ordered_sum(0.625, polynomial((x - 3) * moderate_reciprocal(x + 3), erfc_series));
  const Pair numerator = product(ordered_sum(significand.high, significand.low), factor);

  const Pair denominator = ordered_sum(x, 0.5625);
  const Real inverse = moderate_reciprocal(denominator.high);
  const Real rough = numerator.high * inverse;
  return scaled(fma(residual(numerator.high, denominator, rough) + numerator.low, inverse, rough), gaussian.exponent);
}

}  // namespace

Real erf(Real x) {
  const auto near_zero = [&] { return fma(x, polynomial(x * x, erf_series), x); };
  const auto near_one = [&] {
    const double rounds_to_one = x.is_single() ? 4 : 6;
    const Real beyond_one = fmin(abs(x), x.like(rounds_to_one)) - 1;
    return copy_sign(1 - moderate_exp(polynomial(beyond_one, erf_tail_series)), x);
  };
  return one_of(x, abs(x) > 1, near_one, near_zero);
}

Real erfc(Real x) {
  const Pair complement = ordered_sum(1, -x);
  const Real near_zero = complement.high + fma(-x, polynomial(x * x, erf_series), complement.low);
  return unless(abs(x) > 0.5, near_zero, [&] {
    const Real tail = erfc_of_large(abs(x));
    return pick(x < 0, 2 - tail, tail);
  });
}

}  // namespace ptxx::detail::maths
