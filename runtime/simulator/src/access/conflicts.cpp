// Puts accesses to the race detector, and words what it finds.
#include "access/places.hpp"
#include "execute/clusters.hpp"

#include <fmt/core.h>

namespace ptxx::simulator {
namespace {

std::string_view missing_order(const Context& context, const Race& race) {
  if (race.earlier.channel == Channel::read_only || race.later.channel == Channel::read_only) {
    return "but nothing may write it while the kernel runs";
  }
  if (context.ordering().precedes(race.earlier, race.lane)) { return "with no fence.proxy.async between them"; }
  Record as_read = race.earlier;
  as_read.writes = false;
  if (context.ordering().precedes(as_read, race.lane)) {
    return "and the arrival or the wait between them does not have the cluster's scope";
  }
  if (race.earlier.channel == Channel::matrix) { return "and that multiplication was not waited for"; }
  if (race.earlier.channel != Channel::thread) { return "and that copy was not waited for"; }
  if (race.earlier.strong && race.later.strong) { return "and the scope of one does not include the other"; }
  if (context.ordering().in_block(race.earlier)) { return "with no barrier between them"; }
  return context.ordering().in_cluster(race.earlier) ? "with no cluster barrier between them"
                                                     : "with no release and acquire between them";
}

[[noreturn]] void report_race(const Context& context, const Race& race, Place place) {
  const Launch& launch = context.launch;
  const Block& owner = context.owner_of(*place.region);
  const bool shared = place.region->space == Space::shared;
  const bool names_owner = shared && owner.cluster->blocks.size() > 1;
  report(launch, shared ? "race on shared memory" : "race on global memory",
         fmt::format("at offset {} of {}{}, {} after {}, {}", place.offset, describe(*place.region),
                     names_owner ? " in " + describe_block(launch.shape, owner.index) : "",
                     describe_access(launch, race.later, false), describe_access(launch, race.earlier, true),
                     missing_order(context, race)));
}

/// The lanes whose access could happen while an earlier kernel runs. ptxas may move a read-only load above the wait.
LaneMask early_lanes(const Context& context, const Attempt& attempt) {
  if (attempt.record.channel == Channel::read_only) { return attempt.lanes; }
  constexpr Record waited{.time = earlier_launches_ticket, .channel = Channel::ticket};
  LaneMask early = 0;
  for (const u32 lane : EachLane{attempt.lanes & ~context.warp.waited_for_earlier}) {
    early |= context.ordering().precedes(waited, lane) ? 0 : lane_bit(lane);
  }
  return early;
}

void check_earlier_launches(const Context& context, const Region& region, const Attempt& attempt) {
  for (const u32 lane : EachLane{early_lanes(context, attempt)}) {
    for (const EarlierLaunch& earlier : context.launch.earlier) {
      const auto history = earlier.histories.find(region.address);
      if (history == earlier.histories.end()) { continue; }
      const Record* conflict = history->second.find_conflict(attempt, lane, earlier.lets_next_start);
      if (conflict == nullptr) { continue; }
      Record access = attempt.record;
      access.thread += lane;
      report(context.launch, "missing griddepcontrol.wait",
             fmt::format("at offset {} of {}, {}, while the earlier kernel '{}' may still be {} it",
                         attempt.offsets[lane], describe(region), describe_access(context.launch, access, false),
                         earlier.kernel, conflict->writes ? "writing" : "reading"));
    }
  }
}

}  // namespace

void check_races(const Context& context, Region& region, Attempt attempt) {
  if (region.space != Space::global && region.space != Space::shared) { return; }
  attempt.cluster_private = region.space == Space::shared;
  attempt.misalignment = region.address % max_cell_bytes;
  if (region.space == Space::global) {
    if (region.history.empty()) { context.launch.accessed.emplace_back(&region); }
    if (!context.launch.earlier.empty()) { check_earlier_launches(context, region, attempt); }
  } else if (region.rank != context.block.rank || attempt.record.channel == Channel::ticket) {
    note_visit(context, context.owner_of(region), attempt.record, attempt.lanes);
  }
  if (const std::optional<Race> race = region.history.add(context.ordering(), attempt)) {
    report_race(context, *race, {&region, attempt.offsets[race->lane]});
  }
}

void check_races(const Context& context, u32 lane, const Record& record, Place place, u32 bytes) {
  Values offsets;
  offsets[lane] = place.offset;
  check_races(context, *place.region, {.record = record, .lanes = lane_bit(lane), .offsets = offsets, .bytes = bytes});
}

}  // namespace ptxx::simulator
