// Lets registers whose lives do not overlap share a row, so that a warp's registers stay in the host's cache.
#include "decode/builder.hpp"

#include <algorithm>
#include <map>

namespace ptxx::simulator {
namespace {

/// A register that lives across more branch targets than this simply keeps its row.
constexpr u32 max_targets_crossed = 256;

struct Life {
  bool is_used = false;
  bool wide = false;
  /// Whether it may be read before it is written, so that its row must start undefined.
  bool keeps_row = false;
  u32 first = 0;
  u32 last = 0;
  u32 row = 0;
};

/// The first and the last step that branch to one target.
struct Origins {
  u32 first;
  u32 last;
};

/// Calls `visit(row, wide, writes)` for each virtual row of a step, reads first.
void for_each_row(Step& step, auto visit) {
  if (step.guard >= reserved_rows) { visit(step.guard, false, false); }
  for (Slot& slot : step.sources) {
    if (!slot.constant && slot.row >= reserved_rows) { visit(slot.row, slot.wide, false); }
  }
  for (Slot& slot : step.results) {
    if (!slot.constant && slot.row >= reserved_rows) { visit(slot.row, slot.wide, true); }
  }
}

/// Extends a life over the loops that it reaches into, and notices branches that skip its first write.
void follow_branches(Life& life, const std::map<u32, Origins>& targets) {
  u32 crossed = 0;
  for (auto target = targets.upper_bound(life.first);
       !life.keeps_row && target != targets.end() && target->first <= life.last; ++target) {
    life.keeps_row = target->second.first < life.first || ++crossed > max_targets_crossed;
    life.last = std::max(life.last, target->second.last);
  }
}

std::vector<Life> find_lives(Kernel& kernel, std::size_t first_step, const std::vector<bool>& is_temporary) {
  std::vector<Life> lives(is_temporary.size());
  std::map<u32, Origins> targets;
  for (auto index = static_cast<u32>(first_step); index < kernel.steps.size(); ++index) {
    Step& step = kernel.steps[index];
    if (step.flow == Flow::branch) {
      targets.try_emplace(step.target, Origins{index, index}).first->second.last = index;
    }
    for_each_row(step, [&](u32 row, bool wide, bool writes) {
      Life& life = lives[row];
      if (!life.is_used) { life = {true, wide, !writes || (step.guard != 0 && !is_temporary[row]), index}; }
      life.last = index;
    });
  }
  for (Life& life : lives) { follow_branches(life, targets); }
  return lives;
}

}  // namespace

std::vector<Slot> allocate_rows(Kernel& kernel, std::size_t first_step, const std::vector<bool>& is_temporary) {
  std::vector<Life> lives = find_lives(kernel, first_step, is_temporary);
  std::vector<Life*> by_start;
  for (Life& life : lives) {
    if (life.is_used) { by_start.push_back(&life); }
  }
  std::ranges::sort(by_start, {}, &Life::first);

  // Lanes of one warp may be at different steps, so narrow and wide registers never share rows.
  std::array<std::vector<u32>, 2> free_rows;
  std::multimap<u32, const Life*> living;
  std::vector<Slot> slots;
  for (Life* life : by_start) {
    for (; !living.empty() && living.begin()->first < life->first; living.erase(living.begin())) {
      free_rows[living.begin()->second->wide ? 1 : 0].push_back(living.begin()->second->row);
    }
    std::vector<u32>& reusable = free_rows[life->wide ? 1 : 0];
    if (life->keeps_row || reusable.empty()) {
      life->row = kernel.rows;
      kernel.rows += life->wide ? 2 : 1;
      slots.push_back({life->row, life->wide, false});
    } else {
      life->row = reusable.back();
      reusable.pop_back();
    }
    if (!life->keeps_row) { living.emplace(life->last, life); }
  }

  for (Step& step : std::span{kernel.steps}.subspan(first_step)) {
    for_each_row(step, [&](u32& row, bool /*wide*/, bool /*writes*/) { row = lives[row].row; });
  }
  return slots;
}

}  // namespace ptxx::simulator
