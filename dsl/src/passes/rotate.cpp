// A `while_` is traced with its test at the top. ptxas unrolls only loops that end in their test, so a short test is
// written twice: once before the loop, and once in place of the jump back.
#include "passes/passes.hpp"

namespace ptxx::detail {
namespace {

class Rotator {
 public:
  Rotator(Code& code, std::size_t names) : code_(code), heads_(names, nowhere) {}

  Sequence run(const Sequence& sequence) && {
    rotated_.reserve(sequence.size());
    for (const u32 position : sequence) {
      if (code_.steps[position].is(Opcode::label)) { before_label(code_.steps[position].text); }
      if (code_.steps[position].effect == Effect::repeats) { heads_[code_.steps[position].text] = rotated_.size(); }
      rotated_.push_back(position);
    }
    return std::move(rotated_);
  }

 private:
  static constexpr std::size_t nowhere = ~std::size_t{0};
  static constexpr std::size_t longest_test = 16;

  [[nodiscard]] const Step& step_at(std::size_t index) const { return code_.steps[rotated_[index]]; }

  [[nodiscard]] bool is_branch(std::size_t index, bool guarded) const {
    return step_at(index).is(Opcode::bra) && (step_at(index).guard != Step::unguarded) == guarded;
  }

  // Looks for `head: test; @p bra label; body; bra head`, where the test touches only registers.
  void before_label(u32 label) {
    if (rotated_.empty() || !is_branch(rotated_.size() - 1, false)) { return; }
    const std::size_t head = heads_[code_.target_of(rotated_.back())];
    if (head == nowhere) { return; }
    std::size_t exit = head + 1;
    while (exit <= head + longest_test &&
           (step_at(exit).effect == Effect::none || step_at(exit).effect == Effect::assigns)) {
      ++exit;
    }
    if (is_branch(exit, true) && code_.target_of(rotated_[exit]) == label && exit + 2 < rotated_.size()) {
      rotate(head, exit);
    }
  }

  void rotate(std::size_t head, std::size_t exit) {
    const u32 back = rotated_.back();
    rotated_.pop_back();
    code_.steps[back].guard = step_at(exit).guard;
    code_.steps[back].guard_negated = !step_at(exit).guard_negated;
    const u32 head_label = rotated_[head];
    for (std::size_t index = head + 1; index <= exit; ++index) {
      const u32 position = rotated_[index];
      rotated_.push_back(index == exit ? back : position);
      rotated_[index - 1] = outdented_copy(position);
    }
    rotated_[exit] = head_label;
  }

  u32 outdented_copy(u32 position) {
    Step copy = code_.steps[position];
    --copy.depth;
    *code_.steps.extend() = copy;
    return static_cast<u32>(code_.steps.size() - 1);
  }

  Code& code_;
  // For each label that heads a loop, its index in `rotated_`.
  std::vector<std::size_t> heads_;
  Sequence rotated_;
};

}  // namespace

void rotate_loops(Code& code, Sequence& sequence, std::size_t names) { sequence = Rotator{code, names}.run(sequence); }

}  // namespace ptxx::detail
