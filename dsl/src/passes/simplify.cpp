// Removes unused instructions and needless copies. ptxas would too, but people read the text.
#include <algorithm>

#include "passes/passes.hpp"

namespace ptxx::detail {
namespace {

class Simplifier {
 public:
  Simplifier(Code& code, Sequence& sequence)
      : code_(code), sequence_(sequence), counts_(code.register_positions.size()), lives_(counts_.size()) {}

  Counts run() && {
    for (const u32 position : sequence_) {
      Step& step = code_.steps[position];
      code_.for_each_result(step, [&](u32 reg) { ++counts_[reg].writes; });
      code_.for_each_source(step, [&](u32 reg) { ++counts_[reg].reads; });
      // It adds to its results.
      if (step.is(Opcode::wgmma)) {
        code_.for_each_result(step, [&](u32 reg) { ++counts_[reg].reads; });
      }
    }
    auto kept = sequence_.end();
    for (auto time = static_cast<u32>(sequence_.size()); time-- > 0;) {
      if (is_needed(time)) { *--kept = sequence_[time]; }
    }
    sequence_.erase(sequence_.begin(), kept);
    replace_copies();
    return std::move(counts_);
  }

 private:
  static constexpr u32 never = ~u32{0};

  // What the backward pass has seen of a register.
  struct Life {
    u32 last_read = 0;
    u32 next_write = never;
    u32 replacement = never;
  };

  bool is_needed(u32 time) {
    Step& step = code_.steps[sequence_[time]];
    if (step.effect == Effect::repeats) { next_loop_ = time; }
    bool used = step.result_slots == 0;
    code_.for_each_result(step, [&](u32 reg) { used = used || counts_[reg].reads != 0; });
    if (!used && (step.effect == Effect::none || step.effect == Effect::reads || step.effect == Effect::assigns)) {
      code_.for_each_source(step, [&](u32 reg) { --counts_[reg].reads; });
      return false;
    }
    if (code_.is_copy(step) && forward_copy(code_.slot(step, 0).number, code_.slot(step, 1).number)) { return false; }
    if (!used) { drop_atomic_result(step); }
    code_.for_each_result(step, [&](u32 reg) { lives_[reg].next_write = time; });
    code_.for_each_source(step, [&](u32 reg) { lives_[reg].last_read = std::max(lives_[reg].last_read, time); });
    return true;
  }

  // A copy is needless if its source cannot change before the copy's last use.
  bool forward_copy(u32 copy, u32 source) {
    const u32 last_read = lives_[copy].last_read;
    const bool unchanged =
        counts_[source].writes == 1 || (lives_[source].next_write >= last_read && next_loop_ > last_read);
    if (counts_[copy].writes != 1 || !unchanged) { return false; }
    lives_[copy].replacement = source;
    counts_[source].reads += counts_[copy].reads - 1;
    lives_[source].last_read = std::max(lives_[source].last_read, last_read);
    return true;
  }

  static void drop_atomic_result(Step& step) {
    const emit::Modifiers& words = step.mnemonic.modifiers;
    if (!step.is(Opcode::atom) || words.contains(Modifier::exch) || words.contains(Modifier::cas) ||
        words.contains(Modifier::acquire) || words.contains(Modifier::acq_rel)) {
      return;
    }
    step.mnemonic.opcode = Opcode::red;
    step.first_slot += step.result_slots;
    step.slot_count -= std::exchange(step.result_slots, 0);
  }

  void replace_copies() {
    // A copy is made after its source, so one pass resolves chains.
    for (Life& life : lives_) {
      if (life.replacement != never && lives_[life.replacement].replacement != never) {
        life.replacement = lives_[life.replacement].replacement;
      }
    }
    for (const u32 position : sequence_) {
      code_.for_each_source(code_.steps[position], [&](u32& reg) {
        if (lives_[reg].replacement != never) { reg = lives_[reg].replacement; }
      });
    }
  }

  Code& code_;
  Sequence& sequence_;
  Counts counts_;
  Column<Life> lives_;
  u32 next_loop_ = never;
};

}  // namespace

Counts simplify(Code& code, Sequence& sequence) { return Simplifier{code, sequence}.run(); }

}  // namespace ptxx::detail
