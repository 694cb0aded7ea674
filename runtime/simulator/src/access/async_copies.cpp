// Asynchronous copies. The bytes move at once, but the accesses belong to an agent of their own, which no thread is
// ordered after until it has waited for the copy. Using the data too early is then an ordinary race.
#include "access/handlers.hpp"
#include "access/places.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::simulator {
namespace {

constexpr u32 bulk_unit = 16;

void require_defined_sources(const Context& context) {
  for (const Slot slot : context.step->sources) { require_defined(context, slot, "as an address or size"); }
}

Record copy_record(const Context& context, Channel channel, bool writes) {
  Record record = record_of(context, writes);
  record.channel = channel;
  record.async_proxy = channel != Channel::copy;
  return record;
}

/// Checks a range in the widest aligned pieces that it has.
void check_range(const Context& context, u32 lane, const Record& record, Place place, u64 bytes) {
  while (context.checked() && bytes > 0) {
    const auto piece = static_cast<u32>(std::bit_floor(std::min<u64>(bytes, bulk_unit)));
    check_races(context, lane, record, place, piece);
    place.offset += piece;
    bytes -= piece;
  }
}

u64 bulk_size(const Context& context, std::size_t source, u32 lane) {
  const u64 bytes = context.source(source, lane);
  if (bytes % bulk_unit != 0) {
    report(context, lane, "misaligned access", fmt::format("gives a size of {}, which is no multiple of 16,", bytes));
  }
  return bytes;
}

/// A bulk store is how values leave the block, so what it finds uninitialised counts as stored.
void poison_undefined_units(const Context& context, u32 lane, Place place, u64 bytes) {
  for (u64 end = place.offset + bytes; place.region->states != nullptr && place.offset < end;
       place.offset += bulk_unit) {
    const std::span states{place.region->states + place.offset, bulk_unit};
    if (std::ranges::count(states, ByteState::untouched) == bulk_unit) { poison(context, lane, place, bulk_unit); }
    if (const auto found = std::ranges::find(states, ByteState::poisoned); found != states.end()) {
      poison(context, lane, {place.region, place.offset + static_cast<u64>(found - states.begin())}, 1);
    }
  }
}

void count_bulk_traffic(const Context& context, u64 bytes) {
  Counts& counts = context.launch.counts[context.step->site];
  ++counts.global_requests;
  counts.global_sectors += (bytes + 31) / 32;
}

std::vector<u32>& groups_of(const Context& context, u32 lane) {
  CopyGroups& groups = context.warp.groups[lane];
  return static_cast<GroupKind>(context.step->variant) == GroupKind::copies ? groups.copies : groups.bulk;
}

}  // namespace

void copy_async(Context& context) {
  require_defined_sources(context);
  const u32 size = context.step->access.bytes();
  Places targets;
  Places origins;
  locate_lanes(context, true, targets);
  LaneMask reading = 0;
  for (const u32 lane : EachLane{context.lanes}) {
    const Place to = targets[lane];
    const u64 bytes = context.source(2, lane);
    if (bytes > size) {
      report(context, lane, "out-of-bounds access", fmt::format("copies {} bytes into {}", bytes, size));
    }
    check_range(context, lane, copy_record(context, Channel::copy, true), to, size);
    to.region->fill(to.offset + bytes, size - bytes, 0);
    if (bytes == 0) { continue; }
    const Place from = locate(context, lane, {Space::global, context.source(1, lane), bytes, size, false});
    origins.set(lane, from);
    reading |= lane_bit(lane);
    check_range(context, lane, copy_record(context, Channel::copy, false), from, bytes);
    to.region->copy_from(*from.region, from.offset, to.offset, bytes);
  }
  if (context.launch.settings.profile) { count_traffic(context, reading, origins, size); }
}

void copy_bulk(Context& context) {
  require_defined_sources(context);
  const Space to_space = context.step->access.space;
  const bool loads = to_space == Space::shared;
  for (const u32 lane : EachLane{context.lanes}) {
    const u64 bytes = bulk_size(context, 2, lane);
    if (bytes == 0) { continue; }
    const Place to = locate(context, lane, {to_space, context.source(0, lane), bytes, bulk_unit, true});
    const Place from = locate(
        context, lane, {loads ? Space::global : Space::shared, context.source(1, lane), bytes, bulk_unit, false});
    Record reading = copy_record(context, loads ? Channel::ticket : Channel::bulk_read, false);
    Record writing = copy_record(context, loads ? Channel::ticket : Channel::bulk_write, true);
    if (loads) { reading.time = writing.time = ++context.launch.order.tickets; }
    check_range(context, lane, reading, from, bytes);
    check_range(context, lane, writing, to, bytes);
    to.region->copy_from(*from.region, from.offset, to.offset, bytes);
    count_bulk_traffic(context, bytes);
    if (loads) {
      complete_bytes(context, lane, context.source(3, lane), bytes, reading.time);
    } else {
      poison_undefined_units(context, lane, to, bytes);
      reading.thread += lane;
      context.warp.groups[lane].bulk_read = reading;
      context.warp.has_groups = context.checked();
    }
  }
}

void prefetch_bulk(Context& context) {
  require_defined_sources(context);
  for (const u32 lane : EachLane{context.lanes}) {
    const u64 bytes = bulk_size(context, 1, lane);
    if (bytes != 0) {
      std::ignore = locate(context, lane, {Space::global, context.source(0, lane), bytes, bulk_unit, false});
    }
  }
}

void commit_group(Context& context) {
  if (!context.checked()) { return; }
  for (const u32 lane : EachLane{context.lanes}) { groups_of(context, lane).push_back(context.block.order.now); }
  context.warp.has_groups = true;
  ++context.block.order.now;
}

void wait_for_groups(Context& context) {
  const auto kind = static_cast<GroupKind>(context.step->variant);
  const u64 unfinished = context.source(0, 0);
  for (const u32 lane : EachLane{context.lanes}) {
    std::vector<u32>& groups = groups_of(context, lane);
    if (groups.size() <= unfinished) { continue; }
    const auto end = groups.end() - static_cast<std::ptrdiff_t>(unfinished);
    const u32 thread = context.warp.order.first_thread + lane;
    Clock& known = context.warp.order.threads[lane].known;
    known.raise(kind == GroupKind::copies ? Channel::copy : Channel::bulk_read, thread, *(end - 1));
    if (kind == GroupKind::bulk) { known.raise(Channel::bulk_write, thread, *(end - 1)); }
    context.warp.order.knowing |= lane_bit(lane);
    if (kind != GroupKind::bulk_reads) { groups.erase(groups.begin(), end); }
  }
}

}  // namespace ptxx::simulator
