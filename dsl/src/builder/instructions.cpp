// Appending instructions.
#include <fmt/core.h>

#include <algorithm>

#include "builder/builder.hpp"

namespace ptxx::detail {

inline u32 Builder::add_step(const Mnemonic& mnemonic, std::size_t first_slot, std::size_t slot_count, u32 result_slots,
                             Effect effect) {
  const u32 at = position();
  if (at >= max_instructions) [[unlikely]] { refuse_size(max_instructions, "instructions"); }
  if (placement_ != Step::in_place && !is_only_hashed()) { code.displaced.push_back(at); }
  *code.steps.extend() = {.mnemonic = mnemonic,
                          .first_slot = static_cast<u32>(first_slot),
                          .slot_count = static_cast<u16>(slot_count),
                          .result_slots = static_cast<u16>(result_slots),
                          .placement = placement_,
                          .depth = static_cast<u16>(placement_ == Step::prologue ? 0 : scopes.innermost().indentation),
                          .effect = effect,
                          .harmless = harmless_};
  return at;
}

u32 Builder::emit(const Mnemonic& mnemonic, const std::vector<emit::Operand>& operands, Effect effect, bool defines) {
  constexpr u32 max_slots = 0xffff;
  u32 slots = 0;
  u32 result_slots = 0;
  for (const emit::Operand& operand : operands) {
    slots += code.flatten(operand);
    if (defines && result_slots == 0) { result_slots = slots; }
  }
  if (slots > max_slots) { refuse(fmt::format("an instruction may have {} operands", max_slots)); }
  return add_step(mnemonic, code.slots.size() - slots, slots, result_slots, effect);
}

u32 Builder::append(const Mnemonic& mnemonic, std::span<const Slot> slots, u32 result_slots, Effect effect) {
  Slot* next = code.slots.extend(slots.size());
  for (const Slot& each : slots) { *next++ = each; }
  return add_step(mnemonic, code.slots.size() - slots.size(), slots.size(), result_slots, effect);
}

[[gnu::flatten]] Handle Builder::compute(Scalar scalar, const Mnemonic& mnemonic, std::initializer_list<Handle> sources,
                                         Effect effect) {
  // Asking for a source's slot may trace a move, whose slots come after these.
  const auto first = static_cast<u32>(code.slots.size());
  code.slots.extend(1 + sources.size());
  for (u32 next = first; const Handle source : sources) {
    const Slot own = slot(source);
    code.slots[++next] = own;
  }
  const Handle value = fresh(scalar);
  Leaf& made = facts(value);
  code.slots[first] = {.kind = Slot::Kind::reg, .family = family_of(scalar), .number = made.reg};
  made.position = add_step(mnemonic, first, 1 + sources.size(), 1, effect) + 1;
  return value;
}

void Builder::emit_text(Opcode opcode, u32 text, Effect effect) {
  code.steps[append({opcode}, {}, 0, effect)].text = text;
}

u32 Builder::branch(u32 label, Effect effect) {
  return append({Opcode::bra}, std::array{Slot{.kind = Slot::Kind::name, .number = label}}, 0, effect);
}

u32 Builder::branch_if(Handle condition, bool holds, u32 label) {
  Leaf tested = leaf(truth_of(condition));
  if (tested.shape == Shape::negation) {
    tested = leaf(scalar_at(tested.first));
    holds = !holds;
  }
  const u32 at = branch(label);
  if (tested.shape != Shape::constant) {
    code.steps[at].guard = tested.reg;
    code.steps[at].guard_negated = !holds;
  } else if ((tested.bits != 0) != holds) {
    code.steps[at].effect = Effect::erased;
  }
  return at;
}

u32 Builder::add_name(std::string name) {
  function.names.push_back(std::move(name));
  return static_cast<u32>(function.names.size() - 1);
}

u32 Builder::add_label(std::string_view construct, u32 number, std::string_view part) {
  std::string& label = function.names.emplace_back(1, '$');
  ((label += construct) += '_') += std::to_string(number);
  label += part;
  return static_cast<u32>(function.names.size() - 1);
}

Effect Builder::outward_effect(u32 begin, u32 end) const {
  Effect strongest = Effect::none;
  for (u32 at = begin; at < end; ++at) {
    if (code.steps[at].harmless) { continue; }
    switch (code.steps[at].effect) {
      case Effect::writes: return Effect::writes;
      case Effect::assigns:
        if (code.register_positions[code.slot(code.steps[at], 0).number] < begin) { return Effect::writes; }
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
  emit::Instruction last;
  code.unflatten(code.steps[position() - 1], last);
  require_target(emit::requirement_of(last).target, intrinsic);
}

void Builder::require_target(Target lowest, std::string_view intrinsic) const {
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
