#include "dsl/differential/expressions.hpp"

#include <cmath>

namespace ptxx::differential {
namespace {

using ExpressionKind = Expression::Kind;

bool is_unsigned_word(Scalar type) { return type == Scalar::u32 || type == Scalar::u64; }

// `x` as something that may be combined with `other`.
Expression beside(Expression x, const Expression& other, bool sign_matters) {
  const bool mixes_halves = is_half(x.type) && is_half(other.type);
  const bool host_double = x.kind == ExpressionKind::literal && x.type == Scalar::f64;
  const bool may_be_negative =
      is_signed(x.type) && (x.kind != ExpressionKind::literal || value_of({x.type, x.bits}) < 0);
  if (mixes_halves || (host_double && is_float(other.type))) { return conversion(std::move(x), other.type); }
  const Scalar common = arithmetic_type(x.type, other.type);
  return sign_matters && may_be_negative && is_unsigned_word(common) ? conversion(std::move(x), common) : x;
}

void reconcile(Expression& a, Expression& b, bool sign_matters) {
  a = beside(a, b, sign_matters);
  b = beside(b, a, sign_matters);
}

}  // namespace

Expression literal(Number number) { return {ExpressionKind::literal, number.type, number.bits}; }

Expression literal(i32 number) { return literal(from_double(Scalar::i32, number)); }

Expression reference_to(Name name) { return {ExpressionKind::name, name.type, name.number}; }

Expression conversion(Expression operand, Scalar to) {
  return {.kind = ExpressionKind::conversion, .type = to, .operands = {std::move(operand)}};
}

Expression operation(Op op, std::vector<Expression> operands) {
  if (op <= Op::mul_hi) {
    reconcile(operands[0], operands[1], is_between(op, Op::divide, Op::remainder) || op == Op::mul_hi);
  }
  std::vector<Number> zeros;
  zeros.reserve(operands.size());
  for (const Expression& operand : operands) { zeros.push_back({operand.type}); }
  return {ExpressionKind::operation, applied(op, zeros).type, 0, op, std::move(operands)};
}

// A program leans toward one type, so that values meet others of their own.
Scalar Expressions::any_type() { return chance(40) ? favourite_ : static_cast<Scalar>(random.below(scalar_count)); }

Scalar Expressions::integer_type() {
  const Scalar type = any_type();
  return is_integer(type) ? type : integer_type();
}

Number Expressions::number(Scalar type) {
  const u64 nearby = random.below(5) - 2;
  if (chance(25)) { return from_bits(type, random.bits() >> (chance(50) ? 0 : random.below(64))); }
  if (!is_float(type)) {
    const u64 top = u64{1} << (8 * size_of(type) - 1);
    const std::array values{nearby, random.below(70), top + nearby, (u64{1} << random.below(64)) + nearby};
    return from_bits(type, values.at(random.below(values.size())));
  }
  const std::array values{0.0,
                          HUGE_VAL,
                          std::nan(""),
                          std::ldexp(1.0, static_cast<int>(random.below(66))),
                          static_cast<f64>(random.below(40)) / 4,
                          random.between(0.0, 300.0),
                          random.fraction()};
  const f64 value = values.at(random.below(values.size()));
  const Number exact = from_double(type, chance(30) ? -value : value);
  return chance(30) ? from_bits(type, exact.bits + nearby) : exact;
}

Expression Expressions::leaf() {
  if (names.empty() || chance(25)) { return literal(number(chance(50) ? Scalar::i32 : any_type())); }
  // Recent names make long chains.
  const Name name = chance(40) ? names.back() : names[random.below(names.size())];
  return name.assignable && name.type != Scalar::boolean && chance(5)
             ? Expression{ExpressionKind::increment, name.type, name.number}
             : reference_to(name);
}

Expression Expressions::any_operation(u32 depth) {
  const u64 roll = random.below(100);
  const Op op = roll < 35   ? op_between(Op::add, Op::divide)
                : roll < 70 ? op_between(Op::remainder, Op::shift_right)
                            : op_between(Op::add, Op::fma);
  if (op == Op::fma) {
    const Scalar type = any_type();
    return operation(op, {conversion(any(depth), type), conversion(any(depth), type), conversion(any(depth), type)});
  }
  if (op < Op::remainder) { return operation(op, {any(depth), any(depth)}); }
  if (is_between(op, Op::negate, Op::logical_not)) { return operation(op, {any(depth)}); }
  Expression first = integer(depth);
  if (op >= Op::rotl && first.type == Scalar::boolean) { first = conversion(first, integer_type()); }
  if (op > Op::rotr) { return operation(op, {first}); }
  const bool small_count = op >= Op::shift_left && chance(50);
  return operation(op, {first, small_count ? literal(random.between(0, 65)) : integer(depth)});
}

Expression Expressions::in_pairs(u32 depth) {
  const Op op =
      chance(70) ? op_between(Op::add, Op::fmaximum) : std::array{Op::fma, Op::negate, Op::abs}.at(random.below(3));
  Expression paired{ExpressionKind::in_pairs, chance(50) ? Scalar::f16 : Scalar::bf16, random.below(2), op};
  const std::size_t count = op == Op::fma ? 3 : op < Op::negate ? 2 : 1;
  while (paired.operands.size() < count) { paired.operands.push_back(conversion(any(depth), paired.type)); }
  return paired;
}

Expression Expressions::reinterpreted(u32 depth) {
  Expression operand = any(depth);
  Scalar type = Scalar::boolean;
  while (type == Scalar::boolean || size_of(type) != size_of(operand.type)) { type = any_type(); }
  return {.kind = ExpressionKind::bit_cast, .type = type, .operands = {std::move(operand)}};
}

Expression Expressions::choice(u32 depth) {
  std::vector operands{condition(depth), any(depth), any(depth)};
  reconcile(operands[1], operands[2], false);
  return {ExpressionKind::select,
          choice_type(operands[1].type, operands[2].type),
          random.below(4),
          {},
          std::move(operands)};
}

Expression Expressions::element(u32 depth) {
  return {.kind = ExpressionKind::element, .type = any_type(), .operands = {index(depth)}};
}

Expression Expressions::any(u32 depth) {
  const u64 roll = random.below(100);
  if (depth == 0 || roll < 15) { return leaf(); }
  if (roll < 60) { return any_operation(depth - 1); }
  if (roll < 74) {
    const Scalar type = any_type();
    return conversion(any(depth - 1), type);
  }
  if (roll < 78) { return reinterpreted(depth - 1); }
  if (roll < 85) { return choice(depth - 1); }
  if (roll < 90) { return condition(depth - 1); }
  return roll < 98 ? element(depth - 1) : in_pairs(depth - 1);
}

Expression Expressions::integer(u32 depth) {
  Expression found = any(depth);
  return is_float(found.type) ? conversion(std::move(found), integer_type()) : found;
}

Expression Expressions::condition(u32 depth) {
  const u64 roll = random.below(100);
  if (depth != 0 && roll < 30) {
    return {.kind = chance(50) ? ExpressionKind::logical_and : ExpressionKind::logical_or,
            .type = Scalar::boolean,
            .operands = {condition(depth - 1), condition(depth - 1)}};
  }
  if (roll < 45) { return operation(Op::bit_and, {integer(depth), literal(1)}); }
  if (roll < 55) { return any(depth); }
  const Op op = op_between(Op::equal, Op::greater_equal);
  return operation(op, {any(depth), any(depth)});
}

// A detour through a number that may wrap tests the constants that are folded into addresses.
Expression Expressions::index(u32 depth) {
  if (chance(20)) { return literal(random.between(-4, 3)); }
  const Expression low_bits = operation(Op::bit_and, {integer(depth), literal(3)});
  const Scalar type = integer_type();
  const Expression detour = literal(number(type));
  const Expression away = conversion(operation(Op::subtract, {conversion(low_bits, type), detour}), type);
  const Expression back = chance(50) ? conversion(operation(Op::add, {away, detour}), type) : low_bits;
  return is_unsigned_word(back.type) ? back : operation(Op::subtract, {back, literal(random.between(0, 4))});
}

}  // namespace ptxx::differential
