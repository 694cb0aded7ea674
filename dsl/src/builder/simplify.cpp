// Removes unused instructions and needless copies. ptxas would too, but people read the text.
#include "builder/code.hpp"

#include <algorithm>

namespace ptxx::detail {
namespace {

using emit::Instruction;
using emit::Register;

constexpr u32 never = ~u32{0};

class Simplifier {
 public:
  Simplifier(Code& code, Sequence& sequence)
      : code_(code),
        sequence_(sequence),
        counts_{std::vector<u32>(register_count()), std::vector<u32>(register_count())},
        last_read_(register_count()),
        next_write_(register_count(), never),
        replacement_(register_count(), never) {}

  Counts run() && {
    count();
    for (auto step = static_cast<u32>(sequence_.size()); step-- > 0;) { visit_backwards(step); }
    std::erase_if(sequence_, [&](u32 position) { return code_.roles[position].effect == Effect::erased; });
    replace_copies();
    return std::move(counts_);
  }

 private:
  [[nodiscard]] std::size_t register_count() const { return code_.register_positions.size(); }

  void count() {
    for (const u32 position : sequence_) {
      const Instruction& instruction = code_.instructions[position];
      for_each_result(instruction, code_.roles[position], [&](Register reg) { ++counts_.writes[reg.number]; });
      for_each_source(instruction, code_.roles[position], [&](Register reg) { ++counts_.reads[reg.number]; });
    }
  }

  void visit_backwards(u32 step) {
    Instruction& instruction = code_.instructions[sequence_[step]];
    Role& role = code_.roles[sequence_[step]];
    if (role.effect == Effect::repeats) { next_loop_ = step; }
    bool used = !role.defines;
    for_each_result(instruction, role, [&](Register reg) { used = used || counts_.reads[reg.number] != 0; });
    const bool only_result =
        role.effect == Effect::none || role.effect == Effect::reads || role.effect == Effect::assigns;
    if (!used && only_result) {
      for_each_source(instruction, role, [&](Register reg) { --counts_.reads[reg.number]; });
      role.effect = Effect::erased;
    } else if (!role.foreign && forward_copy(instruction)) {
      role.effect = Effect::erased;
    } else {
      if (!used) { drop_atomic_result(instruction, role); }
      for_each_result(instruction, role, [&](Register reg) { next_write_[reg.number] = step; });
      for_each_source(instruction, role,
                      [&](Register reg) { last_read_[reg.number] = std::max(last_read_[reg.number], step); });
    }
  }

  // A copy is needless if its source cannot change before the copy's last use.
  bool forward_copy(const Instruction& instruction) {
    if (!is_copy(instruction)) { return false; }
    const u32 copy = instruction.operands[0].reg.number;
    const u32 source = instruction.operands[1].reg.number;
    const bool unchanged =
        counts_.writes[source] == 1 || (next_write_[source] >= last_read_[copy] && next_loop_ > last_read_[copy]);
    if (counts_.writes[copy] != 1 || !unchanged) { return false; }
    replacement_[copy] = source;
    counts_.reads[source] += counts_.reads[copy] - 1;
    last_read_[source] = std::max(last_read_[source], last_read_[copy]);
    return true;
  }

  static void drop_atomic_result(Instruction& instruction, Role& role) {
    using enum emit::Modifier;
    const emit::Modifiers& words = instruction.modifiers;
    if (instruction.opcode != emit::Opcode::atom || words.contains(exch) || words.contains(cas) ||
        words.contains(acquire) || words.contains(acq_rel)) {
      return;
    }
    instruction.opcode = emit::Opcode::red;
    instruction.operands.erase(instruction.operands.begin());
    role.defines = false;
  }

  void replace_copies() {
    // A copy is made after its source, so one pass resolves chains.
    for (u32& source : replacement_) {
      if (source != never && replacement_[source] != never) { source = replacement_[source]; }
    }
    for (const u32 position : sequence_) {
      for_each_source(code_.instructions[position], code_.roles[position], [&](Register& reg) {
        if (replacement_[reg.number] != never) { reg.number = replacement_[reg.number]; }
      });
    }
  }

  Code& code_;
  Sequence& sequence_;
  Counts counts_;
  std::vector<u32> last_read_;
  std::vector<u32> next_write_;
  std::vector<u32> replacement_;
  u32 next_loop_ = never;
};

}  // namespace

bool is_copy(const Instruction& instruction) {
  const auto is_register = [](const emit::Operand& operand) { return operand.kind == emit::Operand::Kind::reg; };
  return instruction.opcode == emit::Opcode::mov && !instruction.guard &&
         std::ranges::all_of(instruction.operands, is_register) &&
         instruction.operands[0].reg.family == instruction.operands[1].reg.family;
}

Counts simplify(Code& code, Sequence& sequence) { return Simplifier{code, sequence}.run(); }

}  // namespace ptxx::detail
