// The last passes: joining neighbours, numbering registers and finding the version.
#include <algorithm>
#include <bit>

#include "passes/passes.hpp"

namespace ptxx::detail {
namespace {

// Joins neighbours that read better as one instruction, and drops the labels that nothing jumps to.
class Joiner {
 public:
  Joiner(Code& code, const Counts& counts, std::size_t names) : code_(code), counts_(counts), jumps_(names) {}

  Sequence run(const Sequence& sequence) && {
    for (const u32 position : sequence) {
      if (code_.steps[position].is(Opcode::bra)) { ++jumps_[code_.target_of(position)]; }
    }
    joined_.reserve(sequence.size());
    for (const u32 position : sequence) {
      const Step& step = code_.steps[position];
      const bool absorbed = step.is(Opcode::label) ? jumps_[step.text] == 0 || guard_instead_of_skipping(step.text)
                                                   : code_.is_copy(step) && compute_into_variable(step);
      if (!absorbed) { joined_.push_back(position); }
    }
    return std::move(joined_);
  }

 private:
  // `add t, a, b; mov v, t` becomes `add v, a, b`.
  bool compute_into_variable(const Step& copy) {
    if (joined_.empty() || code_.steps[joined_.back()].result_slots != 1) { return false; }
    const u32 temporary = code_.slot(copy, 1).number;
    Slot& result = code_.slot(code_.steps[joined_.back()], 0);
    if (!result.is_register() || result.number != temporary || counts_[temporary].reads != 1 ||
        counts_[temporary].writes != 1) {
      return false;
    }
    result.number = code_.slot(copy, 0).number;
    return true;
  }

  // `@!p bra end; st ...; end:` becomes `@p st ...`.
  bool guard_instead_of_skipping(u32 label) {
    if (joined_.size() < 2 || jumps_[label] != 1) { return false; }
    const Step& branch = code_.steps[joined_.end()[-2]];
    Step& skipped = code_.steps[joined_.back()];
    if (!branch.is(Opcode::bra) || branch.guard == Step::unguarded || code_.slot(branch, 0).number != label ||
        skipped.guard != Step::unguarded || skipped.mnemonic.opcode >= Opcode::other) {
      return false;
    }
    skipped.guard = branch.guard;
    skipped.guard_negated = !branch.guard_negated;
    skipped.depth = branch.depth;
    joined_.erase(joined_.end() - 2);
    return true;
  }

  Code& code_;
  const Counts& counts_;
  std::vector<u32> jumps_;
  Sequence joined_;
};

// Numbers the registers of each family in the order in which they appear, and declares the families.
void number_registers(Code& code, const Sequence& sequence, emit::Function& function) {
  using emit::Type;
  constexpr u32 unnumbered = ~u32{0};
  constexpr std::array names{"%p", "%h", "%r", "%rd", "%f", "%fd"};
  constexpr std::array types{Type::pred, Type::b16, Type::b32, Type::b64, Type::f32, Type::f64};
  std::array<u32, names.size()> counts{};
  Column<u32> numbers(code.register_positions.size(), unnumbered);
  const auto renumber = [&](Family family, u32& reg) {
    if (numbers[reg] == unnumbered) { numbers[reg] = counts.at(static_cast<u8>(family))++; }
    reg = numbers[reg];
  };
  for (const u32 position : sequence) {
    Step& step = code.steps[position];
    if (step.guard != Step::unguarded) { renumber(Family::predicate, step.guard); }
    for (Slot& slot : code.slots.part(step.first_slot, step.slot_count)) {
      if (slot.is_register()) { renumber(slot.family, slot.number); }
    }
  }
  for (std::size_t family = 0; family < names.size(); ++family) {
    function.registers.push_back({names.at(family), types.at(family), counts.at(family)});
  }
}

// Ordinary instructions of one mnemonic and length all need the same, so most need not be asked about.
void note_requirements(FinishedCode& body) {
  using Key = std::array<u64, 3>;
  constexpr u32 index_bits = 7;
  // Two keys an index, so that a frequent pair does not take turns.
  std::array<std::array<Key, 2>, 1 << index_bits> seen{};
  emit::Instruction instruction;
  for (const u32 position : body.sequence) {
    const Step& step = body.code.steps[position];
    if (step.placement == Step::in_place && (step.effect != Effect::writes || step.is(Opcode::st))) {
      const auto [low, high] = std::bit_cast<std::array<u64, 2>>(step.mnemonic);
      const Key key{low, high, step.slot_count + 1U};
      const auto is_key = [&](const Key& other) {
        return other[0] == key[0] && other[1] == key[1] && other[2] == key[2];
      };
      auto& [newer, older] = seen.at((low + std::rotr(high, 13) + key[2]) * 0x9e3779b97f4a7c15 >> (64 - index_bits));
      if (is_key(newer) || is_key(older)) { continue; }
      older = std::exchange(newer, key);
    }
    body.code.unflatten(step, instruction);
    const emit::Requirement needed = emit::requirement_of(instruction);
    body.version = std::max(body.version, needed.version);
    body.needs_sm_90a = body.needs_sm_90a || needed.target == sm_90a;
  }
}

}  // namespace

FinishedCode finish_code(Code code, emit::Function& function) {
  Sequence sequence = reachable_steps(code, function.names.size());
  const Counts counts = simplify(code, sequence);
  schedule(code, counts, sequence);
  sequence = Joiner{code, counts, function.names.size()}.run(sequence);
  if (code.has_loops) { unroll_counting_loops(code, counts, sequence, function.names); }
  number_registers(code, sequence, function);
  if (code.has_loops) { rotate_loops(code, sequence, function.names.size()); }
  FinishedCode body{std::move(code), std::move(sequence)};
  note_requirements(body);
  return body;
}

}  // namespace ptxx::detail
