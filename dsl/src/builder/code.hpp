// A function's instructions as they were traced, with what the finishing passes need to know about each.
#pragma once

#include <ptxx/emit/module.hpp>

namespace ptxx::detail {

// What an instruction does besides giving its result.
enum class Effect : u8 {
  none,
  reads,      // Memory. It is dropped if the result is unused.
  exchanges,  // Among lanes, or with a clock. It changes nothing, but is never dropped.
  assigns,    // A variable.
  writes,     // Memory, or anything else that other code can observe.
  steers,     // A branch or a label within one construct, or a comment.
  repeats,    // The label at the head of a loop.
  erased,
};

struct Role {
  static constexpr u32 in_place = ~u32{0};
  static constexpr u32 prologue = 0;

  Effect effect = Effect::none;
  // Whether the first operand is written rather than read.
  bool defines = false;
  // `prologue`, or one more than the position of the instruction that this one must precede.
  u32 placement = in_place;
  // Whether it is part of something that may run when its result is not wanted.
  bool harmless = false;
  // Whether it is inline PTX, of which the passes know only which registers it names.
  bool foreign = false;
};

// The kinds of register. While tracing, `Register::family` is one of these and `Register::number` is unique.
enum class Family : u8 { predicate, half, word, double_word, single, double_precision };

struct Code {
  std::vector<emit::Instruction> instructions;
  std::vector<Role> roles;
  // For each register, the position at which it was made.
  std::vector<u32> register_positions;
};

// Positions in `Code`, in the order in which they will be printed.
using Sequence = std::vector<u32>;

template <class Operand, class Visit>
void for_each_register(Operand& operand, const Visit& visit) {
  if (operand.kind == emit::Operand::Kind::reg) { visit(operand.reg); }
  for (Operand& item : operand.items) { for_each_register(item, visit); }
}

template <class Instruction, class Visit>
void for_each_result(Instruction& instruction, Role role, const Visit& visit) {
  if (role.defines) { for_each_register(instruction.operands.front(), visit); }
}

template <class Instruction, class Visit>
void for_each_source(Instruction& instruction, Role role, const Visit& visit) {
  if (instruction.guard) { visit(instruction.guard->predicate); }
  for (std::size_t index = role.defines ? 1 : 0; index < instruction.operands.size(); ++index) {
    for_each_register(instruction.operands[index], visit);
  }
}

// Whether it is an unguarded move between two registers of one family.
bool is_copy(const emit::Instruction& instruction);

// How often each register is written and read.
struct Counts {
  std::vector<u32> writes;
  std::vector<u32> reads;
};

// Drops what no thread can reach. `names` is the size of the function's list of names.
void prune(const Code& code, std::size_t names, Sequence& sequence);

// Drops what nothing uses, and reads copies' sources directly.
Counts simplify(Code& code, Sequence& sequence);

// Puts computations in an order that does not depend on how the C++ compiler ordered their operands.
void schedule(const Code& code, const Counts& counts, Sequence& sequence);

// Runs the passes, and moves the result into the function's body and register declarations.
void finish_code(Code& code, emit::Function& function);

}  // namespace ptxx::detail
