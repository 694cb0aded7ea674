#include "scan/chain.hpp"

#include <ptxx/collectives/scan.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::algorithms {
namespace {

// What precedes a tile, given a way to find what the earlier tiles add up to.
template <class Find>
Partial before_tile(const ChainSteps& steps, const Value<u32>& tile, const Find& earlier_tiles) {
  AnyVar earlier = zero_of(steps.layout);
  if_ (tile != 0) { earlier = earlier_tiles(); }
  return steps.op.join(steps.initial, steps.op.only_if(tile != 0, earlier));
}

void run_wave(const DeviceWorkspace& given, const Value<u32>& tiles, const ChainSteps& steps) {
  const Value tile = block_index(Axis::x);
  const DeviceWorkspace workspace = with_own_tag(ChainStrategy::wave, given);
  if_ (tile < tiles) {
    const Mailboxes totals = workspace.mailboxes(steps.layout);
    const Value sends = thread_index() == 0 && tile + 1 < tiles;
    if_ (sends) { totals.warm(tile); }
    const TileSummary summary = steps.summarise(tile);
    if_ (sends) { totals.send(tile, summary.total); }
    steps.finish(tile, summary.kept, before_tile(steps, tile, [&] { return totals.await_and_reduce(tile, steps.op); }));
  }
  if_ (given.tag == 0) {
    sync_block();
    if_ (thread_index() == 0) { given.counters[tile] = workspace.tag + 2; }
  }
}

// The warps that turn totals into prefixes. Those that wait for a carry of several members slow the one that sends it.
u32 prefix_warps(Layout total) {
  const u32 warps = declared_block_size("a scan") / warp_size;
  return total.is_scalar() ? warps : std::min(warps, 4U);
}

// Turns one group of 32 totals into running totals. Each is sent as soon as all up to it have arrived, since a later
// tile may belong to a block that waits for an earlier one. `carries` links a group to the next, in the next warp.
void scan_group(const Value<u32>& group, const Value<u32>& tiles, const Mailboxes& totals, const Mailboxes& running,
                const AnyPointer& carries, const Combine& op) {
  const Layout layout = totals.layout();
  const u32 warps = prefix_warps(layout);
  const Value tile = group * warp_size + lane_index();
  const Value count = min(tiles - group * warp_size, warp_size);
  AnyVar total = zero_of(layout);
  Var arrived = false;
  Var<u32> sent = 0;
  while_ (sent < count) {
    if_ (!arrived && lane_index() < count) {
      const Mailboxes::Letter letter = totals.peek(tile);
      total = letter.value;
      arrived = letter.arrived;
    }
    const Value ready = convert<u32>(countr_zero(ballot(!arrived)));
    if_ (ready == sent) { continue_(); }

    const AnyValue first_total = shuffle(total, 0);
    const AnyValue in_group = warp::inclusive_scan(select(lane_index() < ready, total, first_total), op);
    AnyVar carry = zero_of(layout);
    Var has_carry = group == 0;
    if_ (group != 0 && lane_index() == 0) {
      while_ (true) {
        const Mailboxes::Letter letter = Mailboxes{carries, group, layout}.peek(warp_index());
        carry = letter.value;
        has_carry = letter.arrived;
        // Fetching the missing totals only after the carry would add a trip to L2 to every link of the chain.
        if_ (letter.arrived || ready < count) { break_(); }
      }
    }
    if_ (!shuffle(has_carry, 0)) { continue_(); }
    const AnyValue inclusive = op.append({shuffle(carry, 0), group != 0}, in_group);
    // Every lane must have the carry before the next group can go on and replace it.
    sync_warp();
    if_ (lane_index() >= sent && lane_index() < ready) {
      if_ (lane_index() == warp_size - 1) {
        Mailboxes{carries, group + 1, layout}.send((warp_index() + 1) % warps, inclusive);
      }
      running.send(tile, inclusive);
    }
    sent = ready;
  }
}

void turn_totals_into_prefixes(const Value<u32>& tiles, const Mailboxes& totals, const Mailboxes& running,
                               const Combine& op) {
  const u32 warps = prefix_warps(totals.layout());
  const u32 words = warps * Mailboxes::words_for(totals.layout());
  const Shared<u64> carries = shared<u64>(words);
  for (const Value word : range(thread_index(), words, block_size())) { carries[word] = 0; }
  sync_block();
  if_ (warp_index() >= warps) { exit_(); }
  for (const Value group : range(warp_index(), tiles_covering(tiles, warp_size), warps, {.unroll = false})) {
    scan_group(group, tiles, totals, running, carries, op);
  }
}

// Thread 0's ticket, for the whole block.
Value<u32> share_ticket(const Value<u32>& ticket) {
  const SharedScope scope;
  const Shared<u32> slot = shared<u32>(1);
  if_ (thread_index() == 0) { *slot = ticket; }
  sync_block();
  return *slot;
}

// Tiles come from tickets because blocks may start in any order, and a block may wait only for one that is running.
// The first ticket makes its block the one that computes prefixes; every other block ends on a ticket past the tiles.
void run_pipeline(const DeviceWorkspace& workspace, const Value<u32>& tiles, const ChainSteps& steps) {
  const Mailboxes totals = workspace.mailboxes(steps.layout);
  const Mailboxes running = totals.from(tiles);
  const auto request_ticket = [&]() -> Value<u32> {
    Var<u32> ticket = 0;
    if_ (thread_index() == 0) { ticket = workspace.take_ticket(tiles + grid_size(Axis::x)); }
    return ticket;
  };
  const auto summarise = [&](const Value<u32>& tile) {
    TileSummary summary = steps.summarise(tile);
    if_ (thread_index() == 0) { totals.send(tile, summary.total); }
    return std::move(summary.kept);
  };

  const Value first_ticket = share_ticket(request_ticket());
  if_ (first_ticket == 0) {
    turn_totals_into_prefixes(tiles, totals, running, steps.op);
    exit_();
  }
  Var<u32> tile = first_ticket - 1;
  if_ (tile >= tiles) { exit_(); }
  PackedVar kept{summarise(tile)};
  Var<u32> next_tile = share_ticket(request_ticket()) - 1;
  while_ (true) {
    const Value more = next_tile < tiles;
    // It stays packed until it is needed, to spare registers.
    const PackedVar finishing = kept;
    if_ (more) { kept.assign(summarise(next_tile)); }
    const Partial before = before_tile(steps, tile, [&] { return running.await(tile - 1); });
    // A ticket taken before that wait would hold up every later tile.
    Var<u32> ticket = 0;
    if_ (more) { ticket = request_ticket(); }
    steps.finish(tile, finishing.read(), before);
    if_ (!more) { break_(); }
    tile = next_tile;
    next_tile = share_ticket(ticket) - 1;
  }
}

}  // namespace

