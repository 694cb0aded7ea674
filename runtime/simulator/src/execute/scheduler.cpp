// Starts clusters in a seeded order, and shares time between those that are resident.
#include "execute/findings.hpp"
#include "execute/float_environment.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace ptxx::simulator {
namespace {

/// This many repeated polls, with no change to any memory, are a deadlock.
constexpr u64 max_idle_polls = u64{1} << 18;
/// A block keeps the processor for up to this many rounds of its warps, which keeps its registers in the cache.
constexpr u32 max_rounds_per_visit = 8;

/// The numbers below a count, in a seeded order: a walk with a stride that shares no factor with the count.
class Shuffled {
 public:
  Shuffled(u64 count, Random& random) : count_(count), next_(random.next() % count), stride_(random.next() % count) {
    while (std::gcd(stride_, count_) != 1) { ++stride_; }
  }

  u64 take() {
    next_ += stride_;
    if (next_ >= count_) { next_ -= count_; }
    return next_;
  }

 private:
  u64 count_;
  u64 next_;
  u64 stride_;
};

void add_block(const Launch& launch, Cluster& cluster, u32 processor) {
  const auto rank = static_cast<u32>(cluster.blocks.size());
  Block& block = cluster.blocks.emplace_back(Block{.cluster = &cluster, .rank = rank, .processor = processor});
  const bool checked = launch.settings.checks;
  const u64 warps = (volume_of(launch.shape.block) + warp_size - 1) / warp_size;
  block.warps.reserve(warps);
  for (u32 index = 0; index < warps; ++index) { block.warps.emplace_back(launch.kernel, index, checked); }
  for (const SharedArray& array : launch.kernel.shared_arrays) {
    const u64 bytes = block.shared.empty() ? launch.shape.dynamic_shared_bytes : array.bytes;
    block.shared.emplace_back(Space::shared, array.address, array.pool ? 0 : bytes, checked, array.name).rank = rank;
  }
}

void start_block(const Launch& launch, Block& block, u64 index) {
  block.index = index;
  block.position = position_of_block(launch.shape, index);
  block.live_warps = static_cast<u32>(block.warps.size());

  for (Barrier& barrier : block.barriers) {
    if (barrier.arrived_warps != 0) { barrier = {}; }
  }
  block.memory_barriers.clear();
  block.order = {.index = static_cast<u32>(index), .cluster = &block.cluster->order};
  block.cluster_phases_seen = 0;
  block.visits.clear();
  block.known_at_exit = {};
  for (Region& array : block.shared) { array.forget(); }
  for (Warp& warp : block.warps) {
    const u32 first_thread = warp.index * warp_size;
    warp.live = static_cast<LaneMask>(low_bits(volume_of(launch.shape.block) - first_thread));
    warp.registers.reset(launch.settings.checks);
    warp.polls = {};
    warp.at_cluster_barrier = warp.past_cluster_barrier = warp.waited_for_earlier = 0;
    warp.resume(launch.kernel.entry, warp.live);
    if (launch.settings.checks) {
      warp.local.mark(0, warp.local.size, ByteState::untouched);
      if (std::exchange(warp.has_groups, false)) { warp.groups = {}; }
      warp.matrices = {};
      warp.order.restart((block.order.index << launch.order.thread_bits) + first_thread);
    }
  }
}

void start_cluster(const Launch& launch, Cluster& cluster, u64 index, std::vector<Block*>& resident) {
  const u64 first = index * cluster.blocks.size();
  cluster.barrier = {};
  cluster.order = {.first_block = static_cast<u32>(first), .blocks = static_cast<u32>(cluster.blocks.size())};
  for (Block& block : cluster.blocks) {
    start_block(launch, block, first + block.rank);
    resident.insert(std::ranges::lower_bound(resident, block.processor, {}, &Block::processor), &block);
  }
}

/// Gives each warp that is ready one turn. Returns whether there was any.
bool run_round(Launch& launch, Block& block) {
  Shuffled order{block.warps.size(), launch.random};
  bool ran = false;
  for (std::size_t left = block.warps.size(); left > 0; --left) {
    Warp& warp = block.warps[order.take()];
    if (warp.ready.empty()) { continue; }
    take_turn(launch, block, warp);
    ran = true;
  }
  return ran;
}

void visit_block(Launch& launch, Block* block) {
  const u64 idle_before = launch.idle_polls;
  for (u32 rounds = 1 + launch.random.below(max_rounds_per_visit); rounds > 0 && block->live_warps > 0; --rounds) {
    if (!run_round(launch, *block)) { report_deadlock(launch, std::span{&block, 1}); }
    if (launch.idle_polls > idle_before) { return; }
  }
}

}  // namespace

void run(Launch& launch) {
  const StandardFloats floats;
  const u64 size = volume_of(launch.shape.cluster);
  u64 unstarted = volume_of(launch.shape.grid) / size;
  Shuffled order{unstarted, launch.random};
  // There is always room for one.
  std::vector<Cluster> clusters(std::clamp<u64>(launch.settings.resident_blocks / size, 1, unstarted));
  std::vector<Block*> resident;
  for (Cluster& cluster : clusters) {
    for (u32 rank = 0; rank < size; ++rank) { add_block(launch, cluster, static_cast<u32>(resident.size()) + rank); }
    start_cluster(launch, cluster, order.take(), resident);
    --unstarted;
  }
  while (!resident.empty()) {
    Block* block = resident[launch.random.below(resident.size())];
    visit_block(launch, block);
    if (launch.idle_polls > max_idle_polls) { report_deadlock(launch, resident); }
    if (block->live_warps > 0) { continue; }
    std::erase(resident, block);
    if (unstarted > 0 &&
        std::ranges::all_of(block->cluster->blocks, [](const Block& each) { return each.live_warps == 0; })) {
      start_cluster(launch, *block->cluster, order.take(), resident);
      --unstarted;
    }
  }
}

}  // namespace ptxx::simulator
