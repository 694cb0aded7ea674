// Sines, cosines and tangents of any angle, and their inverses.
#include <ptxx/dsl/memory/storage.hpp>

#include <cmath>
#include <numbers>

#include "maths/pair.hpp"
#include "maths/tables.hpp"

namespace ptxx::detail::maths {
namespace {

// An angle as `rest + quadrant * pi/2`, with the rest within about pi/4. Only the quadrant's low two bits count.
struct ReducedAngle {
  Real rest;
  Integer quadrant;
};

// Three words of the bits of 2/pi, from this position on.
std::array<Handle, 3> window_of_two_over_pi(Scalar word, Integer position) {
  const AnyPointer table = word == Scalar::u32 ? global_table(word, two_over_pi_32.data(), two_over_pi_32.size(), {})
                                               : global_table(word, two_over_pi_64.data(), two_over_pi_64.size(), {});
  const u32 width = 8 * size_of(word);
  const Handle first = convert_to(position, Scalar::u32) / width;
  const Handle shift = convert_to(position, Scalar::u32) % width;
  const auto word_at = [&](u32 index) {
    return load_from(advance(table.address(), first + index), word, width / 8, {});
  };
  std::array<Handle, 3> window;
  Handle current = word_at(0);
  for (u32 index = 0; Handle & part : window) {
    const Handle next = word_at(++index);
    part = (current << shift) | (next >> (width - shift));
    current = next;
  }
  return window;
}

// `(high + low / 2^width) / 2^width` quarter turns, in radians. No float is so near a multiple of pi/2 that `high`,
// which is signed, could be 0 or -1.
Real radians_of(Handle high, Handle low, Real like) {
  const double unit = std::ldexp(1.0, -8 * static_cast<int>(high.layout().size()));
  const Real leading{convert_to(high, like.scalar())};
  const Real dropped{convert_to(high - convert_to(leading.handle(), high.layout()), like.scalar())};
  const Pair turns = ordered_sum(leading, fma(Real{convert_to(low, like.scalar())}, unit, dropped));
  const std::span<const double> quarter = like.numbers(half_pi);
  return product(turns, Pair{like.like(quarter[0] * unit), like.like(quarter[1] * unit)}).rounded();
}

// Payne and Hanek's reduction. The significand is an integer, so the bits of 2/pi above the window add whole turns.
ReducedAngle reduce_large_angle(Real x) {
  const Scalar word = x.is_single() ? Scalar::u32 : Scalar::u64;
  const int width = 8 * static_cast<int>(size_of(word));
  const Handle hidden_bit = convert_to(evaluate(u64{1} << (x.digits() - 1)), word);
  const Handle significand = (reinterpret_as(x.handle(), word) & (hidden_bit - 1U)) | hidden_bit;
  const Integer biased_exponent = (high_word(x) >> x.exponent_shift()) & (2 * x.max_exponent() + 1);
  const std::array window = window_of_two_over_pi(word, biased_exponent + (width - 1 - x.max_exponent() - x.digits()));

  const Handle middle = significand * window[1];
  const Handle low = middle + mul_hi(significand, window[2]);
  const Handle high = significand * window[0] + mul_hi(significand, window[1]) + convert_to(low < middle, word);
  // The top two bits count quadrants. Reading the others as signed rounds to the nearest one.
  const Handle fraction = convert_to((high << 2) | (low >> (width - 2)), integer_of_size(size_of(word), true));
  const Integer quadrant = (convert_to(high >> (width - 3), Scalar::i32) + 1) >> 1;
  return {pick(x < infinity, radians_of(fraction, low << 2, x), not_a_number), quadrant};
}

ReducedAngle reduce_angle(Real x) {
  const Real magnitude = abs(x);
  const Nearest quadrants = nearest_to_product(magnitude, 2 / std::numbers::pi);
  Real near_rest = magnitude;
  for (const double part : x.numbers(half_pi)) { near_rest = fma(quadrants.real, -part, near_rest); }

  const Handle rest = declare_variable(near_rest.handle(), {});
  const Handle quadrant = declare_variable(quadrants.integer, {});
  only_if(magnitude > (x.is_single() ? 0x1p16 : 0x1p30), [&] {
    const ReducedAngle large = reduce_large_angle(magnitude);
    write_variable(rest, large.rest.handle(), {});
    write_variable(quadrant, large.quadrant, {});
  });
  return {Real{read_variable(rest)}, read_variable(quadrant)};
}

struct Rotation {
  Real sine;
  Real cosine;
};

Rotation rotation_by(Real x) {
  const auto [rest, quadrant] = reduce_angle(x);
  const Real square = rest * rest;
  const Real sine = odd_function(rest, sin_series);
  const Real cosine = fma(square, polynomial(square, cos_series), 1);
  const Condition odd = (quadrant & 1) != 0;
  return {flip_sign(pick(odd, cosine, sine), (quadrant << 30) ^ high_word(x)),
          flip_sign(pick(odd, sine, cosine), (quadrant + 1) << 30)};
}

// Whether to recover the rounding of the leading sum, where other errors leave no room for it.
enum class Compensated : u8 { no, yes };

// quarters * pi/2 + x + x^3 P(x^2), where `square` is x^2 or what the series takes in its place.
Real turned(Real quarters, Real x, Real square, const Table& series, Compensated compensated = Compensated::no) {
  const std::span<const double> quarter = x.numbers(half_pi);
  const Real head = fma(quarters, quarter[0], x);
  const Real low = compensated == Compensated::yes ? fma(quarters, quarter[1], fma(quarters, quarter[0], -head) + x)
                                                   : quarters * quarter[1];
  return head + fma(x * square, polynomial(square, series), low);
}

// The series converges slowly above 1/2, where asin(x) = pi/2 - 2 asin(sqrt((1 - x) / 2)).
struct InverseSine {
  Real x;
  Condition large = abs(x) > 0.5;
  Real square = pick(large, fma(abs(x), -0.5, 0.5), x* x);
  Real doubled_root = 2 * moderate_sqrt(pick(large, square, 1));
};

}  // namespace

std::pair<Handle, Handle> sine_and_cosine(Handle x) {
  const Builder::Harmless harmless;
  const Floats floats{x};
  const Rotation rotation = rotation_by(floats[0]);
  return {floats.result(rotation.sine.handle()), floats.result(rotation.cosine.handle())};
}

Real sin(Real x) { return rotation_by(x).sine; }

Real cos(Real x) { return rotation_by(x).cosine; }

Real tan(Real x) {
  const ReducedAngle angle = reduce_angle(x);
  const Real tangent = odd_function(angle.rest, tan_series);
  return flip_sign(pick((angle.quadrant & 1) != 0, moderate_reciprocal(-tangent), tangent), high_word(x));
}

Real asin(Real x) {
  const InverseSine parts{x};
  const Real argument = pick(parts.large, -parts.doubled_root, abs(x));
  return copy_sign(turned(pick(parts.large, x.like(1), 0), argument, parts.square, asin_series, Compensated::yes), x);
}

Real acos(Real x) {
  const InverseSine parts{x};
  const Real quarters = pick(parts.large, pick(x < 0, x.like(2), 0), 1);
  return turned(quarters, pick(parts.large, copy_sign(parts.doubled_root, x), -x), parts.square, asin_series);
}

Real atan(Real x) {
  const Condition steep = abs(x) > 1;
  const Real slope = pick(steep, moderate_reciprocal(-fmin(abs(x), x.like(0x1p60))), abs(x));
  return copy_sign(turned(pick(steep, x.like(1), 0), slope, slope * slope, atan_series), x);
}

Real atan2(Real y, Real x) {
  const Condition steep = abs(y) > abs(x);
  const Condition leftward = high_word(x) < 0;
  const Real ratio = abs(pick(steep, x, y)) / abs(pick(steep, y, x));
  // Two zeros or two infinities have no ratio.
  const Real slope = pick(abs(x) == abs(y), pick(x == 0, x.like(0), 1), ratio);
  const Real quarters = pick(steep, 1, pick(leftward, x.like(2), 0));
  const Condition backward = combine_predicates(Opcode::xor_, steep, leftward);
  return copy_sign(turned(quarters, pick(backward, -slope, slope), slope * slope, atan_series, Compensated::yes), y);
}

}  // namespace ptxx::detail::maths
