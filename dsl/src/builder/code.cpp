#include "builder/code.hpp"

namespace ptxx::detail {
namespace {

void set_operand(emit::Operand& operand, const Slot& slot) {
  operand.kind = slot.kind;
  operand.negated = slot.negated;
  operand.has_selector = slot.has_selector;
  operand.name = slot.has_selector ? static_cast<u32>(slot.value) : slot.number;
  operand.reg = {static_cast<u32>(slot.family), slot.number};
  operand.value = slot.value;
}

// Gives the slot after the operand's last.
const Slot* read_group(emit::Operand& group, const Slot* next) {
  group.items.resize(next[-1].number);
  for (emit::Operand& item : group.items) {
    set_operand(item, *next);
    if ((next++)->is_group()) { next = read_group(item, next); }
  }
  return next;
}

}  // namespace

emit::Operand operand_in(Slot slot) {
  emit::Operand operand;
  set_operand(operand, slot);
  return operand;
}

u32 Code::flatten(const emit::Operand& operand) {
  Slot own{
      .kind = operand.kind, .negated = operand.negated, .has_selector = operand.has_selector, .value = operand.value};
  if (own.is_register()) {
    own.family = static_cast<Family>(operand.reg.family);
    own.number = operand.reg.number;
    own.value = own.has_selector ? operand.name : 0;
  } else {
    own.number = own.is_group() ? static_cast<u32>(operand.items.size()) : operand.name;
  }
  *slots.extend() = own;
  u32 count = 1;
  for (const emit::Operand& item : operand.items) { count += flatten(item); }
  return count;
}

void Code::unflatten(const Step& step, emit::Instruction& instruction) const {
  instruction.opcode = step.mnemonic.opcode;
  instruction.modifiers = step.mnemonic.modifiers;
  instruction.types = step.mnemonic.types;
  instruction.text = step.text;
  instruction.depth = step.depth;
  instruction.location = {step.file, step.line};
  instruction.guard.reset();
  if (step.guard != Step::unguarded) {
    instruction.guard = emit::Guard{{static_cast<u32>(Family::predicate), step.guard}, step.guard_negated};
  }
  const std::span<const Slot> own = slots.part(step.first_slot, step.slot_count);
  std::size_t count = 0;
  for (const Slot* next = own.data(); next != own.data() + own.size(); ++count) {
    emit::Operand& operand =
        count < instruction.operands.size() ? instruction.operands[count] : instruction.operands.emplace_back();
    set_operand(operand, *next);
    if ((next++)->is_group()) { next = read_group(operand, next); }
  }
  instruction.operands.resize(count);
}

}  // namespace ptxx::detail
