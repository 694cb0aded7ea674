// Removes what no thread can reach, and jumps to the next instruction.
#include "builder/code.hpp"

namespace ptxx::detail {
namespace {

bool never_falls_through(const emit::Instruction& instruction) {
  const emit::Opcode opcode = instruction.opcode;
  return !instruction.guard &&
         (opcode == emit::Opcode::bra || opcode == emit::Opcode::ret || opcode == emit::Opcode::exit);
}

}  // namespace

// Every loop is entered at its top, so one pass from the start finds all that is reached.
void prune(const Code& code, std::size_t names, Sequence& sequence) {
  std::vector<u32> jumps(names);
  Sequence kept;
  kept.reserve(sequence.size());
  // Where the labels that `kept` ends with begin.
  std::size_t labels = 0;
  bool reached = true;
  for (const u32 position : sequence) {
    const emit::Instruction& instruction = code.instructions[position];
    const bool own = !code.roles[position].foreign;
    const bool is_label = own && instruction.opcode == emit::Opcode::label;
    reached = reached || (is_label && jumps[instruction.text] != 0);
    if (!reached) { continue; }
    if (is_label && labels != 0) {
      const emit::Instruction& before = code.instructions[kept[labels - 1]];
      if (!code.roles[kept[labels - 1]].foreign && before.opcode == emit::Opcode::bra &&
          before.operands[0].name == instruction.text) {
        kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(--labels));
      }
    }
    kept.push_back(position);
    if (!is_label) { labels = kept.size(); }
    if (own && instruction.opcode == emit::Opcode::bra) { ++jumps[instruction.operands[0].name]; }
    reached = !own || !never_falls_through(instruction);
  }
  sequence = std::move(kept);
}

}  // namespace ptxx::detail
