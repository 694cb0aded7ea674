// From addresses to regions, with the checks that every access shares.
#pragma once

#include "execute/findings.hpp"

namespace ptxx::simulator {

struct Place {
  Region* region;
  u64 offset;

  [[nodiscard]] std::byte* data() const { return region->data + offset; }
  /// It differs between the blocks of a cluster.
  [[nodiscard]] u64 generic_address() const {
    return window_of(region->space) + (u64{region->rank} << rank_shift) + region->address + offset;
  }
};

/// A place for each lane.
struct Places {
  /// The region of all lanes, or null if they differ.
  Region* common = nullptr;
  std::array<Region*, warp_size> regions;
  Values offsets;

  Place operator[](u32 lane) const { return {common != nullptr ? common : regions[lane], offsets[lane]}; }
  void set(u32 lane, Place place) {
    regions[lane] = place.region;
    offsets[lane] = place.offset;
  }
};

/// Calls `visit(region, lanes)` for each region that the lanes access.
void for_each_region(const Places& places, LaneMask lanes, auto visit) {
  if (places.common != nullptr) {
    visit(*places.common, lanes);
  } else {
    for (const u32 lane : EachLane{lanes}) { visit(*places.regions[lane], lane_bit(lane)); }
  }
}

/// A range of bytes that a lane wants.
struct Request {
  Space space;
  u64 address;
  u64 bytes;
  u64 alignment;
  bool writes;
};

/// Reports a range that is out of bounds or misaligned.
[[nodiscard]] Place locate(const Context& context, u32 lane, const Request& request);
/// Locates the step's own access for each running lane, and counts it in the profile.
void locate_lanes(const Context& context, bool writes, Places& places);
/// The shared address that ends in these 18 bits, which are all that a matrix descriptor keeps.
[[nodiscard]] u64 whole_shared_address(const Block& block, u64 low_bits);
/// Counts the sectors and bank conflicts of a warp's access.
void count_traffic(const Context& context, LaneMask lanes, const Places& places, u32 bytes);

/// The step's access, as the race detector will remember it.
[[nodiscard]] inline Record record_of(const Context& context, bool writes) {
  const Semantics& semantics = context.step->access.semantics;
  return Record{.thread = context.warp.order.first_thread,
                .time = context.block.order.now,
                .site = context.step->site % max_sites,
                .channel = context.step->access.never_written ? Channel::read_only : Channel::thread,
                .writes = writes,
                .strong = semantics.strong,
                .scope = semantics.scope,
                .async_proxy = false};
}

/// Reports a race between the attempt and an earlier access.
void check_races(const Context& context, Region& region, Attempt attempt);
/// The same for one lane. `bytes` is a power of two.
void check_races(const Context& context, u32 lane, const Record& record, Place place, u32 bytes);
/// A read by the running warp's asynchronous matrix multiplication, which lasts until its group is waited for.
void check_matrix_read(const Context& context, Place place, u64 bytes);

/// Notes a read that another thread may be expected to answer. Repeating it makes the lanes yield.
void note_poll(Context& context, u64 address);

/// Gives a loaded register the definedness of the bytes that it came from.
void load_definedness(const Context& context, u32 lane, Slot slot, const ByteState* states);
/// Gives a lane's stored bytes the definedness of its sources, from `first_source` on.
void store_definedness(const Context& context, u32 lane, std::size_t first_source, Place place);
/// Marks bytes as holding an uninitialised value that this lane stored.
void poison(const Context& context, u32 lane, Place place, u64 bytes);

}  // namespace ptxx::simulator
