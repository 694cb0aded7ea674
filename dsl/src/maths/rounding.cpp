// Rounding, remainders and other functions whose results are exact or rounded once.
#include <ptxx/dsl/control/loops.hpp>

#include "maths/real.hpp"

namespace ptxx::detail::maths {
namespace {

Real to_whole_number(Real x, Modifier rounding) {
  const emit::Type type = arithmetic_type(x.scalar());
  return Real{Builder::current().compute(x.scalar(), {Opcode::cvt, {rounding}, {type, type}}, {x.handle()})};
}

// |x| less a whole multiple of |y|, in the scale where |y| is `divisor`. It may be negative, but is less than the
// divisor in magnitude.
struct Division {
  Decomposed divisor;
  Real rest;
  Condition odd_quotient;
  // Where |x| is less than half of |y|, or one of them is special, the other members mean nothing.
  Condition applies;

  [[nodiscard]] Real result(Real x, Real y, Real corrected_rest) const {
    const Real unreduced = pick(both(abs(x) < infinity, abs(y) > 0), x, not_a_number);
    return pick(applies, flip_sign(scaled(corrected_rest, divisor.exponent), high_word(x)), unreduced);
  }
};

// Long division, whose digits are so short that an estimate is off by at most one and each subtraction is exact.
Division long_division(Real x, Real y) {
  const Decomposed dividend = decompose(abs(x), 1);
  const Decomposed divisor = decompose(abs(y), 1);
  const Real inverse = moderate_reciprocal(divisor.significand);
  const Condition ordinary = !either(is_zero_or_not_finite(x), is_zero_or_not_finite(y));
  const Integer distance = choose(ordinary, dividend.exponent - divisor.exponent, evaluate(-2));

  const Handle rest = declare_variable(dividend.significand.handle(), {});
  const Handle bits_left = declare_variable(distance, {});
  const Handle digit = declare_variable(evaluate(0), {});
  const auto next_digit = [&] {
    const Integer bits = min(read_variable(bits_left), x.digits() - 4);
    const Real shifted = Real{read_variable(rest)} * power_of_two(bits, x);
    const Nearest quotient = nearest_to_product(shifted, inverse);
    write_variable(rest, fma(-quotient.real, divisor.significand, shifted).handle(), {});
    write_variable(digit, quotient.integer, {});
    write_variable(bits_left, read_variable(bits_left) - bits, {});
  };
  next_digit();
  for (WhileLoop loop{{}}; loop.tracing() && loop.enter_if(read_variable(bits_left) > 0); loop.advance()) {
    next_digit();
  }
  return {divisor, Real{read_variable(rest)}, (read_variable(digit) & 1) != 0, distance > -2};
}

}  // namespace

Real floor(Real x) { return to_whole_number(x, Modifier::rmi); }

Real ceil(Real x) { return to_whole_number(x, Modifier::rpi); }

Real trunc(Real x) { return to_whole_number(x, Modifier::rzi); }

Real rint(Real x) { return to_whole_number(x, Modifier::rni); }

// Rounding the sum to nearest would carry the number just below 1/2 up to 1.
Real round(Real x) { return trunc(instruction(Opcode::add, {Modifier::rz}, {x, copy_sign(x.like(0.5), x)})); }

Real fractional_part(Real x) { return copy_sign(pick(abs(x) == infinity, 0, x - trunc(x)), x); }

Real fmod(Real x, Real y) {
  const Division division = long_division(x, y);
  return division.result(x, y, pick(division.rest < 0, division.rest + division.divisor.significand, division.rest));
}

Real remainder(Real x, Real y) {
  const Division division = long_division(x, y);
  const Real divisor = division.divisor.significand;
  const Real doubled = 2 * abs(division.rest);
  const Condition beyond_half = either(doubled > divisor, both(doubled == divisor, division.odd_quotient));
  return division.result(x, y, pick(beyond_half, division.rest - copy_sign(divisor, division.rest), division.rest));
}

Real fmin(Real x, Real y) { return instruction(Opcode::min, {}, {x, y}); }

Real fmax(Real x, Real y) { return instruction(Opcode::max, {}, {x, y}); }

Real fdim(Real x, Real y) { return pick(compare_numbers(Operation::less_equal, x.handle(), y.handle()), 0, x - y); }

Handle interpolated(Handle a, Handle b, Handle t) {
  const Floats floats{a, b, t};
  const Real from = floats[0];
  const Real to = floats[1];
  const Real share = floats[2];
  // Ends on one side of zero have a difference that cannot overflow, but its rounding could carry a result past `to`.
  const Condition one_side = either(both(from > 0, to > 0), both(from < 0, to < 0));
  const Real stepped = fma(share, to - from, from);
  const Condition should_exceed = !combine_predicates(Opcode::xor_, share > 1, to > from);
  const Condition overshoots = choose(should_exceed, stepped<to, stepped> to);
  const Real bounded_step = pick(either(share == 1, overshoots), to, stepped);
  return floats.result(pick(one_side, bounded_step, fma(share, to, (1 - share) * from)).handle());
}

}  // namespace ptxx::detail::maths
