// A function's instructions as they were traced. They are flat and fixed in size, unlike `emit::Instruction`, since
// half of them are dropped and the passes visit each several times.
#pragma once

#include <ptxx/emit/module.hpp>

#include "builder/pile.hpp"

namespace ptxx::detail {

using emit::Modifier;
using emit::Opcode;

// What an instruction does besides giving its result.
enum class Effect : u8 {
  none,
  reads,      // Memory. It is dropped if the result is unused.
  exchanges,  // Among lanes. It changes nothing, but is never dropped.
  assigns,    // A variable.
  writes,     // Memory, or anything else that other code can observe.
  steers,     // A branch or a label within one construct, or a comment.
  repeats,    // The label at the head of a loop.
  erased,
};

// The kinds of register. While tracing, `emit::Register::family` is one of these and `number` is unique.
enum class Family : u8 { predicate, half, word, double_word, single, double_precision };

struct Mnemonic {
  Opcode opcode;
  emit::Modifiers modifiers;
  emit::Types types;
};

// An operand, or the head of a group whose items follow it.
struct Slot {
  using Kind = emit::Operand::Kind;

  Kind kind = Kind::sink;
  Family family = Family::predicate;
  bool negated = false;
  // If so, `value` is the selector's name.
  bool has_selector = false;
  // The register, the name, or how many items the group has.
  u32 number = 0;
  i64 value = 0;

  [[nodiscard]] bool is_register() const { return kind == Kind::reg; }
  [[nodiscard]] bool is_group() const { return kind >= Kind::address; }
};

// One instruction.
struct Step {
  static constexpr u32 in_place = ~u32{0};
  static constexpr u32 prologue = 0;
  static constexpr u32 unguarded = ~u32{0};

  Mnemonic mnemonic;
  u32 first_slot = 0;
  u16 slot_count = 0;
  // How many of the slots, from the first on, are written rather than read.
  u16 result_slots = 0;
  u32 text = 0;
  // The predicate's register.
  u32 guard = unguarded;
  // `prologue`, or one more than the position of the instruction that this one must precede.
  u32 placement = in_place;
  u32 line = 0;
  u16 file = 0;
  u16 depth = 0;
  Effect effect = Effect::none;
  bool guard_negated = false;
  // Whether it is part of something that may run when its result is not wanted.
  bool harmless = false;
  // Whether it is inline PTX, of which the passes know only which registers it names.
  bool foreign = false;

  // Whether it is one of the language's own instructions with this opcode.
  [[nodiscard]] bool is(Opcode opcode) const { return mnemonic.opcode == opcode && !foreign; }
};

struct Code {
  Pile<Step> steps;
  Pile<Slot> slots;
  // For each register, the position at which it was made.
  Pile<u32> register_positions;
  // The positions of the steps that are not `in_place`.
  std::vector<u32> displaced;
  bool has_loops = false;

  [[nodiscard]] Slot& slot(const Step& step, u32 index) { return slots[step.first_slot + index]; }
  [[nodiscard]] const Slot& slot(const Step& step, u32 index) const { return slots[step.first_slot + index]; }
  // The label that a branch goes to.
  [[nodiscard]] u32& target_of(u32 position) { return slot(steps[position], 0).number; }

  // Each visits the numbers of registers.
  template <class Visit>
  void for_each_result(const Step& step, const Visit& visit) {
    for_each_register(slots.part(step.first_slot, step.result_slots), visit);
  }
  template <class Visit>
  void for_each_source(Step& step, const Visit& visit) {
    if (step.guard != Step::unguarded) { visit(step.guard); }
    for_each_register(slots.part(step.first_slot + step.result_slots, step.slot_count - step.result_slots), visit);
  }

  // Whether it is an unguarded move between two registers of one family.
  [[nodiscard]] bool is_copy(const Step& step) const {
    if (!step.is(Opcode::mov) || step.slot_count != 2 || step.guard != Step::unguarded) { return false; }
    return slot(step, 1).is_register() && slot(step, 0).family == slot(step, 1).family;
  }

  // Appends the operand's slots, and tells how many they are.
  u32 flatten(const emit::Operand& operand);
  // Overwrites `instruction`, whose memory it reuses.
  void unflatten(const Step& step, emit::Instruction& instruction) const;

 private:
  template <class Visit>
  static void for_each_register(std::span<Slot> some, const Visit& visit) {
    for (Slot& each : some) {
      if (each.is_register()) { visit(each.number); }
    }
  }
};

emit::Operand operand_in(Slot slot);

}  // namespace ptxx::detail
