// The state of a running launch.
#pragma once

#include "execute/registers.hpp"
#include "matrix/unit.hpp"
#include "memory/global_memory.hpp"
#include "races/overlap.hpp"

#include <ptxx/simulator/machine.hpp>

namespace ptxx::simulator {

/// SplitMix64, so that a seed means the same order with every standard library.
class Random {
 public:
  explicit Random(u64 seed) : state_(seed) {}

  u64 next() {
    u64 bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  u32 below(u64 limit) { return static_cast<u32>((next() >> 32) * limit >> 32); }

 private:
  u64 state_;
};

/// Lanes that are ready to run the same step.
struct Path {
  u32 step = 0;
  LaneMask lanes = 0;
  /// Whether they are waiting in a loop, and have let the warp's other lanes go first.
  bool yielded = false;
};

/// One lane's call of a device function.
struct Call {
  struct SavedRow {
    Slot slot;
    u64 value;
    u64 undefined_bits;
  };

  const Routine* routine = nullptr;
  u32 return_step = 0;
  /// The registers of an outer call of the same function.
  std::vector<SavedRow> saved;
};

/// One lane's asynchronous copies: the times at which its unfinished groups were committed.
struct CopyGroups {
  std::vector<u32> copies;
  std::vector<u32> bulk;
  std::vector<u32> matrices;
  /// The latest bulk store's read of shared memory, which must end before the thread does.
  std::optional<Record> bulk_read;
};

struct Warp {
  Warp(const Kernel& kernel, u32 its_index, bool checked)
      : index(its_index), registers(kernel), local(Space::local, 0, kernel.local_bytes * warp_size, checked) {}

  /// Makes lanes ready, together with any others at that step.
  void resume(u32 step, LaneMask lanes, bool yielded = false);

  /// Notes where lanes wait, and for which member mask or barrier.
  void stop(LaneMask lanes, u32 step, u32 reason) {
    if (lanes == live) {
      stopped_at.fill(step);
      stopped_for.fill(reason);
      return;
    }
    for (u32 lane = 0; lane < warp_size; ++lane) {
      const u32 kept = 0 - u32{(lanes & lane_bits[lane]) == 0};
      stopped_at[lane] = (stopped_at[lane] & kept) | (step & ~kept);
      stopped_for[lane] = (stopped_for[lane] & kept) | (reason & ~kept);
    }
  }

  u32 index;
  LaneMask live = 0;
  Registers registers;
  std::vector<Path> ready;

  /// The lanes that wait at a warp operation, and at a barrier, with the step and the member mask or barrier of each.
  LaneMask gathering = 0;
  LaneMask at_barrier = 0;
  std::array<u32, warp_size> stopped_at{};
  std::array<u32, warp_size> stopped_for{};
  /// Whether a barrier has counted the warp, which it does when all of its live lanes are there.
  bool has_arrived = false;
  /// The lanes that have arrived at the cluster's barrier, and those whose phase has ended but that have yet to wait.
  LaneMask at_cluster_barrier = 0;
  LaneMask past_cluster_barrier = 0;
  /// The lanes that have run `griddepcontrol.wait`.
  LaneMask waited_for_earlier = 0;

  /// Hashes of the latest reads that might be polls, and whether one was repeated since the last backward branch.
  std::array<u64, 8> polls{};
  u32 next_poll = 0;
  bool is_spinning = false;
  u32 turns_without_switch = 0;

  Region local;
  std::array<std::vector<Call>, warp_size> calls;
  bool has_groups = false;
  std::array<CopyGroups, warp_size> groups;
  MatrixUnit matrices;
  WarpOrder order;
};

inline constexpr u32 barriers_per_block = 16;

/// One of a block's numbered barriers, with those who have arrived since it last opened.
struct Barrier {
  /// One bit for each warp that waits.
  u32 waiting_warps = 0;
  u32 arrived_warps = 0;
  /// 0 means every warp that has not exited.
  u32 expected_warps = 0;
  /// The first warp to arrive, and its step.
  u32 first_warp = 0;
  u32 first_step = 0;
  u32 threads = 0;
  u32 true_threads = 0;
  bool is_undefined = false;
  Clock history;
};

/// An mbarrier object in shared memory.
struct MemoryBarrier {
  u64 phase = 0;
  i64 expected = 0;
  i64 pending = 0;
  i64 pending_bytes = 0;
  /// What has been released to waits of each scope so far, and up to the end of its last phase.
  ScopedClocks arriving;
  ScopedClocks completed;
};

/// The latest access to a block's shared memory by one instruction of another block's thread, or by one copy.
struct Visit {
  Record record;
  /// The phase of the cluster's barrier that it comes before.
  u64 phase;
};

struct Cluster;

struct Block {
  /// Its cluster's index in the grid, times the blocks in a cluster, plus its rank.
  u64 index = 0;
  std::array<u32, 3> position{};
  Cluster* cluster = nullptr;
  u32 rank = 0;
  /// Which of the resident blocks this is.
  u32 processor = 0;
  u32 live_warps = 0;
  std::vector<Warp> warps;
  std::vector<Region> shared;
  std::array<Barrier, barriers_per_block> barriers;
  std::unordered_map<u64, MemoryBarrier> memory_barriers;
  BlockOrder order;