DeviceWorkspace with_own_tag(ChainStrategy strategy, const DeviceWorkspace& workspace) {
  if (strategy != ChainStrategy::wave) { return workspace; }
  Var<u32> tag = workspace.tag;
  if_ (workspace.tag == 0) { tag = workspace.counters[block_index(Axis::x)]; }
  return {workspace.counters, workspace.words, tag};
}

void chain_tiles(ChainStrategy strategy, const DeviceWorkspace& workspace, const Value<u32>& tiles,
                 const ChainSteps& steps) {
  if (declared_block_size("a scan") % warp_size != 0) { throw_trace_error("a scan's block must be whole warps"); }
  strategy == ChainStrategy::wave ? run_wave(workspace, tiles, steps) : run_pipeline(workspace, tiles, steps);
}

void launch_chain(Plan& plan, const ChainShape& shape,
                  const std::function<Step&(ChainStrategy, const Workspace&)>& add_step) {
  constexpr u64 max_tiles = u64{1} << 31;
  if (shape.tiles > max_tiles) {
    plan.fail(ErrorKind::length,
              fmt::format("the input makes {} tiles, and the most is {}; split it", shape.tiles, max_tiles));
  }
  const u64 tiles = std::max<u64>(shape.tiles, 1);
  if (tiles <= u64{shape.wave_tiles_per_multiprocessor} * plan.device().multiprocessors) {
    const u64 words = (tiles + shape.spare_mailboxes) * Mailboxes::words_for(shape.total);
    // A lone tile sends nothing.
    Step& wave = add_step(ChainStrategy::wave,
                          tiles == 1 ? Workspace{.tag = 1} : plan.stream().self_tagging_workspace(tiles, words));
    if (tiles <= plan.capacity(wave)) {
      wave.blocks(tiles);
      if (tiles > 1) { wave.cooperative(); }
      return;
    }
  }
  const Workspace workspace = workspace_for(plan, shape.total, 2 * tiles + shape.spare_mailboxes);
  Step& pipeline = add_step(ChainStrategy::pipeline, workspace).resident_blocks(tiles + 1);
  if (plan.device().multiprocessors == 1 && plan.capacity(pipeline) < 2) {
    plan.fail(ErrorKind::device,
              "this device runs one block at a time, and the call needs two; use more multiprocessors");
  }
}

}  // namespace ptxx::algorithms
