// Operators: applies the type rules, converts the operands, and hands them on by kind.
#include <fmt/core.h>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {
namespace {

OperandType operand_type_of(Builder& builder, Handle value) {
  if (value.layout().is_scalar()) { return builder.leaf(value).type; }
  const std::optional<Scalar> half = value.layout().paired();
  return half ? OperandType{.category = Category::pair, .scalar = *half} : OperandType{.category = Category::aggregate};
}

bool is_negative_host_value(Builder& builder, Handle value) {
  const Leaf leaf = builder.leaf(value);
  return leaf.type.host && is_signed(leaf.type.scalar) && static_cast<i64>(leaf.bits) < 0;
}

[[gnu::noinline]] void refuse_operands(Builder& builder, Handle a, Handle b, Refusal refusal) {
  builder.refuse_soon(fmt::format("{} with {}: {}", a.layout().name(), b.layout().name(), explain(refusal)));
}

// Nothing if the rules refuse.
[[gnu::flatten]] std::optional<Typing> checked_typing(Builder& builder, Operation operation, Handle a, Handle b) {
  Typing typing = operation_rule(operation, operand_type_of(builder, a), operand_type_of(builder, b));
  if (typing.refusal == Refusal::none && depends_on_sign(operation) && plain_type(typing.common).non_negative &&
      (is_negative_host_value(builder, a) || is_negative_host_value(builder, b))) {
    typing.refusal = Refusal::mixed_signs;
  }
  if (typing.refusal == Refusal::none) { return typing; }
  refuse_operands(builder, a, b, typing.refusal);
  return std::nullopt;
}

// The result may be one of the operands, so what the rules remember goes on a leaf of its own.
Handle with_type(Builder& builder, Handle value, OperandType type) {
  Leaf leaf = builder.leaf(value);
  if (!leaf.type.host && leaf.type.origin == type.origin && leaf.type.non_negative == type.non_negative) {
    return value;
  }
  leaf.type = type;
  return builder.add_leaf(leaf);
}

// As `convert_to`, for where it does not matter what the rules remember.
Handle as_type(Handle value, Scalar scalar) { return value.layout() == scalar ? value : convert_to(value, scalar); }

// Whether the result might be a constant, which the traced code could ask about.
bool may_fold(Builder& builder, Handle a, Handle b) {
  const std::optional<u64> left = builder.constant_bits(a);
  const std::optional<u64> right = builder.constant_bits(b);
  return (left && right) || left == 0 || right == 0;
}

// PTX clamps a 32-bit count at the width.
Handle shift_count(Handle count) {
  if (count.layout().size() < sizeof(u64)) { return convert_to(count, Scalar::u32); }
  return convert_to(integer_operation(Operation::min, convert_to(count, Scalar::u64), evaluate(u64{64})), Scalar::u32);
}

Handle choose_scalar(Builder& builder, Handle condition, Handle if_true, Handle if_false) {
  const Leaf tested = builder.leaf(condition);
  if (tested.shape == Shape::constant) { return tested.bits != 0 ? if_true : if_false; }
  if (tested.shape == Shape::negation) {
    return choose_scalar(builder, builder.scalar_at(tested.first), if_false, if_true);
  }
  const Scalar scalar = scalar_in(if_true);
  if (scalar != Scalar::boolean) {
    const u64 bound = std::max(builder.leaf(if_true).bound, builder.leaf(if_false).bound);
    return bounded(builder.compute(scalar, {Opcode::selp, {}, {register_type(scalar)}}, {if_true, if_false, condition}),
                   bound);
  }
  if (if_true.constant_bits() == 1) { return combine_predicates(Opcode::or_, condition, if_false); }
  if (if_false.constant_bits() == 1) { return combine_predicates(Opcode::or_, logical_not(condition), if_true); }
  const Handle first = combine_predicates(Opcode::and_, condition, if_true);
  return combine_predicates(Opcode::or_, first, combine_predicates(Opcode::and_, logical_not(condition), if_false));
}

}  // namespace

std::pair<Handle, Handle> in_common_type(Operation operation, Handle a, Handle b) {
  const std::optional<Typing> typing = checked_typing(Builder::current(), operation, a, b);
  if (!typing) { return {zeroed(Scalar::i32), zeroed(Scalar::i32)}; }
  return {convert_to(a, typing->common), convert_to(b, typing->common)};
}

