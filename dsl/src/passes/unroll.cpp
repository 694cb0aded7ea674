// In `while_ (count < limit && test) { ...; ++count; }` over a few instructions, counting is a fifth of the work, and
// ptxas unrolls no loop whose exit depends on data. So it becomes two loops. The first does the odd iterations, and
// the second is unrolled and counts only as it leaves. In the other order, ptxas would add a step to every exit.
#include <algorithm>

#include "passes/passes.hpp"

namespace ptxx::detail {
namespace {

constexpr i64 unrolled_iterations = 16;
constexpr std::size_t longest_unrolled_loop = 24;

// `head: test; @!p bra end; body; bra head`, taken apart. All are positions.
struct CountingLoop {
  u32 head = 0;
  u32 comparison = 0;
  u32 exit = 0;
  u32 increment = 0;
  u32 back = 0;
  // What is left of the condition without the comparison.
  Slot condition{};
  // Without the comparison, the `and` and the increment.
  std::vector<u32> test{};
  std::vector<u32> body{};
};

class LoopMatcher {
 public:
  LoopMatcher(Code& code, const Counts& counts) : code_(code), counts_(counts) {}

  // `steps` begins at a loop's head.
  std::optional<CountingLoop> match(std::span<const u32> steps) {
    steps = steps.first(std::min(steps.size(), longest_unrolled_loop));
    const auto computes = [&](u32 at) {
      return code_.steps[at].effect == Effect::none || code_.steps[at].effect == Effect::assigns;
    };
    const auto exit = std::find_if_not(steps.begin() + 1, steps.end(), computes);
    const auto back = exit == steps.end() ? exit : std::find_if_not(exit + 1, steps.end(), computes);
    if (back == steps.end() || !is_plain(*back, Opcode::bra) || code_.target_of(*back) != code_.steps[steps[0]].text) {
      return std::nullopt;
    }
    CountingLoop loop{
        .head = steps[0], .exit = *exit, .back = *back, .test{steps.begin() + 1, exit}, .body{exit + 1, back}};
    return take_comparison(loop) && take_increment(loop) ? std::optional{loop} : std::nullopt;
  }

 private:
  [[nodiscard]] Slot operand(u32 at, u32 index) const { return code_.slot(code_.steps[at], index); }
  [[nodiscard]] bool is_plain(u32 at, Opcode opcode) const {
    return code_.steps[at].is(opcode) && code_.steps[at].guard == Step::unguarded;
  }
  // Whether it computes, from two operands, a register that one instruction reads.
  [[nodiscard]] bool gives_only(u32 at, Opcode opcode, u32 reg) const {
    return is_plain(at, opcode) && code_.steps[at].slot_count == 3 && operand(at, 0).number == reg &&
           counts_[reg].reads == 1 && counts_[reg].writes == 1;
  }

  bool take_comparison(CountingLoop& loop) const {
    const Step& exit = code_.steps[loop.exit];
    if (loop.test.empty() || !exit.is(Opcode::bra) || !exit.guard_negated ||
        !gives_only(loop.test.back(), Opcode::and_, exit.guard)) {
      return false;
    }
    const u32 both = loop.test.back();
    loop.test.pop_back();
    for (const u32 side : {1U, 2U}) {
      const Slot compared = operand(both, side);
      loop.condition = operand(both, 3 - side);
      if (!compared.is_register() || compared.negated || !loop.condition.is_register()) { return false; }
      const auto found = std::ranges::find_if(loop.test, [&](u32 at) {
        return gives_only(at, Opcode::setp, compared.number) &&
               code_.steps[at].mnemonic.modifiers.contains(Modifier::lt) && operand(at, 1).is_register() &&
               operand(at, 1).family == Family::word;
      });
      if (found == loop.test.end()) { continue; }
      loop.comparison = *found;
      loop.test.erase(found);
      return true;
    }
    return false;
  }

  // Nothing else in the loop may name the counter, or change the limit.
  bool take_increment(CountingLoop& loop) const {
    const u32 counter = operand(loop.comparison, 1).number;
    const Slot limit = operand(loop.comparison, 2);
    const auto found = std::ranges::find_if(loop.body, [&](u32 at) {
      return is_plain(at, Opcode::add) && operand(at, 0).number == counter && operand(at, 1).is_register() &&
             operand(at, 1).number == counter && operand(at, 2).kind == Slot::Kind::integer &&
             operand(at, 2).value == 1;
    });
    if (found == loop.body.end() ||
        (limit.is_register() ? limit.number == counter : limit.value < 2 * unrolled_iterations)) {
      return false;
    }
    loop.increment = *found;
    loop.body.erase(found);
    bool interferes = false;
    const auto inspect = [&](u32 at) {
      code_.for_each_source(code_.steps[at], [&](u32 reg) { interferes |= reg == counter; });
      code_.for_each_result(code_.steps[at], [&](u32 reg) {
        interferes |= reg == counter || (limit.is_register() && reg == limit.number);
      });
    };
    std::ranges::for_each(loop.test, inspect);
    std::ranges::for_each(loop.body, inspect);
    return !interferes;
  }

