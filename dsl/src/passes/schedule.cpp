// GCC traces `a * b + c * d` from the right and Clang from the left. Between two instructions with effects, each
// computation therefore moves to just before its first use, which gives the same text under both.
#include <algorithm>

#include "passes/passes.hpp"

namespace ptxx::detail {
namespace {

class Scheduler {
 public:
  Scheduler(Code& code, const Counts& counts)
      : code_(code), counts_(counts), producer_(counts.size(), none), first_use_(counts.size(), none) {}

  // Goes backwards, so that the order of later uses is already settled.
  void run(Sequence& sequence) {
    auto end = sequence.end();
    bool before_assignment = false;
    while (true) {
      auto begin = end;
      while (begin != sequence.begin() && !is_boundary(begin[-1])) { --begin; }
      arrange({begin, end}, before_assignment);
      if (begin == sequence.begin()) { return; }
      end = begin - 1;
      record_uses(*end);
      before_assignment = code_.is_copy(code_.steps[*end]);
    }
  }

 private:
  static constexpr u32 none = ~u32{0};

  template <class Visit>
  void results(u32 position, const Visit& visit) const {
    code_.for_each_result(code_.steps[position], visit);
  }

  [[nodiscard]] bool is_boundary(u32 position) const {
    bool boundary = code_.steps[position].effect > Effect::exchanges;
    results(position, [&](u32 reg) { boundary = boundary || counts_[reg].writes != 1; });
    return boundary;
  }

  void record_uses(u32 position) {
    Step& step = code_.steps[position];
    const std::span<const Slot> sources = code_.slots.part(step.first_slot, step.slot_count).subspan(step.result_slots);
    for (auto source = sources.rbegin(); source != sources.rend(); ++source) {
      if (source->is_register()) { first_use_[source->number] = --clock_; }
    }
    if (step.guard != Step::unguarded) { first_use_[step.guard] = --clock_; }
  }

  // Loads and shuffles keep their order. What is used only later follows them, in the order of those uses.
  void arrange(std::span<u32> stretch, bool before_assignment) {
    if (stretch.size() <= 1) {
      for (const u32 position : stretch) { record_uses(position); }
      return;
    }
    roots_.clear();
    for (const u32 position : stretch) {
      if (code_.steps[position].effect != Effect::none) { continue; }
      u32 use = none;
      results(position, [&](u32 reg) {
        producer_[reg] = position;
        use = std::min(use, first_use_[reg]);
      });
      if (use != none) { roots_.emplace_back(use, position); }
    }
    std::ranges::sort(roots_);
    // An assignment's value goes last, where it can be computed straight into the variable.
    if (before_assignment && !roots_.empty() && roots_.front().first == clock_) {
      std::rotate(roots_.begin(), roots_.begin() + 1, roots_.end());
    }

    placed_.clear();
    for (const u32 position : stretch) {
      if (code_.steps[position].effect != Effect::none) { place(position); }
    }
    for (const auto& root : roots_) { place_if_waiting(root.second); }
    // All that can be left feeds only variables that nothing reads.
    for (const u32 position : stretch) { place_if_waiting(position); }
    std::ranges::copy(placed_, stretch.begin());
    for (auto position = placed_.rbegin(); position != placed_.rend(); ++position) { record_uses(*position); }
  }

  void place_if_waiting(u32 position) {
    bool waiting = false;
    results(position, [&](u32 reg) { waiting = waiting || producer_[reg] != none; });
    if (waiting) { place(position); }
  }

  // Depth first, on a stack of its own because a chain may be a million instructions long.
  void place(u32 root) {
    stack_.push_back(root);
    while (!stack_.empty()) {
      const u32 position = stack_.back();
      u32 needed = none;
      code_.for_each_source(code_.steps[position], [&](u32 reg) {
        if (needed == none) { needed = producer_[reg]; }
      });
      if (needed != none) {
        stack_.push_back(needed);
        continue;
      }
      results(position, [&](u32 reg) { producer_[reg] = none; });
      placed_.push_back(position);
      stack_.pop_back();
    }
  }

  Code& code_;
  const Counts& counts_;
  // For each register, the computation in the current stretch that gives it, until that has been placed.
  Column<u32> producer_;
  Column<u32> first_use_;
  u32 clock_ = none;
  std::vector<std::pair<u32, u32>> roots_;
  std::vector<u32> placed_;
  std::vector<u32> stack_;
};

}  // namespace

void schedule(Code& code, const Counts& counts, Sequence& sequence) { Scheduler{code, counts}.run(sequence); }

}  // namespace ptxx::detail
