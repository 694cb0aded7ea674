// Classes, signs, exponents and neighbours of floats.
#include <cmath>

#include "maths/real.hpp"

namespace ptxx::detail::maths {
namespace {

// Converting a 16-bit float would lose the sign of a NaN, so these read the bits of its own type.
Handle signed_bits(Handle x) { return reinterpret_as(x, integer_of_size(x.layout().size(), true)); }

Handle from_bits(Handle bits, Scalar scalar) {
  return reinterpret_as(convert_to(bits, integer_of_size(size_of(scalar), true)), scalar);
}

Integer clamped_exponent(Handle exponent, int limit) {
  const Handle at_most = min(exponent, limit);
  return convert_to(is_signed(scalar_in(at_most)) ? Handle{max(at_most, -limit)} : at_most, Scalar::i32);
}

}  // namespace

Handle is_nan(Handle x) {
  const Real value = Floats{x}[0];
  return !(value == value);
}

Handle is_infinite(Handle x) { return abs(Floats{x}[0]) == infinity; }

Handle is_finite(Handle x) { return abs(Floats{x}[0]) < infinity; }

Handle is_normal(Handle x) {
  const Floats floats{x};
  const Real size = abs(floats[0]);
  const double lowest = floats.type.scalar == Scalar::f16 ? 0x1p-14 : std::ldexp(1.0, 1 - size.max_exponent());
  return both(!(size < lowest), size < infinity);
}

Handle has_sign_bit(Handle x) { return signed_bits(Floats{x}.values[0]) < 0; }

Handle magnitude(Handle x) {
  const Floats floats{x};
  return floats.result(absolute(floats.values[0]));
}

Handle with_sign_of(Handle x, Handle y) {
  const Floats floats{x, y};
  if (!is_half(floats.type.scalar)) { return floats.result(copy_sign(floats[0], floats[1]).handle()); }
  const Handle bits = (signed_bits(floats.values[0]) & 0x7fff) | (signed_bits(floats.values[1]) & 0x8000);
  return floats.result(from_bits(bits, floats.type.scalar));
}

Handle next_after(Handle from, Handle toward) {
  const Floats floats{from, toward};
  const Scalar scalar = floats.type.scalar;
  const Real start = floats[0];
  const Real goal = floats[1];
  const Condition outward = combine_predicates(Opcode::xor_, start < goal, start < 0);
  const Handle neighbour =
      from_bits(signed_bits(floats.values[0]) + choose(outward, evaluate(1), evaluate(-1)), scalar);
  const Handle smallest = with_sign_of(from_bits(evaluate(1), scalar), floats.values[1]);
  const Handle unmoved = choose(start == start, floats.values[1], floats.values[0]);
  return floats.result(choose(either(start<goal, start> goal), choose(start == 0, smallest, neighbour), unmoved));
}

Handle times_power_of_two(Handle x, Handle exponent) {
  const Floats floats{x};
  if (is_float(scalar_in(exponent))) {
    Builder::current().refuse_soon(
        "the exponent of ldexp and scalbn must be an integer; write convert<i32>(n), or use exp2");
  }
  const Real value = floats[0];
  const Decomposed parts = decompose(abs(value), 1);
  const int limit = 2 * (value.max_exponent() - 1);
  const Integer total = clamped_exponent(parts.exponent + clamped_exponent(exponent, 2 * limit), limit);
  const Real product = copy_sign(scaled(parts.significand, total), value);
  return floats.result(pick(is_zero_or_not_finite(value), value, product).handle());
}

Real normalised_fraction(Real x) {
  return pick(is_zero_or_not_finite(x), x, copy_sign(decompose(abs(x), 0.5).significand, x));
}

Handle fraction_exponent(Handle x) {
  const Real value = Floats{x}[0];
  return choose(is_zero_or_not_finite(value), evaluate(0), decompose(abs(value), 0.5).exponent);
}

Handle exponent_of(Handle x) {
  using Limits = std::numeric_limits<i32>;
  const Real size = abs(Floats{x}[0]);
  const Integer special = choose(size == infinity, evaluate(Limits::max()), evaluate(Limits::min()));
  return choose(is_zero_or_not_finite(size), special, decompose(size, 1).exponent);
}

Real logb(Real x) {
  const Real exponent{convert_to(decompose(abs(x), 1).exponent, x.scalar())};
  return pick(is_zero_or_not_finite(x), pick(x == 0, -infinity, abs(x)), exponent);
}

}  // namespace ptxx::detail::maths
