#include "access/handlers.hpp"
#include "access/places.hpp"
#include "arithmetic/lanewise.hpp"

#include <cstring>

namespace ptxx::simulator {
namespace {

template <class T>
T read_as(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

/// Calls `visit(lane, address)` if the access is strong.
void for_each_strong(const Context& context, const Places& places, auto visit) {
  for (const u32 lane : EachLane{context.step->access.semantics.strong ? context.lanes : 0}) {
    visit(lane, places[lane].generic_address());
  }
}

void order_reads(const Context& context, const Places& places) {
  const Access& access = context.step->access;
  // An acquire is ordered after the release that it reads.
  for_each_strong(context, places, [&](u32 lane, u64 address) {
    context.ordering().observe(lane, address, access.bytes(), access.semantics);
  });
  for_each_region(places, context.lanes, [&](Region& region, LaneMask lanes) {
    check_races(context, region, {record_of(context, false), lanes, places.offsets, access.bytes()});
  });
}

template <class T>
void load_element(const Context& context, const Region& region, LaneMask lanes, const Values& offsets, u32 element) {
  Registers& registers = context.warp.registers;
  const Slot slot = context.step->results[element];
  const u64 skip = element * sizeof(T);
  const std::byte* data = region.data + skip;
  auto* values = static_cast<Stored<T>*>(registers.writable(slot));
  for_each_lane(lanes, [&](u32 lane) { values[lane] = static_cast<Stored<T>>(read_as<T>(data + offsets[lane])); });
  registers.define(slot, lanes);
  if (region.states == nullptr) { return; }

  constexpr auto all_defined = static_cast<T>(~u64{0});
  const ByteState* states = region.states + skip;
  T common = all_defined;
  for_each_lane(lanes, [&](u32 lane) { common &= read_as<T>(states + offsets[lane]); });
  for (const u32 lane : EachLane{common == all_defined ? 0 : lanes}) {
    load_definedness(context, lane, slot, states + offsets[lane]);
  }
}

template <class T>
void load(Context& context) {
  const Access& access = context.step->access;
  Places places;
  locate_lanes(context, false, places);
  for_each_region(places, context.lanes, [&](const Region& region, LaneMask lanes) {
    for (u32 element = 0; element < access.count; ++element) {
      load_element<T>(context, region, lanes, places.offsets, element);
    }
  });
  if (access.semantics.strong) { note_poll(context, places[first_lane(context.lanes)].generic_address()); }
  if (context.checked() && access.space < Space::local) { order_reads(context, places); }
}

/// Stores in order from lane `turn` on. Returns the lanes that changed the memory.
template <class T>
LaneMask store_element(const Context& context, const Region& region, LaneMask lanes, const Values& offsets, u32 element,
                       u32 turn) {
  const auto* values = static_cast<const Stored<T>*>(context.warp.registers.data(context.step->sources[1 + element]));
  std::byte* data = region.data + element * sizeof(T);
  LaneMask changed = 0;
  for_each_lane(std::rotr(lanes, static_cast<int>(turn)), [&](u32 position) {
    const u32 lane = (position + turn) % warp_size;
    const auto value = static_cast<T>(values[lane]);
    changed |= read_as<T>(data + offsets[lane]) != value ? lane_bits[lane] : 0;
    std::memcpy(data + offsets[lane], &value, sizeof(T));
  });
  if (region.states != nullptr) {
    ByteState* states = region.states + element * sizeof(T);
    for_each_lane(
        lanes, [&](u32 lane) { std::memset(states + offsets[lane], static_cast<int>(ByteState::defined), sizeof(T)); });
  }
  return changed;
}

void finish_checked_store(const Context& context, const Places& places) {
  const Access& access = context.step->access;
  LaneMask undefined = 0;
  for (u32 element = 0; element < access.count; ++element) {
    undefined |= context.warp.registers.doubt(context.step->sources[1 + element]).undefined;
  }
  for (const u32 lane : EachLane{undefined & context.lanes}) { store_definedness(context, lane, 1, places[lane]); }
  for_each_strong(context, places, [&](u32 lane, u64 address) {
    context.ordering().publish(lane, address, access.bytes(), access.semantics);
  });
}

template <class T>
void store(Context& context) {
  const Access& access = context.step->access;
  Places places;
  locate_lanes(context, true, places);
  // Of several lanes that store to one address, the seed chooses which does so last.
  const u32 turn = context.launch.random.below(warp_size);
  for_each_region(places, context.lanes, [&](Region& region, LaneMask lanes) {
    LaneMask changed = 0;
    for (u32 element = 0; element < access.count; ++element) {
      changed |= store_element<T>(context, region, lanes, places.offsets, element, turn);
    }
    if (changed != 0 && region.space != Space::local) { context.launch.idle_polls = 0; }
    if (context.checked()) {
      check_races(context, region, {record_of(context, true), lanes, places.offsets, access.bytes(), turn, ~changed});
    }
  });
  if (context.checked()) { finish_checked_store(context, places); }
}

}  // namespace

Handler load_handler(const Access& access) {
  switch (access.element_bytes) {
    case 1: return access.is_signed ? load<i8> : load<u8>;
    case 2: return access.is_signed ? load<i16> : load<u16>;
    case 4: return load<u32>;
    default: return load<u64>;
  }
}

Handler store_handler(const Access& access) {
  constexpr std::array<Handler, 4> by_size{store<u8>, store<u16>, store<u32>, store<u64>};
  return by_size[static_cast<u32>(std::countr_zero(access.element_bytes))];
}

void load_parameter(Context& context) {
  const Access& access = context.step->access;
  const Place place = locate(context, first_lane(context.lanes),
                             {Space::parameter, context.step->offset, access.bytes(), access.bytes(), false});
  for (u32 element = 0; element < access.count; ++element) {
    u64 value = 0;
    std::memcpy(&value, place.data() + std::size_t{element} * access.element_bytes, access.element_bytes);
    const u32 bits = 8U * access.element_bytes;
    context.warp.registers.broadcast(context.step->results[element], context.lanes,
                                     access.is_signed && value >> (bits - 1) != 0 ? value | ~low_bits(bits) : value);
  }
}

void copy_in_frame(Context& context) {
  for (const u32 lane : EachLane{context.lanes}) {
    const u64 frame = context.warp.registers.get(frame_slot, lane);
    const u64 bytes = context.source(2, lane);
    const Place from = locate(context, lane, {Space::local, frame + context.source(0, lane), bytes, 1, false});
    const Place to = locate(context, lane, {Space::local, frame + context.source(1, lane), bytes, 1, true});
    to.region->copy_from(*from.region, from.offset, to.offset, bytes);
  }
}

}  // namespace ptxx::simulator
