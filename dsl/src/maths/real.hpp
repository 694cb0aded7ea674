// The arithmetic in which each maths function is written once, for both `f32` and `f64`.
#pragma once

#include <ptxx/dsl/control/branch.hpp>
#include <ptxx/dsl/maths/bodies.hpp>

#include <limits>

#include "values/lowering.hpp"

namespace ptxx::detail::maths {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

// Numbers for each precision.
struct Table {
  std::initializer_list<double> single_precision;
  std::initializer_list<double> double_precision;
};

// Its operations round as they are written, whatever the kernel's `contract` option says.
class Real {
 public:
  explicit Real(Handle value) : value_(value) {}

  [[nodiscard]] Handle handle() const { return value_; }
  [[nodiscard]] Scalar scalar() const { return value_.layout().scalar(); }
  [[nodiscard]] bool is_single() const { return scalar() == Scalar::f32; }
  [[nodiscard]] int digits() const { return is_single() ? 24 : 53; }
  [[nodiscard]] int max_exponent() const { return is_single() ? 127 : 1023; }
  // The exponent's lowest bit in the high word.
  [[nodiscard]] int exponent_shift() const { return is_single() ? 23 : 20; }
  [[nodiscard]] std::span<const double> numbers(const Table& table) const {
    return is_single() ? table.single_precision : table.double_precision;
  }
  // A constant in this precision.
  [[nodiscard]] Real like(double number) const { return Real{convert_to(evaluate(number), scalar())}; }

 private:
  Handle value_;
};

// A `Real`, or a host number that takes the precision of the other operands.
struct Term {
  Term(Real value) : real(value) {}      // NOLINT(google-explicit-constructor)
  Term(double value) : number(value) {}  // NOLINT(google-explicit-constructor)

  std::optional<Real> real;
  double number = 0;
};

// An `i32` and a `bool`.
using Integer = Handle;
using Condition = Handle;

Real instruction(Opcode opcode, emit::Modifiers modifiers, std::initializer_list<Term> operands);
Real operator+(const Term& a, const Term& b);
Real operator-(const Term& a, const Term& b);
Real operator*(const Term& a, const Term& b);
Real operator/(const Term& a, const Term& b);
Real operator-(Real x);
Real fma(const Term& a, const Term& b, const Term& c);
Real abs(Real x);
Real reciprocal(Real x);
// The same results as `reciprocal` and `sqrt` for magnitudes from 2^-60 to 2^60, and for the root of zero, but without
// their branches for the rest of the range. Infinities and the reciprocal of zero may give NaN.
Real moderate_reciprocal(Real x);
Real moderate_sqrt(Real x);
Real approximate(Opcode opcode, Real x);
// Whether the result may depend on the last bits of an `approximate`, which are not the same on the simulator.
bool may_estimate(Real x);
Real pick(Condition condition, const Term& if_true, const Term& if_false);
Real polynomial(Real x, const Table& coefficients);
// x + x^3 P(x^2).
Real odd_function(Real x, const Table& series);

Condition operator==(const Term& a, const Term& b);
Condition operator<(const Term& a, const Term& b);
Condition operator>(const Term& a, const Term& b);
Condition both(Condition a, Condition b);
Condition either(Condition a, Condition b);
Condition is_zero_or_not_finite(Real x);

// The word that holds the sign and the exponent.
Integer high_word(Real x);
Real with_high_word(Real x, Integer word);
// The high word of a host number in the precision of `x`.
int high_word_of(double number, Real x);
Real copy_sign(Real x, Real sign);
// `x`, negated if the top bit of the word is set.
Real flip_sign(Real x, Integer word);

// 2^exponent in the precision of `x`, for the exponent of a normal number.
Real power_of_two(Integer exponent, Real x);
// `x * 2^exponent`, where both it and `x` are normal.
Real add_to_exponent(Real x, Integer exponent);
// The same for `x` near 1, rounded once, with exponents up to twice as large.
Real scaled(Real x, Integer exponent);
// Within 6%.
Real rough_reciprocal(Real x);

// The whole number nearest to a product below 2^(digits - 2), and its low 32 bits.
struct Nearest {
  Real real;
  Integer integer;
};
Nearest nearest_to_product(Real x, const Term& factor);

// A positive number as `significand * 2^exponent`, where the significand is from `lowest` up to twice that.
struct Decomposed {
  Real significand;
  Integer exponent;
};
Decomposed decompose_normal(Real x, double lowest);
Decomposed decompose(Real x, double lowest);

// The operands in the float type that they share, and what the rules remember about a result of that type.
struct Floats {
  std::vector<Handle> values;
  OperandType type;

  explicit Floats(std::initializer_list<Handle> operands);
  // An operand as an `f32` or `f64`.
  Real operator[](std::size_t index) const;
  [[nodiscard]] Handle result(Handle value) const;
};

// `if_` without a line of its own, so that the code stays attributed to the user's.
template <class Body>
void only_if(Condition condition, const Body& body) {
  for (Branch branch{{}, condition}; branch.tracing(); branch.advance()) {
    if (branch.in_first_branch()) { body(); }
  }
}

// `usual`, unless the condition holds. Other threads branch round the code of the rare result.
template <class Rare>
Real unless(Condition condition, Real usual, const Rare& rare) {
  const Handle result = declare_variable(usual.handle(), {});
  only_if(condition, [&] { write_variable(result, rare().handle(), {}); });
  return Real{read_variable(result)};
}

// One of two common results. Only in `f64` does skipping one save more than the branch costs.
template <class First, class Second>
Real one_of(Real x, Condition condition, const First& if_true, const Second& if_false) {
  if (x.is_single()) {
    const Real first = if_true();
    return pick(condition, first, if_false());
  }
  const Handle result = declare_variable(x.handle(), {});
  for (Branch branch{{}, condition}; branch.tracing(); branch.advance()) {
    write_variable(result, (branch.in_first_branch() ? if_true() : if_false()).handle(), {});
  }
  return Real{read_variable(result)};
}

}  // namespace ptxx::detail::maths