Handle operate(Operation operation, Handle a, Handle b) {
  Builder& builder = Builder::current();
  const std::optional<Typing> typing = checked_typing(builder, operation, a, b);
  if (!typing) { return zeroed(is_comparison(operation) ? Scalar::boolean : Scalar::i32); }
  if (typing->result.category == Category::pair) { return pair_operation(operation, a, b); }
  if (builder.is_only_hashed() && !may_fold(builder, a, b)) {
    return builder.summary(static_cast<u8>(operation), typing->result, a, b);
  }
  const Scalar common = promoted(typing->common);
  const Handle left = as_type(a, common);
  const Handle right = is_shift(operation) ? shift_count(b) : as_type(b, common);
  if (is_comparison(operation)) { return compare_numbers(operation, left, right); }
  const Handle result =
      is_float(common) ? float_operation(operation, left, right) : integer_operation(operation, left, right);
  const bool stays_narrow = common != typing->common && typing->common != Scalar::boolean;
  return with_type(builder, stays_narrow ? retyped(result, typing->common) : as_type(result, typing->common),
                   typing->result);
}

Handle updated(Operation operation, Handle target, Handle value, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const OperandType seen = update_operand(operation, operand_type_of(builder, target), operand_type_of(builder, value));
  if (seen.host && seen.scalar != scalar_in(value)) {
    value = coerced(value, seen.scalar, where);
    builder.facts(value).type.host = true;
  }
  return operate(operation, target, value);
}

Handle choose(Handle condition, Handle if_true, Handle if_false) {
  Builder& builder = Builder::current();
  const std::optional<Typing> typing = checked_typing(builder, Operation::choose, if_true, if_false);
  if (!typing) { return if_true; }
  const Handle holds = truth_of(condition);
  if (if_true.layout().is_scalar()) {
    const Handle first = convert_to(if_true, typing->common);
    return with_type(builder, choose_scalar(builder, holds, first, convert_to(if_false, typing->common)),
                     typing->result);
  }
  std::vector<Handle> scalars = scalars_of(if_true);
  const std::vector<Handle> others = scalars_of(convert_to(if_false, if_true.layout()));
  for (std::size_t index = 0; index < scalars.size(); ++index) {
    scalars[index] = choose_scalar(builder, holds, scalars[index], others[index]);
  }
  return builder.gather(if_true.layout(), scalars);
}

Handle logical_not(Handle value) {
  Builder& builder = Builder::current();
  const Handle truth = truth_of(value);
  const Leaf leaf = builder.leaf(truth);
  if (leaf.shape == Shape::constant) { return builder.constant(Scalar::boolean, leaf.bits ^ 1); }
  if (leaf.shape == Shape::negation) { return builder.scalar_at(leaf.first); }
  return shaped(builder.compute(Scalar::boolean, {Opcode::not_, {}, {emit::Type::pred}}, {truth}), Shape::negation,
                truth);
}

Handle combine_predicates(Opcode opcode, Handle a, Handle b) {
  if (a.constant_bits()) { std::swap(a, b); }
  const std::optional<u64> known = b.constant_bits();
  if (!known) { return Builder::current().compute(Scalar::boolean, {opcode, {}, {emit::Type::pred}}, {a, b}); }
  if (opcode == Opcode::xor_) { return *known != 0 ? logical_not(a) : a; }
  return (*known != 0) == (opcode == Opcode::and_) ? a : b;
}

Handle compare_numbers(Operation operation, Handle a, Handle b) {
  Builder& builder = Builder::current();
  const Scalar scalar = scalar_in(a);
  if (scalar == Scalar::bf16) {
    const Handle left = convert_to(a, Scalar::f32);
    return compare_numbers(operation, left, convert_to(b, Scalar::f32));
  }
  const auto which = static_cast<std::size_t>(operation) - static_cast<std::size_t>(Operation::equal);
  const Leaf left = builder.leaf(a);
  const Leaf right = builder.leaf(b);
  if (is_integer(scalar) && left.shape == Shape::constant && right.shape == Shape::constant) {
    const auto order =
        is_signed(scalar) ? static_cast<i64>(left.bits) <=> static_cast<i64>(right.bits) : left.bits <=> right.bits;
    const std::array outcomes{std::is_eq(order),   std::is_neq(order), std::is_lt(order),
                              std::is_lteq(order), std::is_gt(order),  std::is_gteq(order)};
    return builder.constant(Scalar::boolean, outcomes.at(which) ? 1 : 0);
  }
  // `!=` is the one comparison that holds for NaN.
  const std::array tests{Modifier::eq, is_float(scalar) ? Modifier::neu : Modifier::ne,
                         Modifier::lt, Modifier::le,
                         Modifier::gt, Modifier::ge};
  return builder.compute(Scalar::boolean, {Opcode::setp, {tests.at(which)}, {arithmetic_type(scalar)}}, {a, b});
}

}  // namespace ptxx::detail::plain
