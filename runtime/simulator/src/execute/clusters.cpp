// A cluster's barrier, and the rule that a block outlives every access to its shared memory.
#include "execute/clusters.hpp"

#include "execute/handlers.hpp"

#include <fmt/core.h>

#include <utility>

namespace ptxx::simulator {
namespace {

void open_cluster_if_complete(Cluster& cluster) {
  for (const Block& block : cluster.blocks) {
    for (const Warp& warp : block.warps) {
      if ((warp.live & ~warp.at_cluster_barrier) != 0) { return; }
    }
  }
  for (Block& block : cluster.blocks) {
    for (Warp& warp : block.warps) { warp.past_cluster_barrier = std::exchange(warp.at_cluster_barrier, 0); }
  }
  ++cluster.barrier.phase;
  cluster.barrier.has_arrivals = false;
  cluster.barrier.completed = cluster.barrier.arriving;
}

void require_visits_ended(const Context& context) {
  const Block& block = context.block;
  for (const auto& [visitor, visit] : block.visits) {
    const Record& record = visit.record;
    if (visit.phase < block.cluster_phases_seen || context.ordering().covers(block.known_at_exit, record)) { continue; }
    const std::string ends = describe_block(context.launch.shape, block.index);
    const std::string access = describe_access(context.launch, record, true);
    if (record.channel == Channel::ticket) {
      report(context.launch, "unfinished copy",
             fmt::format("{} exits without waiting, though its shared memory is in use: {}", ends, access));
    }
    report(context.launch, "access to an exited block",
           fmt::format("{} may exit before its shared memory is used: {}; end the kernel with a cluster barrier", ends,
                       access));
  }
}

}  // namespace

void arrive_at_cluster_barrier(Context& context) {
  Warp& warp = context.warp;
  ClusterBarrier& barrier = context.block.cluster->barrier;
  if (const LaneMask again = context.lanes & (warp.at_cluster_barrier | warp.past_cluster_barrier); again != 0) {
    report(context, first_lane(again), "invalid barrier", "arrives at the cluster's barrier again without waiting");
  }
  if (context.checked()) {
    barrier.arriving.join(context.ordering().released_by(context.lanes, context.step->access.semantics));
  }
  warp.at_cluster_barrier |= context.lanes;
  barrier.has_arrivals = true;
  context.launch.idle_polls = 0;
  open_cluster_if_complete(*context.block.cluster);
}

void wait_at_cluster_barrier(Context& context) {
  Warp& warp = context.warp;
  const ClusterBarrier& barrier = context.block.cluster->barrier;
  if (const LaneMask early = context.lanes & ~(warp.at_cluster_barrier | warp.past_cluster_barrier); early != 0) {
    report(context, first_lane(early), "invalid barrier", "waits at the cluster's barrier without having arrived");
  }
  const LaneMask passing = context.lanes & warp.past_cluster_barrier;
  warp.past_cluster_barrier &= ~passing;
  warp.resume(context.step_index() + 1, passing);
  warp.resume(context.step_index(), context.lanes & ~passing, true);
  if (passing == 0) {
    ++context.launch.idle_polls;
  } else {
    context.ordering().learn(passing, barrier.completed);
    context.block.cluster_phases_seen = barrier.phase;
  }
}

void require_running(const Context& context, u32 lane, const Block& owner) {
  const auto refuse = [&](std::string_view kind, std::string_view state) {
    report(context, lane, kind,
           fmt::format("uses the shared memory of {}, which {},", describe_block(context.launch.shape, owner.index),
                       state));
  };
  if (owner.live_warps == 0) { refuse("access to an exited block", "has exited"); }
  const Record start{.thread = owner.warps.front().order.first_thread, .time = 1};
  if (context.checked() && context.block.cluster_phases_seen == 0 && !context.ordering().precedes(start, lane)) {
    refuse("access to an unstarted block", "may not have started before the first cluster barrier");
  }
}

void note_visit(const Context& context, Block& owner, Record record, LaneMask lanes) {
  for (const u32 lane : EachLane{lanes}) {
    record.thread = context.warp.order.first_thread + lane;
    const u64 phase = context.block.cluster->barrier.phase + (has_lane(context.warp.at_cluster_barrier, lane) ? 1 : 0);
    // A barrier does not wait for copies.
    owner.visits[u64{record.thread} << 32 | record.site] = {record,
                                                            record.channel == Channel::thread ? phase : ~u64{0}};
  }
}

void leave_cluster(const Context& context) {
  Block& block = context.block;
  Cluster& cluster = *block.cluster;
  if (context.checked() && (cluster.blocks.size() > 1 || !block.visits.empty())) {
    const Clock history = context.ordering().history_of(context.lanes);
    block.known_at_exit.join(history);
    cluster.barrier.arriving.join(history);
    if (block.live_warps == 0) { require_visits_ended(context); }
  }
  if (cluster.barrier.has_arrivals) { open_cluster_if_complete(cluster); }
}

}  // namespace ptxx::simulator