  Code& code_;
  const Counts& counts_;
};

// Appends the loop's replacement to `out`.
class Unroller {
 public:
  Unroller(Code& code, const CountingLoop& loop, std::vector<std::string>& names, Sequence& out)
      : code_(code), loop_(loop), names_(names), out_(out) {}

  void write() {
    write_odd_iterations();
    const u32 again = add_label("_unrolled");
    const u32 finished = add_label("_finished");
    branch_if_below(limit_, false, finished);
    place(again);
    std::vector<u32> exits{end_};
    for (i64 done = 0; done < unrolled_iterations; ++done) {
      if (done > 0) { exits.push_back(add_label("_after_" + std::to_string(done))); }
      write_iteration(exits.back());
    }
    count(unrolled_iterations);
    branch_if_below(limit_, true, again);
    // The test runs once more when the limit ends the loop, and it may assign.
    place(finished);
    for (const u32 at : loop_.test) { copy(at); }
    for (std::size_t done = 1; done < exits.size(); ++done) {
      jump(end_);
      place(exits[done]);
      count(static_cast<i64>(done));
    }
    jump(end_);
  }

 private:
  void write_odd_iterations() {
    const Slot counter = code_.slot(code_.steps[loop_.comparison], 1);
    const Slot stop{
        .kind = Slot::Kind::reg, .family = Family::word, .number = static_cast<u32>(code_.register_positions.size())};
    *code_.register_positions.extend() = loop_.head;
    compute({Opcode::max, {}, code_.steps[loop_.comparison].mnemonic.types}, {stop, counter, limit_});
    compute({Opcode::sub, {}, {emit::Type::s32}}, {stop, stop, counter});
    compute({Opcode::and_, {}, {emit::Type::b32}},
            {stop, stop, {.kind = Slot::Kind::integer, .value = unrolled_iterations - 1}});
    compute({Opcode::add, {}, {emit::Type::s32}}, {stop, stop, counter});

    const u32 even = add_label("_even");
    copy(loop_.head);
    branch_if_below(stop, false, even);
    write_iteration(end_);
    count(1);
    copy(loop_.back);
    place(even);
  }

  void compute(const Mnemonic& mnemonic, const std::array<Slot, 3>& operands) {
    Step& step = copy(loop_.increment);
    step.mnemonic = mnemonic;
    std::ranges::copy(operands, &code_.slot(step, 0));
  }

  void write_iteration(u32 exit) {
    for (const u32 at : loop_.test) { copy(at); }
    branch(loop_.condition.number, loop_.condition.negated, exit);
    for (const u32 at : loop_.body) { copy(at); }
  }

  void branch_if_below(Slot limit, bool holds, u32 label) {
    const Step& comparison = copy(loop_.comparison);
    code_.slot(comparison, 2) = limit;
    branch(code_.slot(comparison, 0).number, holds, label);
  }

  void branch(u32 predicate, bool holds, u32 label) {
    Step& step = copy(loop_.exit);
    code_.slot(step, 0).number = label;
    step.guard = predicate;
    step.guard_negated = !holds;
  }

  void count(i64 iterations) { code_.slot(copy(loop_.increment), 2).value = iterations; }
  void jump(u32 label) { code_.slot(copy(loop_.back), 0).number = label; }
  void place(u32 label) {
    Step& step = copy(loop_.head);
    step.text = label;
    step.effect = Effect::steers;
  }

  u32 add_label(const std::string& part) {
    names_.push_back(names_[code_.steps[loop_.head].text] + part);
    return static_cast<u32>(names_.size() - 1);
  }

  // With slots of its own, since each slot is renumbered once.
  Step& copy(u32 at) {
    Step step = code_.steps[at];
    const u32 original = std::exchange(step.first_slot, static_cast<u32>(code_.slots.size()));
    Slot* const slots = code_.slots.extend(step.slot_count);
    std::ranges::copy(code_.slots.part(original, step.slot_count), slots);
    out_.push_back(static_cast<u32>(code_.steps.size()));
    return *code_.steps.extend() = step;
  }

  Code& code_;
  const CountingLoop& loop_;
  std::vector<std::string>& names_;
  Sequence& out_;
  Slot limit_ = code_.slot(code_.steps[loop_.comparison], 2);
  u32 end_ = code_.target_of(loop_.exit);
};

}  // namespace

void unroll_counting_loops(Code& code, const Counts& counts, Sequence& sequence, std::vector<std::string>& names) {
  Sequence unrolled;
  unrolled.reserve(sequence.size());
  for (auto next = sequence.begin(); next != sequence.end(); ++next) {
    const bool is_head = code.steps[*next].effect == Effect::repeats;
    if (const auto loop = is_head ? LoopMatcher{code, counts}.match({next, sequence.end()}) : std::nullopt) {
      Unroller{code, *loop, names, unrolled}.write();
      next = std::find(next, sequence.end(), loop->back);
    } else {
      unrolled.push_back(*next);
    }
  }
  sequence = std::move(unrolled);
}

}  // namespace ptxx::detail