  /// How many phases of the cluster's barrier any of its threads has waited for.
  u64 cluster_phases_seen = 0;
  std::map<u64, Visit> visits;
  /// What its threads knew when they exited.
  Clock known_at_exit;
};

struct ClusterBarrier {
  u64 phase = 0;
  bool has_arrivals = false;
  /// What has been released to it so far, and up to the end of its last phase.
  Clock arriving;
  Clock completed;
};

/// Blocks that start together. In a launch without clusters, each block is one.
struct Cluster {
  std::vector<Block> blocks;
  ClusterBarrier barrier;
  ClusterOrder order;
};

/// The end of a kernel orders all of its accesses before whatever follows.
struct ClearHistory {
  void operator()(Region* region) const { region->history.clear(); }
};

struct Launch {
  const Kernel& kernel;
  const Settings& settings;
  const Shape& shape;
  GlobalMemory& memory;
  /// The module's constant variables, in the order of their addresses.
  std::span<Region* const> constants;
  Region parameters;
  Random& random;
  /// Counts the machine's launches, from 1.
  u64 number;
  /// For a cooperative launch, the address of the zeroed words in which the driver lets it keep its grid barrier.
  u64 workspace;
  /// Those that may still be running until `griddepcontrol.wait`.
  const EarlierLaunches& earlier;

  /// For each site.
  std::vector<Counts> counts = std::vector<Counts>(kernel.sites.size());
  GridOrder order{};
  /// The allocations that have a history.
  std::vector<std::unique_ptr<Region, ClearHistory>> accessed{};
  /// Whether it has let the next kernel start, and whether it did so before it had waited for the earlier ones.
  bool lets_next_start = false;
  bool lets_next_start_early = false;
  u64 turns = 0;
  /// Repeated polls since anything last changed.
  u64 idle_polls = 0;
};

/// Some lanes of a warp, at a step.
struct Context {
  Launch& launch;
  Block& block;
  Warp& warp;
  const Step* step = nullptr;
  LaneMask lanes = 0;
  /// Set by a handler to give other warps a turn.
  bool ends_turn = false;

  [[nodiscard]] bool checked() const { return launch.settings.checks; }
  [[nodiscard]] u32 step_index() const { return static_cast<u32>(step - launch.kernel.steps.data()); }
  [[nodiscard]] Ordering ordering() const { return {launch.order, block.order, warp.order}; }
  [[nodiscard]] u64 source(std::size_t index, u32 lane) const { return warp.registers.get(step->sources[index], lane); }
  /// The block that a shared array belongs to.
  [[nodiscard]] Block& owner_of(const Region& array) const { return block.cluster->blocks[array.rank]; }
  /// Other lanes of the block, at another step.
  [[nodiscard]] Context at(Warp& other, u32 index, LaneMask others) const {
    return {launch, block, other, &launch.kernel.steps[index], others};
  }
};

/// Splits a linear index into the three dimensions of a grid or block.
constexpr std::array<u32, 3> position_in(const std::array<u32, 3>& extent, u64 index) {
  return {static_cast<u32>(index % extent[0]), static_cast<u32>(index / extent[0] % extent[1]),
          static_cast<u32>(index / extent[0] / extent[1])};
}

constexpr u64 volume_of(const std::array<u32, 3>& extent) { return u64{extent[0]} * extent[1] * extent[2]; }

/// The position in the grid of the block with this `Block::index`.
constexpr std::array<u32, 3> position_of_block(const Shape& shape, u64 index) {
  const auto [x, y, z] = shape.cluster;
  const auto cluster =
      position_in({shape.grid[0] / x, shape.grid[1] / y, shape.grid[2] / z}, index / volume_of(shape.cluster));
  const auto within = position_in(shape.cluster, index % volume_of(shape.cluster));
  return {cluster[0] * x + within[0], cluster[1] * y + within[1], cluster[2] * z + within[2]};
}

/// The lanes among `lanes` whose entry equals that of the first.
inline LaneMask lanes_like_first(const auto& entries, LaneMask lanes) {
  const auto wanted = entries[first_lane(lanes)];
  LaneMask alike = 0;
  for (u32 lane = 0; lane < warp_size; ++lane) { alike |= (0 - LaneMask{entries[lane] == wanted}) & lane_bits[lane]; }
  return alike & lanes;
}

/// Calls `visit` with each set of the lanes whose entries are equal.
inline void for_each_alike(const auto& entries, LaneMask lanes, auto visit) {
  while (lanes != 0) {
    const LaneMask alike = lanes_like_first(entries, lanes);
    lanes &= ~alike;
    visit(alike);
  }
}

/// Runs all blocks to their end, or throws a finding.
void run(Launch& launch);
/// Runs a warp until it waits, or has had its share of time.
void take_turn(Launch& launch, Block& block, Warp& warp);

}  // namespace ptxx::simulator
