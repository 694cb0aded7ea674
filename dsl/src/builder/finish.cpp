// From traced instructions to the body of a function.
#include "builder/code.hpp"

#include <algorithm>

namespace ptxx::detail {
namespace {

using emit::Opcode;

Sequence placed_sequence(const Code& code) {
  Sequence displaced;
  for (u32 position = 0; position < code.roles.size(); ++position) {
    if (code.roles[position].placement != Role::in_place) { displaced.push_back(position); }
  }
  std::ranges::stable_sort(displaced, {}, [&](u32 position) { return code.roles[position].placement; });

  Sequence sequence;
  sequence.reserve(code.roles.size());
  auto next = displaced.begin();
  for (u32 position = 0; position < code.roles.size(); ++position) {
    for (; next != displaced.end() && code.roles[*next].placement <= position + 1; ++next) {
      sequence.push_back(*next);
    }
    const Role role = code.roles[position];
    if (role.placement == Role::in_place && role.effect != Effect::erased) { sequence.push_back(position); }
  }
  return sequence;
}

// Joins neighbours that read better as one instruction, and drops the labels that nothing jumps to.
class Joiner {
 public:
  Joiner(Code& code, const Counts& counts, std::size_t names) : code_(code), counts_(counts), jumps_(names) {}

  Sequence run(const Sequence& sequence) && {
    for (const u32 position : sequence) {
      const emit::Instruction& instruction = code_.instructions[position];
      if (instruction.opcode == Opcode::bra && !code_.roles[position].foreign) {
        ++jumps_[instruction.operands[0].name];
      }
    }
    joined_.reserve(sequence.size());
    for (const u32 position : sequence) {
      const emit::Instruction& instruction = code_.instructions[position];
      if (code_.roles[position].foreign || !absorb(instruction)) { joined_.push_back(position); }
    }
    return std::move(joined_);
  }

 private:
  bool absorb(const emit::Instruction& instruction) {
    if (instruction.opcode != Opcode::label) { return compute_into_variable(instruction); }
    return jumps_[instruction.text] == 0 || guard_instead_of_skipping(instruction.text);
  }

  // `add t, a, b; mov v, t` becomes `add v, a, b`.
  bool compute_into_variable(const emit::Instruction& copy) {
    if (joined_.empty() || !is_copy(copy) || !code_.roles[joined_.back()].defines) { return false; }
    const emit::Register temporary = copy.operands[1].reg;
    emit::Operand& result = code_.instructions[joined_.back()].operands[0];
    if (result.kind != emit::Operand::Kind::reg || result.reg != temporary || counts_.reads[temporary.number] != 1 ||
        counts_.writes[temporary.number] != 1) {
      return false;
    }
    result.reg = copy.operands[0].reg;
    return true;
  }

  // `@!p bra end; st ...; end:` becomes `@p st ...`.
  bool guard_instead_of_skipping(u32 label) {
    if (joined_.size() < 2 || jumps_[label] != 1 || code_.roles[joined_.end()[-2]].foreign) { return false; }
    const emit::Instruction& branch = code_.instructions[joined_.end()[-2]];
    emit::Instruction& skipped = code_.instructions[joined_.back()];
    if (branch.opcode != Opcode::bra || !branch.guard || branch.operands[0].name != label || skipped.guard ||
        skipped.opcode >= Opcode::other) {
      return false;
    }
    skipped.guard = emit::Guard{branch.guard->predicate, !branch.guard->negated};
    skipped.depth = branch.depth;
    joined_.erase(joined_.end() - 2);
    return true;
  }

  Code& code_;
  const Counts& counts_;
  std::vector<u32> jumps_;
  Sequence joined_;
};

// Numbers the registers of each family in the order in which they appear, and declares the families in use.
class RegisterNumbers {
 public:
  RegisterNumbers(std::size_t registers, emit::Function& function)
      : numbers_(registers, unnumbered), function_(function) {
    families_.fill(unnumbered);
  }

  void renumber(emit::Register& reg) {
    u32& family = families_.at(reg.family);
    if (family == unnumbered) {
      family = static_cast<u32>(function_.registers.size());
      function_.registers.push_back({declarations.at(reg.family).first, declarations.at(reg.family).second, 0});
    }
    u32& number = numbers_[reg.number];
    if (number == unnumbered) {
      std::optional<u32>& count = function_.registers[family].count;
      number = count.value_or(0);
      count = number + 1;
    }
    reg = {family, number};
  }

 private:
  static constexpr u32 unnumbered = ~u32{0};
  static constexpr auto declarations = std::to_array<std::pair<const char*, emit::Type>>({{"%p", emit::Type::pred},
                                                                                          {"%h", emit::Type::b16},
                                                                                          {"%r", emit::Type::b32},
                                                                                          {"%rd", emit::Type::b64},
                                                                                          {"%f", emit::Type::f32},
                                                                                          {"%fd", emit::Type::f64}});

  std::vector<u32> numbers_;
  std::array<u32, declarations.size()> families_{};
  emit::Function& function_;
};

}  // namespace

void finish_code(Code& code, emit::Function& function) {
  Sequence sequence = placed_sequence(code);
  prune(code, function.names.size(), sequence);
  const Counts counts = simplify(code, sequence);
  schedule(code, counts, sequence);
  sequence = Joiner{code, counts, function.names.size()}.run(sequence);

  RegisterNumbers numbers{code.register_positions.size(), function};
  const auto renumber = [&](emit::Register& reg) { numbers.renumber(reg); };
  function.body.reserve(sequence.size());
  for (const u32 position : sequence) {
    emit::Instruction& instruction = code.instructions[position];
    for_each_source(instruction, code.roles[position], renumber);
    for_each_result(instruction, code.roles[position], renumber);
    function.body.push_back(std::move(instruction));
  }
}

}  // namespace ptxx::detail
