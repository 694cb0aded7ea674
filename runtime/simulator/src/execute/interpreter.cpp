// Runs the paths of one warp.
//
// The path at the lowest step goes first, which brings diverged lanes back together. A path that spins yields to the
// others, so that lanes make progress independently.
#include "execute/findings.hpp"
#include "execute/handlers.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace ptxx::simulator {
namespace {

/// A turn lasts up to this many backward branches.
constexpr u32 max_loops_per_turn = 64;
/// A path that loops for this many turns yields, even if it does not seem to spin.
constexpr u32 max_turns_without_switch = 256;

/// Copies some lanes of a result. Steps mostly follow each other with the same lanes, so their mask is kept as a row.
class Blender {
 public:
  void blend(u32* __restrict to, const u32* __restrict from, LaneMask lanes) {
    if (lanes != lanes_) {
      lanes_ = lanes;
      PTXX_INDEPENDENT_LANES
      for (u32 lane = 0; lane < warp_size; ++lane) { kept_[lane] = 0 - u32{(lanes & lane_bits[lane]) == 0}; }
    }
    PTXX_INDEPENDENT_LANES
    for (u32 lane = 0; lane < warp_size; ++lane) { to[lane] = ((to[lane] ^ from[lane]) & kept_[lane]) ^ from[lane]; }
  }

 private:
  LaneMask lanes_ = 0;
  alignas(Row) std::array<u32, warp_size> kept_;
};

[[gnu::always_inline]] inline void compute(Context& context, const Step& step, LaneMask lanes, bool checked,
                                           Blender& blender) {
  Registers& registers = context.warp.registers;
  const Slot result = step.results[0];
  const auto undefined_in = [&](u32 source) { return registers.doubt(step.sources[source]).undefined & lanes; };
  if (step.is_unusual || (checked && (undefined_in(0) | undefined_in(1) | undefined_in(2)) != 0)) [[unlikely]] {
    context.step = &step;
    context.lanes = lanes;
    compute_carefully(context);
    return;
  }
  const std::array<const void*, usual_arity> sources{registers.data(step.sources[0]), registers.data(step.sources[1]),
                                                     registers.data(step.sources[2])};
  if (lanes == context.warp.live) {
    step.operation.apply(registers.writable(result), sources.data());
  } else {
    std::array<Row, 2> scratch;
    step.operation.apply(scratch.data(), sources.data());
    if (result.wide) {
      registers.blend(result, lanes, scratch.data());
    } else {
      blender.blend(static_cast<u32*>(registers.writable(result)), reinterpret_cast<const u32*>(scratch.data()), lanes);
    }
  }
  if (checked) { registers.define(result, lanes); }
}

class Turn {
 public:
  Turn(Launch& launch, Block& block, Warp& warp)
      : context_{launch, block, warp}, warp_(warp), loops_left_(1 + launch.random.below(max_loops_per_turn)) {}

  void run() {
    while (!context_.ends_turn) {
      const auto next = std::ranges::min_element(
          warp_.ready, {}, [](const Path& path) { return path.yielded ? std::numeric_limits<u32>::max() : path.step; });
      if (next == warp_.ready.end() || next->yielded) { break; }
      const Path path = *next;
      warp_.ready.erase(next);
      follow(path.step, path.lanes);
    }
    if (std::ranges::all_of(warp_.ready, &Path::yielded)) {
      for (Path& path : warp_.ready) { path.yielded = false; }
    }
  }

 private:
  /// Runs lanes until they stop, or catch up with another path. Where they part, it stays with those that are behind.
  void follow(u32 index, LaneMask lanes) {
    u32 meeting = std::numeric_limits<u32>::max();
    u32 lowest = meeting;
    for (const Path& other : warp_.ready) {
      lowest = std::min(lowest, other.step);
      if (other.step > index) { meeting = std::min(meeting, other.step); }
    }
    const Step* steps = context_.launch.kernel.steps.data();
    const bool checked = context_.checked();
    const bool profiles = context_.launch.settings.profile;
    while (index < meeting && !context_.ends_turn) {
      const Step& step = steps[index++];
      const LaneMask active = step.guard == 0 ? lanes : guarded_lanes(step, lanes);
      if (profiles && step.counted) { count(step, lanes, active); }
      if (active == 0) { continue; }
      if (step.flow == Flow::compute) {
        compute(context_, step, active, checked, blender_);
      } else if (step.flow == Flow::effect) {
        handle(step, active);
      } else if (step.flow == Flow::branch && active == lanes && step.target >= index) {
        index = step.target;
      } else if (step.flow == Flow::branch && step.target > index) {
        warp_.resume(step.target, active);
        lanes &= ~active;
        meeting = std::min(meeting, step.target);
        lowest = std::min(lowest, step.target);
      } else if (step.flow == Flow::branch && active == lanes && step.target < lowest && !warp_.is_spinning &&
                 loops_left_ > 1) {
        meeting = lowest;
        --loops_left_;
        index = step.target;
      } else {
        warp_.resume(index, lanes & ~active);
        steer(step, active, index);
        return;
      }
    }
    warp_.resume(index, lanes);
  }

  LaneMask guarded_lanes(const Step& step, LaneMask lanes) {
    const Slot guard{step.guard, false, false};
    const LaneMask undefined = warp_.registers.doubt(guard).undefined & lanes;
    const LaneMask chosen = lanes & (warp_.registers.true_lanes(step.guard) ^ (step.guard_negated ? all_lanes : 0));
    if (undefined != 0) [[unlikely]] {
      context_.step = &step;
      if (step.flow != Flow::compute) { report_undefined(context_, undefined, "as a condition"); }
      warp_.registers.taint(step.results[0], undefined);
    }
    return chosen & ~undefined;
  }

  void handle(const Step& step, LaneMask lanes) {
    context_.step = &step;
    context_.lanes = lanes;
    step.handler(context_);
  }

  void steer(const Step& step, LaneMask lanes, u32 next) {
    if (step.flow == Flow::control) {
      handle(step, lanes);
    } else {
      warp_.resume(step.target, lanes, step.target < next && yields_at_loop());
    }
  }

  bool yields_at_loop() {
    if (std::exchange(warp_.is_spinning, false)) { return true; }
    if (--loops_left_ != 0) { return false; }
    // A loop that polls nothing is at work, however long it takes.
    context_.launch.idle_polls = 0;
    context_.ends_turn = true;
    return ++warp_.turns_without_switch % max_turns_without_switch == 0;
  }

  void count(const Step& step, LaneMask lanes, LaneMask active) const {
    Counts& counts = context_.launch.counts[step.site];
    ++counts.warp_instructions;
    counts.thread_instructions += count_lanes(lanes);
    if (step.flow == Flow::branch) {
      ++counts.branches;
      counts.divergent_branches += active != 0 && active != lanes ? 1 : 0;
    }
  }

  Context context_;
  Warp& warp_;
  u32 loops_left_;
  Blender blender_;
};

}  // namespace

void Warp::resume(u32 step, LaneMask lanes, bool yielded) {
  if (lanes == 0) { return; }
  const auto same = std::ranges::find(ready, step, &Path::step);
  if (same == ready.end()) {
    ready.push_back({step, lanes, yielded});
  } else {
    same->lanes |= lanes;
    same->yielded = same->yielded && yielded;
  }
}

void take_turn(Launch& launch, Block& block, Warp& warp) {
  ++launch.turns;
  Turn{launch, block, warp}.run();
}

}  // namespace ptxx::simulator
