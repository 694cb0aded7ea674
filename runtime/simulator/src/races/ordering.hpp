// Which accesses happen before which, by PTX's memory model.
//
// Each block has a time that every synchronisation advances. A barrier of a whole block or warp, the common case, only
// notes that time. Everything else is passed on in vector clocks.
#pragma once

#include "code/step.hpp"
#include "races/clock.hpp"

#include <span>
#include <unordered_map>

namespace ptxx::simulator {

/// One thread's access, as the race detector remembers it. Time 0 means none.
struct Record {
  /// `Block::index`, shifted by `GridOrder::thread_bits`, plus the thread's index in it.
  u32 thread;
  /// The time of the thread's block, or for `Channel::ticket` the ticket.
  u32 time;
  u32 site : 24;
  Channel channel : 3;
  bool writes : 1;
  bool strong : 1;
  Scope scope : 2;
  /// Whether a bulk copy made it, which sees earlier stores only after `fence.proxy.async`.
  bool async_proxy : 1;
};

/// A clock for each `Scope`.
using ScopedClocks = std::array<Clock, 3>;
inline Clock& at_scope(ScopedClocks& clocks, Scope scope) { return clocks[static_cast<u8>(scope)]; }

/// What was released through each 4-byte word.
using Releases = std::unordered_map<u64, Clock>;

struct ThreadOrder {
  Clock known;
  /// What relaxed reads have seen, and a fence will acquire.
  ScopedClocks observed;
  /// What the last fence prepared, and a relaxed write will release.
  ScopedClocks fenced;
};

struct WarpOrder {
  u32 first_thread = 0;
  u32 synced_at = 0;
  /// The lanes that have anything in each member of `ThreadOrder`.
  LaneMask knowing = 0;
  LaneMask observing = 0;
  LaneMask fenced = 0;
  std::array<ThreadOrder, warp_size> threads;

  void restart(u32 new_first_thread);
  /// Keeps what a relaxed read has seen for the lane's next fence.
  void note_observed(u32 lane, Scope scope, const Clock& clock);
};

struct ClusterOrder {
  u32 first_block = 0;
  u32 blocks = 1;
  Releases releases;
};

struct BlockOrder {
  u32 index = 0;
  ClusterOrder* cluster = nullptr;
  u32 now = 1;
  u32 synced_at = 0;
  /// The latest `fence.proxy.async` for shared memory, and for global.
  u32 shared_fenced_at = 0;
  u32 global_fenced_at = 0;
  Clock known;
  Releases releases;
};

struct GridOrder {
  u32 thread_bits = 0;
  /// The first stands for earlier launches.
  u32 tickets = 1;
  Releases releases;
};

/// The order as one warp sees it.
struct Ordering {
  GridOrder& grid;
  BlockOrder& block;
  WarpOrder& warp;

  [[nodiscard]] bool in_block(const Record& record) const { return record.thread >> grid.thread_bits == block.index; }
  [[nodiscard]] bool in_cluster(const Record& record) const {
    return (record.thread >> grid.thread_bits) - block.cluster->first_block < block.cluster->blocks;
  }
  /// Whether an operation of this scope, here, concerns the thread of the record.
  [[nodiscard]] bool in_scope(const Record& record, Scope scope) const {
    return scope == Scope::device || (scope == Scope::cluster ? in_cluster(record) : in_block(record));
  }
  [[nodiscard]] bool covers(const Clock& clock, const Record& record) const;

  /// Whether the access happens before whatever the lane does next.
  [[nodiscard]] bool precedes(const Record& record, u32 lane) const {
    if (record.channel == Channel::thread && in_block(record)) {
      const u32 own_lane = record.thread - warp.first_thread;
      if (record.time <= block.synced_at || own_lane == lane) { return true; }
      if (own_lane < warp_size && record.time <= warp.synced_at) { return true; }
    }
    return (has_lane(warp.knowing, lane) || !block.known.empty()) && is_known(record, lane);
  }

  /// All that the lanes have done or know of.
  [[nodiscard]] Clock history_of(LaneMask lanes) const;
  /// What an arrival passes on within `reach`: that, or without a release so wide only what the last fences prepared.
  [[nodiscard]] Clock released_by(LaneMask lanes, Semantics semantics, Scope reach = Scope::block) const;
  void learn(LaneMask lanes, const Clock& clock) const;

  void sync_warp(LaneMask lanes, LaneMask live) const;
  /// Passes what the warp knows to its block. Every warp does so before `sync_block`.
  void share_with_block() const;
  void sync_block() const { block.synced_at = block.now++; }
  void fence(LaneMask lanes, Semantics semantics) const;

  /// False only if `observe` and `publish` would do nothing.
  [[nodiscard]] bool may_synchronise(Semantics semantics) const {
    return semantics.releases || warp.fenced != 0 || !block.releases.empty() || !grid.releases.empty() ||
           !block.cluster->releases.empty();
  }
  /// A lane's strong read, and strong write, of `bytes` at a generic address.
  void observe(u32 lane, u64 address, u32 bytes, Semantics semantics) const;
  void publish(u32 lane, u64 address, u32 bytes, Semantics semantics) const;

 private:
  [[nodiscard, gnu::noinline]] bool is_known(const Record& record, u32 lane) const;
  [[nodiscard]] Clock known_by(LaneMask lanes) const;
  [[nodiscard]] Releases& releases(Scope scope) const {
    return scope == Scope::block ? block.releases : scope == Scope::cluster ? block.cluster->releases : grid.releases;
  }
  /// The scopes at which an operation of this scope synchronises.
  [[nodiscard]] std::span<const Scope> scopes_within(Scope scope) const;
};

}  // namespace ptxx::simulator
