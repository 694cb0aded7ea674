// The scalars that values consist of, and their PTX types.
#include <fmt/core.h>

#include "builder/builder.hpp"

namespace ptxx::detail {
namespace {

using emit::Type;

struct ScalarTypes {
  Type arithmetic;
  Type in_register;
  Type in_memory;
  Type bits;
  Family family;
};

const ScalarTypes& types_of(Scalar scalar) {
  static constexpr auto table = std::to_array<ScalarTypes>({
      {Type::pred, Type::pred, Type::u8, Type::pred, Family::predicate},
      {Type::s32, Type::s32, Type::s8, Type::b32, Family::word},
      {Type::u32, Type::u32, Type::u8, Type::b32, Family::word},
      {Type::s32, Type::s32, Type::s16, Type::b32, Family::word},
      {Type::u32, Type::u32, Type::u16, Type::b32, Family::word},
      {Type::s32, Type::s32, Type::s32, Type::b32, Family::word},
      {Type::u32, Type::u32, Type::u32, Type::b32, Family::word},
      {Type::s64, Type::s64, Type::s64, Type::b64, Family::double_word},
      {Type::u64, Type::u64, Type::u64, Type::b64, Family::double_word},
      {Type::f16, Type::b16, Type::b16, Type::b16, Family::half},
      {Type::bf16, Type::b16, Type::b16, Type::b16, Family::half},
      {Type::f32, Type::f32, Type::f32, Type::b32, Family::single},
      {Type::f64, Type::f64, Type::f64, Type::b64, Family::double_precision},
  });
  return table.at(static_cast<std::size_t>(scalar));
}

Leaf constant_leaf(Scalar scalar, u64 bits) {
  bits = wrapped(bits, scalar);
  const bool bounded = !is_float(scalar) && bits <= max_of(scalar);
  return {.type = plain_type(scalar), .shape = Shape::constant, .bits = bits, .bound = bounded ? bits : unbounded};
}

emit::Operand immediate(const Leaf& leaf) {
  emit::Operand operand = emit::Operand::integer(static_cast<i64>(leaf.bits));
  if (leaf.type.scalar == Scalar::f32) { operand.kind = emit::Operand::Kind::f32; }
  if (leaf.type.scalar == Scalar::f64) { operand.kind = emit::Operand::Kind::f64; }
  return operand;
}

emit::Operand register_or_immediate(const Leaf& leaf) {
  if (leaf.shape == Shape::constant) { return immediate(leaf); }
  return emit::Operand::of(emit::Register{static_cast<u32>(family_of(leaf.type.scalar)), leaf.reg});
}

}  // namespace

emit::Type arithmetic_type(Scalar scalar) { return types_of(scalar).arithmetic; }
emit::Type register_type(Scalar scalar) { return types_of(scalar).in_register; }
emit::Type memory_type(Scalar scalar) { return types_of(scalar).in_memory; }
emit::Type bits_type(Scalar scalar) { return types_of(scalar).bits; }
Family family_of(Scalar scalar) { return types_of(scalar).family; }

Leaf Builder::leaf(Handle value, u32 index) {
  if (value.trace_ != trace_) {
    refuse_soon(value.trace_ == 0 ? "this AnyValue or AnyPointer has not been given a value"
                                  : "this value belongs to another kernel or function, or to an earlier trace; make it "
                                    "inside the lambda, or pass it as a parameter");
    return constant_leaf(value.layout_.leaves()[index].scalar, 0);
  }
  const Leaf& found = leaves_[value.first_ + index];
  if (const Scopes::Record* ended = scopes.ended(found.scope)) {
    refuse_soon(fmt::format("this value was made inside the {0} at {1}, which has ended; declare a Var before the {0}",
                            ended->construct, describe(ended->where)));
  }
  return found;
}

Handle Builder::add_leaf(Leaf leaf) {
  constexpr std::size_t max_leaves = std::size_t{8} * max_instructions;
  if (leaves_.size() >= max_leaves) {
    refuse(fmt::format("a kernel may make {} values; loop on the device, with range", max_leaves));
  }
  leaf.scope = placement_ == Role::prologue ? Scopes::root : scopes.current();
  leaf.position = position();
  leaves_.push_back(leaf);
  return {leaf.type.scalar, trace_, static_cast<u32>(leaves_.size() - 1)};
}

Handle Builder::constant(Scalar scalar, u64 bits) { return add_leaf(constant_leaf(scalar, bits)); }

Handle Builder::fresh(Scalar scalar) {
  code.register_positions.push_back(position());
  const OperandType type = plain_type(scalar);
  return add_leaf({.type = type,
                   .reg = static_cast<u32>(code.register_positions.size() - 1),
                   .bound = type.non_negative ? max_of(scalar) : unbounded});
}

Handle Builder::part(Handle value, Layout layout, u32 first_leaf) {
  return {layout, value.trace_, value.first_ + first_leaf};
}

Handle Builder::gather(Layout layout, std::span<const Handle> scalars) {
  const auto first = static_cast<u32>(leaves_.size());
  for (const Handle scalar : scalars) {
    Leaf member = leaf(scalar);
    member.type = plain_type(member.type.scalar);
    static_cast<void>(add_leaf(member));
  }
  return {layout, trace_, first};
}

Handle Builder::scalar_at(u32 leaf_index) const { return {leaves_[leaf_index].type.scalar, trace_, leaf_index}; }

emit::Operand Builder::operand(Handle value) {
  const Leaf found = leaf(value);
  const bool has_immediates = found.type.scalar != Scalar::boolean && !is_half(found.type.scalar);
  return has_immediates ? register_or_immediate(found) : in_register(value);
}

emit::Operand Builder::in_register(Handle value) {
  const Leaf found = leaf(value);
  if (found.shape != Shape::constant) { return register_or_immediate(found); }
  const Handle copy = fresh(found.type.scalar);
  move(copy, value, Effect::none);
  return register_or_immediate(leaf(copy));
}

void Builder::move(Handle to, Handle from, Effect effect) {
  const Leaf target = leaf(to);
  emit({Opcode::mov, {}, {register_type(target.type.scalar)}},
       {register_or_immediate(target), register_or_immediate(leaf(from))}, effect, true);
}

}  // namespace ptxx::detail
