#include "maths/real.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ptxx::detail::maths {
namespace {

Real precision_among(std::initializer_list<Term> terms) {
  for (const Term& term : terms) {
    if (term.real) { return *term.real; }
  }
  return Real{evaluate(0.0)};
}

Handle in_precision(const Term& term, Real model) {
  return (term.real ? *term.real : model.like(term.number)).handle();
}

Condition compare(Operation operation, const Term& a, const Term& b) {
  const Real model = precision_among({a, b});
  return compare_numbers(operation, in_precision(a, model), in_precision(b, model));
}

}  // namespace

Real instruction(Opcode opcode, emit::Modifiers modifiers, std::initializer_list<Term> operands) {
  const Real model = precision_among(operands);
  std::array<Handle, 3> sources;
  std::ranges::transform(operands, sources.begin(), [&](const Term& term) { return in_precision(term, model); });
  const Mnemonic mnemonic{opcode, modifiers, {arithmetic_type(model.scalar())}};
  Builder& builder = Builder::current();
  switch (operands.size()) {
    case 1: return Real{builder.compute(model.scalar(), mnemonic, {sources[0]})};
    case 2: return Real{builder.compute(model.scalar(), mnemonic, {sources[0], sources[1]})};
    default: return Real{builder.compute(model.scalar(), mnemonic, {sources[0], sources[1], sources[2]})};
  }
}

Real operator+(const Term& a, const Term& b) { return instruction(Opcode::add, {Modifier::rn}, {a, b}); }
Real operator-(const Term& a, const Term& b) { return instruction(Opcode::sub, {Modifier::rn}, {a, b}); }
Real operator*(const Term& a, const Term& b) { return instruction(Opcode::mul, {Modifier::rn}, {a, b}); }
Real operator/(const Term& a, const Term& b) { return instruction(Opcode::div, {Modifier::rn}, {a, b}); }
Real operator-(Real x) { return instruction(Opcode::neg, {}, {x}); }
Real fma(const Term& a, const Term& b, const Term& c) { return instruction(Opcode::fma, {Modifier::rn}, {a, b, c}); }
Real abs(Real x) { return instruction(Opcode::abs, {}, {x}); }
Real reciprocal(Real x) { return instruction(Opcode::rcp, {Modifier::rn}, {x}); }

// Without `.ftz`, each would be wrapped in three more instructions that scale subnormal numbers.
Real approximate(Opcode opcode, Real x) { return instruction(opcode, {Modifier::approx, Modifier::ftz}, {x}); }

bool may_estimate(Real x) { return x.is_single() && Builder::current().options.contract; }

// One Newton step makes the hardware's estimate correctly rounded, for every significand.
Real moderate_reciprocal(Real x) {
  if (!x.is_single()) { return reciprocal(x); }
  const Real estimate = approximate(Opcode::rcp, x);
  return fma(estimate, fma(-x, estimate, 1), estimate);
}

Real moderate_sqrt(Real x) {
  if (!x.is_single()) { return sqrt(x); }
  const Real inverse = approximate(Opcode::rsqrt, x + 0x1p-100);
  const Real estimate = x * inverse;
  return fma(fma(-estimate, estimate, x), 0.5 * inverse, estimate);
}

Real pick(Condition condition, const Term& if_true, const Term& if_false) {
  const Real model = precision_among({if_true, if_false});
  return Real{choose(condition, in_precision(if_true, model), in_precision(if_false, model))};
}

Real polynomial(Real x, const Table& coefficients) {
  const std::span<const double> terms = x.numbers(coefficients);
  Real sum = x.like(terms.back());
  for (auto term = terms.rbegin() + 1; term != terms.rend(); ++term) { sum = fma(sum, x, *term); }
  return sum;
}

Real odd_function(Real x, const Table& series) {
  const Real square = x * x;
  return fma(x * square, polynomial(square, series), x);
}

Condition operator==(const Term& a, const Term& b) { return compare(Operation::equal, a, b); }
Condition operator<(const Term& a, const Term& b) { return compare(Operation::less, a, b); }
Condition operator>(const Term& a, const Term& b) { return compare(Operation::greater, a, b); }
Condition both(Condition a, Condition b) { return combine_predicates(Opcode::and_, a, b); }
Condition either(Condition a, Condition b) { return combine_predicates(Opcode::or_, a, b); }
Condition is_zero_or_not_finite(Real x) { return !both(abs(x) > 0, abs(x) < infinity); }

Integer high_word(Real x) { return convert_to(to_words(x.handle(), sizeof(u32)).back(), Scalar::i32); }

Real with_high_word(Real x, Integer word) {
  std::vector<Handle> words = to_words(x.handle(), sizeof(u32));
  words.back() = convert_to(word, Scalar::u32);
  return Real{from_words(x.scalar(), words, sizeof(u32))};
}

int high_word_of(double number, Real x) {
  return x.is_single() ? std::bit_cast<i32>(static_cast<f32>(number))
                       : static_cast<i32>(std::bit_cast<i64>(number) >> 32);
}

Real copy_sign(Real x, Real sign) { return instruction(Opcode::copysign, {}, {sign, x}); }

Real flip_sign(Real x, Integer word) {
  return with_high_word(x, high_word(x) ^ (word & std::numeric_limits<i32>::min()));
}

Real power_of_two(Integer exponent, Real x) { return add_to_exponent(x.like(1), exponent); }

Real add_to_exponent(Real x, Integer exponent) {
  return with_high_word(x, high_word(x) + (exponent << x.exponent_shift()));
}

Real scaled(Real x, Integer exponent) {
  const Integer half = exponent >> 1;
  return x * power_of_two(half, x) * power_of_two(exponent - half, x);
}

// A float's bits are nearly linear in its logarithm. The offset centres the error.
Real rough_reciprocal(Real x) {
  return with_high_word(x.like(0), high_word_of(1, x) + high_word_of(0.95, x) - high_word(x));
}

// Adding a number whose last bit is worth 1 rounds the product, and leaves it in the sum's low bits.
Nearest nearest_to_product(Real x, const Term& factor) {
  const double offset = std::ldexp(1.5, x.digits() - 1);
  const Real sum = fma(x, factor, offset);
  const Integer low_word = convert_to(to_words(sum.handle(), sizeof(u32)).front(), Scalar::i32);
  return {sum - offset, x.is_single() ? low_word - high_word_of(offset, x) : low_word};
}

Decomposed decompose_normal(Real x, double lowest) {
  const Integer word = high_word(x);
  const Integer exponent = (word - high_word_of(lowest, x)) >> x.exponent_shift();
  return {with_high_word(x, word - (exponent << x.exponent_shift())), exponent};
}

Decomposed decompose(Real x, double lowest) {
  const Condition subnormal = x < std::ldexp(1.0, 1 - x.max_exponent());
  const Decomposed normal = decompose_normal(pick(subnormal, x * std::ldexp(1.0, x.digits()), x), lowest);
  return {normal.significand, choose(subnormal, normal.exponent - x.digits(), normal.exponent)};
}

}  // namespace ptxx::detail::maths
