// Puts displaced instructions in their places, and leaves out what no thread can reach and jumps to the next line.
#include <algorithm>

#include "passes/passes.hpp"

namespace ptxx::detail {
namespace {

// Every loop is entered at its top, so one pass from the start finds all that is reached.
class Pruner {
 public:
  Pruner(Code& code, std::size_t names) : code_(code), is_target_(names) { kept_.reserve(code.steps.size()); }

  [[gnu::always_inline]] void add(u32 position) {
    const Step& step = code_.steps[position];
    if (step.is(Opcode::label)) { return add_label(position, step.text); }
    if (!reached_) { return; }
    kept_.push_back(position);
    labels_begin_ = kept_.size();
    if (step.is(Opcode::bra)) { is_target_[code_.target_of(position)] = 1; }
    reached_ =
        step.guard != Step::unguarded || !(step.is(Opcode::bra) || step.is(Opcode::ret) || step.is(Opcode::exit));
  }

  Sequence take() && { return std::move(kept_); }

 private:
  void add_label(u32 position, u32 label) {
    reached_ = reached_ || is_target_[label] != 0;
    if (!reached_) { return; }
    if (labels_begin_ != 0) {
      const u32 before = kept_[labels_begin_ - 1];
      if (code_.steps[before].is(Opcode::bra) && code_.target_of(before) == label) {
        kept_.erase(kept_.begin() + static_cast<std::ptrdiff_t>(--labels_begin_));
      }
    }
    kept_.push_back(position);
  }

  Code& code_;
  std::vector<u8> is_target_;
  Sequence kept_;
  // Where the labels that `kept_` ends with begin.
  std::size_t labels_begin_ = 0;
  bool reached_ = true;
};

}  // namespace

Sequence reachable_steps(Code& code, std::size_t names) {
  const auto count = static_cast<u32>(code.steps.size());
  std::ranges::sort(code.displaced, {},
                    [&](u32 position) { return std::pair{code.steps[position].placement, position}; });
  Pruner pruner{code, names};
  auto next = code.displaced.begin();
  for (u32 position = 0; position < count; ++position) {
    for (; next != code.displaced.end() && code.steps[*next].placement <= position + 1; ++next) { pruner.add(*next); }
    const Step& step = code.steps[position];
    if (step.placement == Step::in_place && step.effect != Effect::erased) { pruner.add(position); }
  }
  return std::move(pruner).take();
}

}  // namespace ptxx::detail
