// Appending instructions.
#include <fmt/core.h>

#include <algorithm>

#include "builder/builder.hpp"

namespace ptxx::detail {

u32 Builder::emit(const Mnemonic& mnemonic, std::vector<emit::Operand> operands, Effect effect, bool defines) {
  const u32 at = position();
  if (at >= max_instructions) {
    refuse(fmt::format("a kernel may have {} instructions; loop on the device, with range", max_instructions));
  }
  code.instructions.push_back({.opcode = mnemonic.opcode,
                               .modifiers = mnemonic.modifiers,
                               .types = mnemonic.types,
                               .operands = std::move(operands),
                               .depth = placement_ == Role::prologue ? 0 : scopes.innermost().indentation});
  code.roles.push_back({effect, defines, placement_, harmless_});
  return at;
}

Handle Builder::compute(Scalar scalar, const Mnemonic& mnemonic, std::initializer_list<Handle> sources, Effect effect) {
  std::vector<emit::Operand> operands;
  operands.reserve(sources.size() + 1);
  operands.emplace_back();
  for (const Handle source : sources) { operands.push_back(operand(source)); }
  const Handle value = fresh(scalar);
  operands.front() = emit::Operand::of(emit::Register{static_cast<u32>(family_of(scalar)), facts(value).reg});
  emit(mnemonic, std::move(operands), effect, true);
  facts(value).position = position();
  return value;
}

void Builder::emit_text(Opcode opcode, u32 text, Effect effect) {
  code.instructions[emit({opcode}, {}, effect)].text = text;
}

u32 Builder::branch(u32 label, Effect effect) { return emit({Opcode::bra}, {emit::Operand::named(label)}, effect); }

u32 Builder::branch_if(Handle condition, bool holds, u32 label) {
  Leaf tested = leaf(truth_of(condition));
  if (tested.shape == Shape::negation) {
    tested = leaf(scalar_at(tested.first));
    holds = !holds;
  }
  const u32 at = branch(label);
  if (tested.shape != Shape::constant) {
    code.instructions[at].guard = emit::Guard{{static_cast<u32>(Family::predicate), tested.reg}, !holds};
  } else if ((tested.bits != 0) != holds) {
    code.roles[at].effect = Effect::erased;
  }
  return at;
}

u32 Builder::add_name(std::string name) {
  function.names.push_back(std::move(name));
  return static_cast<u32>(function.names.size() - 1);
}

Effect Builder::outward_effect(u32 begin, u32 end) const {
  Effect strongest = Effect::none;
  for (u32 at = begin; at < end; ++at) {
    if (code.roles[at].harmless) { continue; }
    switch (code.roles[at].effect) {
      case Effect::writes: return Effect::writes;
      case Effect::assigns:
        if (code.register_positions[code.instructions[at].operands[0].reg.number] < begin) { return Effect::writes; }
        break;
      // A loop may never end, and an exchange may wait for lanes that are elsewhere.
      case Effect::reads:
      case Effect::exchanges:
      case Effect::repeats: strongest = Effect::reads; break;
      default: break;
    }
  }
  return strongest;
}

void Builder::require_support(std::string_view intrinsic) const {
  const Target lowest = emit::requirement_of(code.instructions.back()).target;
  if (module.target < lowest) {
    refuse(fmt::format("{} needs {} or later, and this is {}; test current_target() and do without it", intrinsic,
                       lowest.name(), module.target.name()));
  }
}

void Builder::open_scope(const char* construct, Location where, bool indented) {
  if (scopes.innermost().nesting >= Scopes::max_nesting) {
    refuse(fmt::format("device constructs may nest {} deep; flatten these", Scopes::max_nesting));
  }
  scopes.open(construct, attributions_ > 1 ? line_ : where, indented);
}

}  // namespace ptxx::detail
