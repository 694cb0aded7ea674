#include "races/ordering.hpp"

namespace ptxx::simulator {
namespace {

constexpr u64 release_word_bytes = 4;

}  // namespace

void WarpOrder::restart(u32 new_first_thread) {
  for (const u32 lane : EachLane{knowing | observing | fenced}) { threads[lane] = {}; }
  first_thread = new_first_thread;
  synced_at = knowing = observing = fenced = 0;
}

void WarpOrder::note_observed(u32 lane, Scope scope, const Clock& clock) {
  at_scope(threads[lane].observed, scope).join(clock);
  observing |= lane_bit(lane);
}

std::span<const Scope> Ordering::scopes_within(Scope scope) const {
  static constexpr std::array clustered{Scope::block, Scope::cluster, Scope::device};
  static constexpr std::array plain{Scope::block, Scope::device};
  if (block.cluster->blocks > 1) { return std::span{clustered}.first(static_cast<std::size_t>(scope) + 1); }
  return std::span{plain}.first(scope == Scope::device ? 2 : 1);
}

bool Ordering::covers(const Clock& clock, const Record& record) const {
  // A copy that was waited for has reached memory, so only a thread's own stores need more than a signal.
  const bool signal_will_do = !record.writes || record.channel != Channel::thread;
  if (record.channel == Channel::ticket) { return clock.at(Channel::ticket, record.time, signal_will_do) != 0; }
  return clock.at(record.channel, record.thread, signal_will_do) >= record.time ||
         (record.channel == Channel::thread &&
          clock.at(Channel::block, record.thread >> grid.thread_bits, signal_will_do) >= record.time);
}

bool Ordering::is_known(const Record& record, u32 lane) const {
  return covers(block.known, record) || covers(warp.threads[lane].known, record);
}

Clock Ordering::known_by(LaneMask lanes) const {
  Clock all;
  const Clock* previous = nullptr;
  for (const u32 lane : EachLane{lanes & warp.knowing}) {
    const Clock& known = warp.threads[lane].known;
    if (previous == nullptr || known != *previous) { all.join(known); }
    previous = &known;
  }
  return all;
}

Clock Ordering::history_of(LaneMask lanes) const {
  Clock history = known_by(lanes);
  history.join(block.known);
  history.raise(Channel::block, block.index, block.synced_at);
  if (warp.synced_at > block.synced_at) {
    history.raise(Channel::thread, warp.first_thread, all_lanes, warp.synced_at);
  }
  history.raise(Channel::thread, warp.first_thread, lanes, block.now++);
  return history;
}

Clock Ordering::released_by(LaneMask lanes, Semantics semantics, Scope reach) const {
  if (semantics.releases && semantics.scope >= reach) { return history_of(lanes); }
  Clock fenced;
  for (const u32 lane : EachLane{lanes & warp.fenced}) { fenced.join(at_scope(warp.threads[lane].fenced, reach)); }
  return fenced;
}

void Ordering::learn(LaneMask lanes, const Clock& clock) const {
  if (clock.empty()) { return; }
  // Lanes mostly know the same, and then share one join.
  Clock before;
  Clock after = clock;
  for (const u32 lane : EachLane{lanes}) {
    Clock& known = warp.threads[lane].known;
    if (known != before) {
      before = after = known;
      after.join(clock);
    }
    known = after;
  }
  warp.knowing |= lanes;
}

void Ordering::sync_warp(LaneMask lanes, LaneMask live) const {
  if (lanes == live) {
    learn(lanes, known_by(all_lanes));
    warp.synced_at = block.now++;
  } else {
    learn(lanes, history_of(lanes));
  }
}

void Ordering::share_with_block() const {
  if (warp.knowing == 0) { return; }
  block.known.join(known_by(all_lanes));
  for (const u32 lane : EachLane{warp.knowing}) { warp.threads[lane].known = {}; }
  warp.knowing = 0;
}

void Ordering::fence(LaneMask lanes, Semantics semantics) const {
  for (const u32 lane : EachLane{lanes}) {
    ThreadOrder& thread = warp.threads[lane];
    if (semantics.acquires) {
      for (const Scope scope : scopes_within(semantics.scope)) {
        learn(lane_bit(lane), at_scope(thread.observed, scope));
      }
    }
    if (semantics.releases) {
      const Clock history = history_of(lane_bit(lane));
      for (const Scope scope : scopes_within(semantics.scope)) { at_scope(thread.fenced, scope) = history; }
      warp.fenced |= lane_bit(lane);
    }
  }
}

void Ordering::observe(u32 lane, u64 address, u32 bytes, Semantics semantics) const {
  for (const Scope scope : scopes_within(semantics.scope)) {
    const Releases& released = releases(scope);
    if (released.empty()) { continue; }
    for (u64 word = address / release_word_bytes; word * release_word_bytes < address + bytes; ++word) {
      const auto found = released.find(word);
      if (found == released.end()) { continue; }
      if (semantics.acquires) {
        learn(lane_bit(lane), found->second);
      } else {
        warp.note_observed(lane, scope, found->second);
      }
    }
  }
}

void Ordering::publish(u32 lane, u64 address, u32 bytes, Semantics semantics) const {
  if (!semantics.releases && !has_lane(warp.fenced, lane)) { return; }
  const Clock history = semantics.releases ? history_of(lane_bit(lane)) : Clock{};
  for (const Scope scope : scopes_within(semantics.scope)) {
    const Clock& released = semantics.releases ? history : at_scope(warp.threads[lane].fenced, scope);
    if (released.empty()) { continue; }
    for (u64 word = address / release_word_bytes; word * release_word_bytes < address + bytes; ++word) {
      releases(scope)[word].join(released);
    }
  }
}

}  // namespace ptxx::simulator
