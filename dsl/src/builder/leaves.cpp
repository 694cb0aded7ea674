// The scalars that values consist of.
#include <fmt/core.h>

#include "builder/builder.hpp"

namespace ptxx::detail {

// `leaf` has found that the value may be from another trace or from a scope that has ended.
const Leaf& Builder::checked_leaf(Handle value, u32 index) {
  if (value.trace_ != trace_) {
    refuse_soon(value.trace_ == 0 ? "this AnyValue or AnyPointer has not been given a value"
                                  : "this value belongs to another kernel or function, or to an earlier trace; make it "
                                    "inside the lambda, or pass it as a parameter");
    return facts(constant(value.layout_.leaves()[index].scalar, 0));
  }
  const Leaf& found = leaves_[value.first_ + index];
  if (const Scopes::Record* ended = scopes.ended(found.scope)) {
    refuse_soon(fmt::format("this value was made inside the {0} at {1}, which has ended; declare a Var before the {0}",
                            ended->construct, describe(ended->where)));
  }
  return found;
}

Handle Builder::add_leaf(Leaf leaf) {
  constexpr std::size_t max_leaves = std::size_t{4} * max_instructions;
  if (leaves_.size() >= max_leaves) [[unlikely]] { refuse_size(max_leaves, "values"); }
  leaf.scope = placement_ == Step::prologue ? Scopes::root : scopes.current();
  leaf.position = position();
  *leaves_.extend() = leaf;
  return {leaf.type.scalar, trace_, static_cast<u32>(leaves_.size() - 1)};
}

[[gnu::flatten]] Handle Builder::constant(Scalar scalar, u64 bits) {
  bits = wrapped(bits, scalar);
  const bool bounded = !is_float(scalar) && bits <= max_of(scalar);
  return add_leaf(
      {.type = plain_type(scalar), .shape = Shape::constant, .bits = bits, .bound = bounded ? bits : unbounded});
}

[[gnu::flatten]] Handle Builder::fresh(Scalar scalar) {
  *code.register_positions.extend() = position();
  const OperandType type = plain_type(scalar);
  return add_leaf({.type = type,
                   .reg = static_cast<u32>(code.register_positions.size() - 1),
                   .bound = type.non_negative ? max_of(scalar) : unbounded});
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

Slot Builder::register_slot(Handle value) {
  const Slot own = slot_of(leaf(value));
  if (own.is_register()) { return own; }
  const Handle copy = fresh(value.layout().leaves().front().scalar);
  move(copy, value, Effect::none);
  return slot_of(leaf(copy));
}

[[gnu::flatten]] void Builder::move(Handle to, Handle from, Effect effect) {
  const Leaf target = leaf(to);
  append({Opcode::mov, {}, {register_type(target.type.scalar)}}, std::array{slot_of(target), slot_of(leaf(from))}, 1,
         effect);
}

}  // namespace ptxx::detail
