// What a warp's access costs the memory system.
#include "access/places.hpp"

#include <algorithm>

namespace ptxx::simulator {
namespace {

constexpr u64 sector_bytes = 32;
constexpr u32 bank_bytes = 4;
constexpr u32 bank_count = 32;

/// The distinct units of `unit_bytes` in which the lanes' accesses start.
std::span<const u64> distinct_units(LaneMask lanes, const Places& places, u64 unit_bytes, Values& units) {
  u64* end = units.data();
  u64 highest = 0;
  for (const u32 lane : EachLane{lanes}) {
    const u64 unit = places[lane].generic_address() / unit_bytes;
    // Addresses mostly rise from lane to lane, and then need no search.
    if (end == units.data() || unit > highest || (unit != end[-1] && std::find(units.data(), end, unit) == end)) {
      *end++ = unit;
    }
    highest = std::max(highest, unit);
  }
  return {units.data(), end};
}

/// Wide accesses are served half a warp, or a quarter, at a time. Lanes that want the same word share one pass.
u64 bank_conflicts(LaneMask lanes, const Places& places, u32 bytes) {
  const u32 unit_bytes = std::max(bytes, bank_bytes);
  const u32 lanes_at_once = bank_count * bank_bytes / unit_bytes;
  u64 conflicts = 0;
  for (u32 first = 0; first < warp_size; first += lanes_at_once) {
    const auto group = static_cast<LaneMask>(lanes & low_bits(lanes_at_once) << first);
    Values units;
    std::array<u32, bank_count> passes{};
    for (const u64 unit : distinct_units(group, places, unit_bytes, units)) { ++passes[unit % lanes_at_once]; }
    conflicts += std::max(std::ranges::max(passes), 1U) - 1;
  }
  return conflicts;
}

}  // namespace

void count_traffic(const Context& context, LaneMask lanes, const Places& places, u32 bytes) {
  LaneMask global = 0;
  LaneMask shared = 0;
  for (const u32 lane : EachLane{context.step->access.space == Space::constant ? 0 : lanes}) {
    global |= places[lane].region->space == Space::global ? lane_bit(lane) : 0;
    shared |= places[lane].region->space == Space::shared ? lane_bit(lane) : 0;
  }
  Counts& counts = context.launch.counts[context.step->site];
  if (global != 0) {
    Values sectors;
    ++counts.global_requests;
    counts.global_sectors += distinct_units(global, places, sector_bytes, sectors).size();
  }
  if (shared != 0) {
    ++counts.shared_requests;
    counts.bank_conflicts += bank_conflicts(shared, places, bytes);
  }
}

}  // namespace ptxx::simulator
