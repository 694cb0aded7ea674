// Random expressions that the type rules allow.
#pragma once

#include "dsl/differential/program.hpp"
#include "support/inputs.hpp"

namespace ptxx::differential {

/// A value or a variable that is in scope.
struct Name {
  u32 number;
  Scalar type;
  bool assignable;
};

Expression literal(Number number);
Expression literal(i32 number);
Expression reference_to(Name name);
Expression conversion(Expression operand, Scalar to);
/// Adds the conversions without which the rules would refuse it.
Expression operation(Op op, std::vector<Expression> operands);

class Expressions {
 public:
  explicit Expressions(u64 seed) : random(seed), favourite_(static_cast<Scalar>(random.below(scalar_count))) {}

  bool chance(u64 percent) { return random.below(100) < percent; }
  Op op_between(Op first, Op last) {
    return static_cast<Op>(random.between(static_cast<u8>(first), static_cast<u8>(last)));
  }
  Scalar any_type();
  Scalar integer_type();
  /// Often one at which something changes.
  Number number(Scalar type);

  Expression any(u32 depth);
  Expression integer(u32 depth);
  Expression condition(u32 depth);
  Expression index(u32 depth);

  Random random;
  std::vector<Name> names;

 private:
  Expression leaf();
  Expression any_operation(u32 depth);
  Expression in_pairs(u32 depth);
  Expression reinterpreted(u32 depth);
  Expression choice(u32 depth);
  Expression element(u32 depth);

  Scalar favourite_;
};

}  // namespace ptxx::differential
