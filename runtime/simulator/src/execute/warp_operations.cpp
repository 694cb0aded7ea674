// Shuffles, votes and the other operations that wait for the lanes of a member mask.
#include "execute/findings.hpp"
#include "execute/handlers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::simulator {
namespace {

using Words = std::array<u32, warp_size>;

/// The lane that each lane's shuffle reads, and whether that was in range.
struct Routes {
  Words sources;
  Words in_range;
};

template <WarpOperation Mode>
Routes shuffle_routes(const u32* distances, const u32* bounds) {
  Routes routes;
  for (u32 lane = 0; lane < warp_size; ++lane) {
    const auto own = static_cast<i32>(lane);
    const auto operand = static_cast<i32>(distances[lane] % warp_size);
    const auto segment = static_cast<i32>((bounds[lane] >> 8) % warp_size);
    const i32 limit = (own & segment) | (static_cast<i32>(bounds[lane] % warp_size) & ~segment);
    i32 source = (own & segment) | (operand & ~segment);
    if (Mode == WarpOperation::shuffle_up) { source = own - operand; }
    if (Mode == WarpOperation::shuffle_down) { source = own + operand; }
    if (Mode == WarpOperation::shuffle_xor) { source = own ^ operand; }
    const bool in_range = Mode == WarpOperation::shuffle_up ? source >= limit : source <= limit;
    routes.sources[lane] = static_cast<u32>(in_range ? source : own);
    routes.in_range[lane] = in_range ? 1 : 0;
  }
  return routes;
}

void shuffle(const Context& context, LaneMask members) {
  constexpr std::array routers{shuffle_routes<WarpOperation::shuffle_up>, shuffle_routes<WarpOperation::shuffle_down>,
                               shuffle_routes<WarpOperation::shuffle_xor>,
                               shuffle_routes<WarpOperation::shuffle_index>};
  Registers& registers = context.warp.registers;
  const Step& step = *context.step;
  const auto words_of = [&](Slot slot) { return static_cast<const u32*>(registers.data(slot)); };
  const auto give = [&](Slot slot, const Words& words) {
    registers.blend(slot, context.lanes, words.data());
    registers.define(slot, context.lanes);
  };
  const Slot mailbox = step.sources[1];
  const LaneMask lost =
      context.lanes & (registers.doubt(step.sources[2]).undefined | registers.doubt(step.sources[3]).undefined);
  const auto [sources, in_range] = routers[step.variant - static_cast<u32>(WarpOperation::shuffle_up)](
      words_of(step.sources[2]), words_of(step.sources[3]));
  Words results;
  std::ranges::transform(sources, results.begin(),
                         [offered = words_of(mailbox)](u32 source) { return offered[source]; });
  give(step.results[0], results);
  if (!step.results[1].constant) { give(step.results[1], in_range); }

  const Doubt doubt = registers.doubt(mailbox);
  if (!context.checked() || (doubt.undefined | ~members | lost) == 0) { return; }
  for (const u32 lane : EachLane{context.lanes}) {
    if (!has_lane(members, sources[lane]) || has_lane(lost, lane)) {
      registers.taint(step.results[0], lane_bit(lane));
    } else {
      registers.set_undefined_bits(step.results[0], lane, registers.undefined_bits(mailbox, sources[lane]),
                                   has_lane(doubt.computed, sources[lane]));
    }
  }
}

void vote(const Context& context, LaneMask members) {
  Registers& registers = context.warp.registers;
  const Step& step = *context.step;
  const LaneMask ayes = registers.true_lanes(step.sources[1].row) & members;
  const LaneMask unsure = registers.doubt(step.sources[1]).undefined & members;
  const bool surely_some = (ayes & ~unsure) != 0;
  const bool surely_not_all = (members & ~ayes & ~unsure) != 0;
  const auto give = [&](u64 result, u64 undefined_bits) {
    registers.broadcast(step.results[0], context.lanes, result);
    for (const u32 lane : EachLane{undefined_bits == 0 ? 0 : context.lanes}) {
      registers.set_undefined_bits(step.results[0], lane, undefined_bits, true);
    }
  };
  const auto decide = [&](bool result, bool sure) { give(u64{result}, u64{unsure != 0 && !sure}); };
  switch (static_cast<WarpOperation>(step.variant)) {
    case WarpOperation::vote_all: decide(ayes == members, surely_not_all); break;
    case WarpOperation::vote_any: decide(ayes != 0, surely_some); break;
    case WarpOperation::vote_uniform: decide(ayes == 0 || ayes == members, surely_some && surely_not_all); break;
    default: give(ayes, unsure);
  }
}

void match_any(const Context& context, LaneMask members) {
  Registers& registers = context.warp.registers;
  const Slot result = context.step->results[0];
  const LaneMask unsure = registers.doubt(context.step->sources[1]).undefined & members;
  Values peers{};
  for_each_alike(registers.get_all(context.step->sources[1]), members, [&](LaneMask alike) {
    for (const u32 lane : EachLane{alike}) { peers[lane] = alike; }
  });
  registers.set_all(result, context.lanes, peers);
  for (const u32 lane : EachLane{unsure == 0 ? 0 : context.lanes}) {
    registers.set_undefined_bits(result, lane, has_lane(unsure, lane) ? all_lanes : unsure, true);
  }
}

/// The operations that give every lane one value, made from those of all members.
void summarise(const Context& context, LaneMask members) {
  Registers& registers = context.warp.registers;
  const Step& step = *context.step;
  const Values offered = registers.get_all(step.sources[1]);
  const bool matches = static_cast<WarpOperation>(step.variant) == WarpOperation::match_all;
  const bool same = matches && lanes_like_first(offered, members) == members;
  u64 total = registers.get(step.sources[1], first_lane(members));
  for (const u32 lane : EachLane{matches ? 0 : members & (members - 1)}) {
    total = step.combine(total, offered[lane], Space::generic);
  }
  if (matches) { total = same ? members : 0; }
  const LaneMask tainted = (registers.doubt(step.sources[1]).undefined & members) != 0 ? context.lanes : 0;
  for (u32 index = 0; index < 2 && !step.results[index].constant; ++index) {
    registers.broadcast(step.results[index], context.lanes, index == 0 ? total : u64{same});
    registers.taint(step.results[index], tainted);
  }
}

void elect(const Context& context, LaneMask members) {
  Registers& registers = context.warp.registers;
  const u32 leader = first_lane(members);
  registers.broadcast(context.step->results[0], context.lanes, leader);
  registers.broadcast(context.step->results[1], context.lanes, 0);
  registers.broadcast(context.step->results[1], context.lanes & lane_bit(leader), 1);
}

/// Gives results to those of the members that are at the context's step.
void finish_operation(const Context& context, LaneMask members) {
  const auto operation = static_cast<WarpOperation>(context.step->variant);
  if (operation == WarpOperation::sync) {
    if (context.checked()) { context.ordering().sync_warp(members, context.warp.live); }
  } else if (operation <= WarpOperation::shuffle_index) {
    shuffle(context, members);
  } else if (operation <= WarpOperation::ballot) {
    vote(context, members);
  } else if (operation == WarpOperation::match_any) {
    match_any(context, members);
  } else if (operation == WarpOperation::elect) {
    elect(context, members);
  } else {
    summarise(context, members);
  }
  context.warp.resume(context.step_index() + 1, context.lanes);
}

/// Lanes may meet at different instructions, if those are of one kind.
void finish_together(const Context& context, LaneMask members) {
  Warp& warp = context.warp;
  const Context first = context.at(warp, warp.stopped_at[first_lane(members)], members);
  warp.gathering &= ~members;
  for_each_alike(warp.stopped_at, members, [&](LaneMask lanes) {
    const Context part = context.at(warp, warp.stopped_at[first_lane(lanes)], lanes);
    if (part.step->variant != first.step->variant || part.step->combine != first.step->combine ||
        part.step->sources[1] != first.step->sources[1]) {
      report(part, first_lane(lanes), "divergent warp operation",
             fmt::format("is expected by {} at {}, but is", describe_thread(first, first_lane(members)),
                         describe_site(context.launch.kernel, first.step->site)));
    }
    finish_operation(part, members);
  });
}

}  // namespace

void gather_warp(Context& context) {
  Warp& warp = context.warp;
  const Slot masks = context.step->sources[0];
  if (masks.constant && (context.source(0, 0) & warp.live) == context.lanes) {
    finish_operation(context, context.lanes);
    return;
  }
  require_defined(context, masks, "as a member mask");
  for (const u32 lane : EachLane{context.lanes}) {
    const auto members = static_cast<LaneMask>(context.source(0, lane));
    if (!has_lane(members, lane)) {
      report(context, lane, "divergent warp operation",
             fmt::format("is not in its own member mask, {:#010x},", members));
    }
    warp.stopped_at[lane] = context.step_index();
    warp.stopped_for[lane] = members;
  }
  warp.gathering |= context.lanes;
  settle_warp_operations(context);
}

void settle_warp_operations(Context& context) {
  Warp& warp = context.warp;
  for_each_alike(warp.stopped_for, warp.gathering, [&](LaneMask present) {
    if ((warp.stopped_for[first_lane(present)] & warp.live) == present) { finish_together(context, present); }
  });
}

}  // namespace ptxx::simulator
