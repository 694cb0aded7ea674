// The hash of a trace.
#include <ptxx/emit/text.hpp>

#include <bit>

#include "builder/builder.hpp"

namespace ptxx::detail {
namespace {

// The first byte of each record that is hashed as it is traced.
enum class Record : u8 { parameter, summary, result };

// A record's first word.
u64 heading(Record record, u8 what, Scalar scalar, u32 number) {
  return static_cast<u64>(record) | u64{what} << 8 | static_cast<u64>(scalar) << 16 | u64{number} << 32;
}

void hash_leaf(Hasher& hasher, const Leaf& leaf) {
  const bool constant = leaf.shape == Shape::constant;
  hasher.add(static_cast<u64>(leaf.type.scalar) | u64{constant} << 8 | u64{constant ? 0 : leaf.reg} << 32);
  if (constant) { hasher.add(leaf.bits); }
}

void hash_code(Hasher& hasher, const Code& code) {
  for (const Step& step : code.steps.part(0, code.steps.size())) {
    const auto [low, high] = std::bit_cast<std::array<u64, 2>>(step.mnemonic);
    const bool plain = step.text == 0 && step.guard == Step::unguarded;
    hasher.add(low);
    hasher.add(high);
    hasher.add(step.placement | u64{step.slot_count} << 32 | static_cast<u64>(step.effect) << 48 |
               u64{step.guard_negated} << 56 | u64{plain} << 57);
    if (!plain) { hasher.add(step.text | u64{step.guard} << 32); }
    for (const Slot& slot : code.slots.part(step.first_slot, step.slot_count)) {
      hasher.add(std::bit_cast<std::array<u64, 2>>(slot)[0]);
      if (!slot.is_register() || slot.has_selector) { hasher.add(static_cast<u64>(slot.value)); }
    }
  }
}

void hash_variables(Hasher& hasher, const std::vector<emit::Variable>& variables) {
  if (variables.empty()) { return; }
  hasher.add(variables.size());
  for (const emit::Variable& variable : variables) {
    hasher.add(static_cast<u64>(variable.space) | static_cast<u64>(variable.type) << 8 | u64{variable.alignment} << 32);
    hasher.add(variable.size_in_bytes());
    hasher.add_bytes(variable.initial_bytes.data(), variable.initial_bytes.size());
  }
}

}  // namespace

[[gnu::flatten]] Handle Builder::summary(u8 what, OperandType type, Handle a, Handle b) {
  const Handle value = fresh(type.scalar);
  facts(value).type = type;
  hasher_.add(heading(Record::summary, what, type.scalar, facts(value).reg));
  hasher_.add(position() | u64{placement_} << 32);
  hash_leaf(hasher_, leaf(a));
  hash_leaf(hasher_, leaf(b));
  return value;
}

Handle Builder::hashed_parameter(Layout layout) {
  const auto first = static_cast<u32>(leaves_.size());
  for (const Layout::Leaf& member : layout.leaves()) { static_cast<void>(fresh(member.scalar)); }
  hasher_.add(heading(Record::parameter, 0, Scalar::boolean, static_cast<u32>(code.register_positions.size())));
  // Layouts are never freed, so an address identifies one.
  hasher_.add(std::bit_cast<u64>(layout));
  return {layout, trace_, first};
}

void Builder::hash_result(Handle value) {
  const auto count = static_cast<u32>(value.layout().leaves().size());
  hasher_.add(heading(Record::result, 0, Scalar::boolean, count));
  for (u32 index = 0; index < count; ++index) { hash_leaf(hasher_, leaf(value, index)); }
}

KernelIdentity Builder::hash() && {
  note(line_);
  arena.declare(*this);
  Hasher hasher = hasher_;
  hash_code(hasher, code);
  for (const std::string& name : function.names) { hasher.add_text(name); }
  for (const emit::ErrorMessage& error : function.needs.errors) { hasher.add_text(error.text); }
  if (!module.functions.empty()) { hasher.add_text(emit::print(module)); }
  hash_variables(hasher, function.variables);
  hash_variables(hasher, module.variables);
  hasher.add(function.needs.dynamic_shared_bytes | u64{function.needs.cooperative} << 32 |
             u64{function.needs.overlaps_previous} << 33);
  return hasher.identity();
}

}  // namespace ptxx::detail
