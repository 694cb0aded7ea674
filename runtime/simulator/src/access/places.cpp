#include "access/places.hpp"

#include "execute/clusters.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::simulator {
namespace {

/// The part of an address space that one array fills.
struct Extent {
  Region* region = nullptr;
  u64 start = 0;
  u64 bytes = 0;
  /// Where `start` is in the region.
  u64 offset = 0;
  /// The array, if it is only part of the region.
  const std::string* name = nullptr;

  [[nodiscard]] bool holds(u64 address, u64 size) const { return size <= bytes && address - start <= bytes - size; }
};

Extent shared_extent(const Context& context, u64 window, u64 address) {
  const std::vector<SharedArray>& arrays = context.launch.kernel.shared_arrays;
  Block* block = &context.block;
  if (nearest_array(address) >= arrays.size()) {
    const u64 rank = (address >> rank_shift) - 1;
    if (rank >= block->cluster->blocks.size()) { return {}; }
    block = &block->cluster->blocks[rank];
    window += address & rank_field;
    address &= ~rank_field;
  }
  const u64 index = nearest_array(address);
  if (index >= arrays.size()) { return {}; }
  const SharedArray& array = arrays[index];
  Region& region = block->shared[array.pool.value_or(index)];
  return {&region, window + array.address, array.pool ? array.bytes : region.size, array.start,
          array.pool ? &array.name : nullptr};
}

Extent local_extent(const Context& context, u32 lane, u64 window, u64 address) {
  const Kernel& kernel = context.launch.kernel;
  const u64 index = nearest_array(address, local_stride_bits);
  const u64 own = lane * kernel.local_bytes;
  if (index >= kernel.local_arrays.size()) { return {&context.warp.local, window, kernel.local_bytes, own}; }
  const auto& [name, offset, bytes] = kernel.local_arrays[index];
  return {&context.warp.local, window + local_array_address(index) + offset, bytes, own + offset, &name};
}

/// For global memory, the region that holds the whole request. For other spaces, the nearest one.
Extent extent_near(const Context& context, u32 lane, const Request& request) {
  Launch& launch = context.launch;
  const Space space = request.space == Space::generic ? space_of(request.address) : request.space;
  const u64 window = request.space == Space::generic ? window_of(space) : 0;
  const u64 array = nearest_array(request.address - window);
  const auto whole = [](Region* region, u64 start) { return Extent{region, start, region->size}; };
  switch (space) {
    case Space::shared: return shared_extent(context, window, request.address - window);
    case Space::constant:
      return array < launch.constants.size() && !request.writes
                 ? whole(launch.constants[array], window + array_address(array))
                 : Extent{};
    case Space::parameter: return request.writes ? Extent{} : whole(&launch.parameters, window);
    case Space::local: return local_extent(context, lane, window, request.address - window);
    default: {
      Region* region = launch.memory.find(request.address, request.bytes);
      return region != nullptr ? whole(region, region->address) : Extent{};
    }
  }
}

std::string describe_request(const Context& context, const Request& request, const Extent& extent) {
  const Space space = request.space == Space::generic ? space_of(request.address) : request.space;
  std::string where = fmt::format("at address {:#x}, which is in no array that it may access,", request.address);
  if (extent.name != nullptr) {
    where = fmt::format("at offset {} of {} of {} bytes", static_cast<i64>(request.address - extent.start),
                        space == Space::local ? "local array '" + *extent.name + "'" : "a scoped shared array",
                        extent.bytes);
  } else if (space == Space::shared && (request.address & rank_field) != 0 && extent.region == nullptr) {
    where = fmt::format("at address {:#x}, which is in no array of the cluster's {} blocks,", request.address,
                        context.block.cluster->blocks.size());
  } else if (extent.region != nullptr) {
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
  if (extent.region->space == Space::shared && extent.region->rank != context.block.rank) {
    require_running(context, lane, context.owner_of(*extent.region));
  }
  return extent;
}

}  // namespace

Place locate(const Context& context, u32 lane, const Request& request) {
  const Extent extent = checked_extent(context, lane, request);
  return {extent.region, request.address - extent.start + extent.offset};
}

void locate_lanes(const Context& context, bool writes, Places& __restrict places) {
  const Step& step = *context.step;
  require_defined(context, step.sources[0], "as an address");
  const u64 bytes = step.access.bytes();
  const u64 address_mask = low_bits(step.sources[0].wide ? 64 : 32);
  Values& offsets = places.offsets;
  const auto request_of = [&](u64 base) {
    return Request{step.access.space, (base + step.offset) & address_mask, bytes, bytes, writes};
  };

  // Lanes mostly access one region, which is then looked up once. Local memory differs for each.
  const u32 first = first_lane(context.lanes);
  const Extent extent = checked_extent(context, first, request_of(context.source(0, first)));
  const u64 start = extent.start;
  const u64 last = extent.bytes - bytes;
  const u64 displacement = step.offset;
  u64 outside = 0;
  u64 addresses = 0;
  const auto place_lane = [&](u32 lane, u64 base) {
    const u64 address = (base + displacement) & address_mask;
    offsets[lane] = address - start;
    outside |= (address - start) | (last - (address - start));
    addresses |= address;
  };
  const void* bases = context.warp.registers.data(step.sources[0]);
  if (step.sources[0].wide) {
    for_each_lane(context.lanes, [&](u32 lane) { place_lane(lane, static_cast<const u64*>(bases)[lane]); });
  } else {
    for_each_lane(context.lanes, [&](u32 lane) { place_lane(lane, static_cast<const u32*>(bases)[lane]); });
  }
  if (outside >> 63 == 0 && (addresses & (bytes - 1)) == 0) {
    places.common = extent.region;
    const u64 stride = extent.region->space == Space::local ? context.launch.kernel.local_bytes : 0;
    if (stride != 0 || extent.offset != 0) {
      for_each_lane(context.lanes, [&](u32 lane) { offsets[lane] += extent.offset + (lane - first) * stride; });
    }
  } else {
    for (const u32 lane : EachLane{context.lanes}) {
      places.set(lane, locate(context, lane, request_of(context.source(0, lane))));
    }
  }
  if (context.launch.settings.profile) { count_traffic(context, context.lanes, places, step.access.bytes()); }
}

u64 whole_shared_address(const Block& block, u64 low_bits) {
  // The dynamic array comes first, and the parts of it that have bounds of their own later.
  for (auto array = block.shared.rbegin(); array != block.shared.rend(); ++array) {
    const u64 offset = low_bits - array->address % packed_shared_bytes;
    if (offset < array->size) { return array->address + offset; }
  }
  return low_bits;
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
