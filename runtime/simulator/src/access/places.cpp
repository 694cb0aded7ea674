#include "access/places.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::simulator {
namespace {

constexpr u64 array_stride = u64{1} << array_stride_bits;

/// The part of an address space that one region fills.
struct Extent {
  Region* region = nullptr;
  u64 start = 0;
  u64 bytes = 0;
  /// Where `start` is in the region.
  u64 offset = 0;

  [[nodiscard]] bool holds(u64 address, u64 size) const { return size <= bytes && address - start <= bytes - size; }
};

/// The array that an address is in, or just before.
u64 nearest_array(u64 address) { return (address + array_stride / 4) / array_stride - 1; }

/// For global memory, the region that holds the whole request. For other spaces, the nearest one.
Extent extent_near(const Context& context, u32 lane, const Request& request) {
  Launch& launch = context.launch;
  const Space space = request.space == Space::generic ? space_of(request.address) : request.space;
  const u64 window = request.space == Space::generic ? window_of(space) : 0;
  const u64 array = nearest_array(request.address - window);
  const auto whole = [](Region* region, u64 start) { return Extent{region, start, region->size}; };
  switch (space) {
    case Space::shared:
      return array < context.block.shared.size() ? whole(&context.block.shared[array], window + array_address(array))
                                                 : Extent{};
    case Space::constant:
      return array < launch.constants.size() && !request.writes
                 ? whole(launch.constants[array], window + array_address(array))
                 : Extent{};
    case Space::parameter: return request.writes ? Extent{} : whole(&launch.parameters, window);
    case Space::local:
      return {&context.warp.local, window, launch.kernel.local_bytes, lane * launch.kernel.local_bytes};
    default: {
      Region* region = launch.memory.find(request.address, request.bytes);
      return region != nullptr ? whole(region, region->address) : Extent{};
    }
  }
}

std::string describe_request(const Context& context, const Request& request, const Extent& extent) {
  const Space space = request.space == Space::generic ? space_of(request.address) : request.space;
  std::string where = fmt::format("at address {:#x}, which is in no array that it may access,", request.address);
  if (extent.region != nullptr) {
    where = describe_stray(*extent.region, extent.region->address + request.address - extent.start);
  } else if (space == Space::global) {
    where = context.launch.memory.describe_stray(request.address);
  }
  return fmt::format("{} {} bytes {}", request.writes ? "writes" : "reads", request.bytes, where);
}

Extent checked_extent(const Context& context, u32 lane, const Request& request) {
  const Extent extent = extent_near(context, lane, request);
  if (extent.region == nullptr || !extent.holds(request.address, request.bytes)) {
    report(context, lane, "out-of-bounds access", describe_request(context, request, extent));
  }
  if ((request.address & (request.alignment - 1)) != 0) {
    report(
        context, lane, "misaligned access",
        fmt::format("{}, which is not aligned to {},", describe_request(context, request, extent), request.alignment));
  }
  return extent;
}

std::string_view verb_of(const Record& record, bool past) {
  if (record.channel != Channel::thread) {
    return record.writes ? "copies asynchronously into it" : "copies asynchronously from it";
  }
  if (record.writes) { return past ? "wrote it" : "writes it"; }
  return past ? "read it" : "reads it";
}

std::string_view missing_order(const Context& context, const Race& race) {
  if (context.ordering().precedes(race.earlier, race.lane)) { return "with no fence.proxy.async between them"; }
  if (race.earlier.channel != Channel::thread) { return "and that copy was not waited for"; }
  if (race.earlier.strong && race.later.strong) { return "and the scope of one does not include the other"; }
  return context.ordering().in_block(race.earlier) ? "with no barrier between them"
                                                   : "with no release and acquire between them";
}

[[noreturn]] void report_race(const Context& context, const Race& race, Place place) {
  const Launch& launch = context.launch;
  const u32 bits = launch.order.thread_bits;
  const auto describe_access = [&](const Record& record, bool past) {
    return fmt::format("{} {} at {}",
                       describe_thread(launch.shape, record.thread >> bits, record.thread % (1U << bits)),
                       verb_of(record, past), describe_site(launch.kernel, record.site));
  };
  report(launch, place.region->space == Space::shared ? "race on shared memory" : "race on global memory",
         fmt::format("at offset {} of {}, {} after {}, {}", place.offset, describe(*place.region),
                     describe_access(race.later, false), describe_access(race.earlier, true),
                     missing_order(context, race)));
}

}  // namespace

Place locate(const Context& context, u32 lane, const Request& request) {
  const Extent extent = checked_extent(context, lane, request);
  return {extent.region, request.address - extent.start + extent.offset};
}

void locate_lanes(const Context& context, bool writes, Places& places) {
  const Step& step = *context.step;
  require_defined(context, step.sources[0], "as an address");
  const u64 bytes = step.access.bytes();
  const u64 address_mask = low_bits(step.sources[0].wide ? 64 : 32);
  Values& offsets = places.offsets = context.warp.registers.get_all(step.sources[0]);
  const auto request_of = [&](u64 base) {
    return Request{step.access.space, (base + step.offset) & address_mask, bytes, bytes, writes};
  };

  // Lanes mostly access one region, which is then looked up once. Local memory differs for each.
  const u32 first = first_lane(context.lanes);
  const Extent extent = checked_extent(context, first, request_of(offsets[first]));
  const u64 start = extent.start;
  const u64 last = extent.bytes - bytes;
  const u64 displacement = step.offset;
  u64 outside = 0;
  u64 addresses = 0;
  const auto place_lane = [&](u32 lane) {
    const u64 address = (offsets[lane] + displacement) & address_mask;
    offsets[lane] = address - start;
    outside |= (address - start) | (last - (address - start));
    addresses |= address;
  };
  for_each_lane(context.lanes, place_lane);
  if (outside >> 63 == 0 && (addresses & (bytes - 1)) == 0) {
    places.common = extent.region;
    for (const u32 lane : EachLane{extent.region->space == Space::local ? context.lanes : 0}) {
      offsets[lane] += lane * extent.bytes;
    }
  } else {
    for (const u32 lane : EachLane{context.lanes}) {
      places.set(lane, locate(context, lane, request_of(context.source(0, lane))));
    }
  }
  if (context.launch.settings.profile) { count_traffic(context, context.lanes, places, step.access.bytes()); }
}

void check_races(const Context& context, Region& region, Attempt attempt) {
  if (region.space != Space::global && region.space != Space::shared) { return; }
  if (region.history.empty() && region.space == Space::global) { context.launch.accessed.emplace_back(&region); }
  attempt.block_private = region.space == Space::shared;
  attempt.misalignment = region.address % max_cell_bytes;
  if (const std::optional<Race> race = region.history.add(context.ordering(), attempt)) {
    report_race(context, *race, {&region, attempt.offsets[race->lane]});
  }
}

void check_races(const Context& context, u32 lane, const Record& record, Place place, u32 bytes) {
  Values offsets;
  offsets[lane] = place.offset;
  check_races(context, *place.region, {.record = record, .lanes = lane_bit(lane), .offsets = offsets, .bytes = bytes});
}

void note_poll(Context& context, u64 address) {
  Warp& warp = context.warp;
  const u64 poll = address ^ (u64{context.step_index() + 1} << 36);
  if (std::ranges::find(warp.polls, poll) == warp.polls.end()) {
    warp.polls[warp.next_poll++ % warp.polls.size()] = poll;
  } else {
    warp.is_spinning = true;
    ++context.launch.idle_polls;
  }
}

}  // namespace ptxx::simulator
