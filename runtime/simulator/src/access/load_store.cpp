#include "access/handlers.hpp"
#include "access/places.hpp"

#include <cstring>

namespace ptxx::simulator {
namespace {

template <class T>
using Register = std::conditional_t<sizeof(T) == sizeof(u64), u64, u32>;

template <class T>
T read_as(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

void order_reads(Context& context, const Places& places) {
  const Access& access = context.step->access;
  if (access.semantics.strong) { note_poll(context, places[first_lane(context.lanes)].generic_address()); }
  if (!context.checked() || access.space >= Space::local) { return; }
  for (const u32 lane : EachLane{context.lanes}) {
    // An acquire is ordered after the release that it reads.
    if (access.semantics.strong) {
      context.ordering().observe(lane, places[lane].generic_address(), access.bytes(), access.semantics);
    }
    check_races(context, lane, record_of(context, lane, false), places[lane], access.bytes());
  }
}

/// The lanes stored in order from `turn` on, and `changed` are those whose stores changed the memory.
void order_writes(Context& context, const Places& places, u32 turn, LaneMask changed) {
  const Step& step = *context.step;
  const u32 bytes = step.access.bytes();
  LaneMask undefined = 0;
  for (u32 element = 0; element < step.access.count; ++element) {
    undefined |= context.warp.registers.doubt(step.sources[1 + element]).undefined;
  }
  for (const u32 lane : EachLane{undefined & context.lanes}) { store_definedness(context, lane, 1, places[lane]); }
  for (const u32 position : EachLane{std::rotr(context.lanes, static_cast<int>(turn))}) {
    const u32 lane = (position + turn) % warp_size;
    check_races(context, lane, record_of(context, lane, true), places[lane], bytes, !has_lane(changed, lane));
    if (step.access.semantics.strong) {
      context.ordering().publish(lane, places[lane].generic_address(), bytes, step.access.semantics);
    }
  }
}

template <class T>
void load(Context& context) {
  const Step& step = *context.step;
  Registers& registers = context.warp.registers;
  const LaneMask lanes = context.lanes;
  Places places;
  locate_lanes(context, false, places);
  for (u32 element = 0; element < step.access.count; ++element) {
    const Slot slot = step.results[element];
    const u64 skip = element * sizeof(T);
    auto* values = static_cast<Register<T>*>(registers.writable(slot));
    for (const u32 lane : EachLane{lanes}) {
      values[lane] = static_cast<Register<T>>(read_as<T>(places[lane].data() + skip));
    }
    registers.define(slot, lanes);
    for (const u32 lane : EachLane{context.checked() ? lanes : 0}) {
      const auto [region, offset] = places[lane];
      if (region->states != nullptr && read_as<T>(region->states + offset + skip) != static_cast<T>(~u64{0})) {
        load_definedness(context, lane, slot, {region, offset + skip});
      }
    }
  }
  order_reads(context, places);
}

template <class T>
void store(Context& context) {
  const Step& step = *context.step;
  const LaneMask lanes = context.lanes;
  Places places;
  locate_lanes(context, true, places);
  LaneMask changed = 0;
  // Of several lanes that store to one address, the seed chooses which does so last.
  const u32 turn = context.launch.random.below(warp_size);
  const LaneMask turned = std::rotr(lanes, static_cast<int>(turn));
  for (u32 element = 0; element < step.access.count; ++element) {
    const Values values = context.warp.registers.get_all(step.sources[1 + element]);
    for (const u32 position : EachLane{turned}) {
      const u32 lane = (position + turn) % warp_size;
      const auto value = static_cast<T>(values[lane]);
      std::byte* to = places[lane].data() + element * sizeof(T);
      changed |= LaneMask{read_as<T>(to) != value} << lane;
      std::memcpy(to, &value, sizeof(T));
    }
    for (const u32 lane : EachLane{context.checked() ? lanes : 0}) {
      const auto [region, offset] = places[lane];
      if (region->states != nullptr) {
        std::memset(region->states + offset + element * sizeof(T), static_cast<int>(ByteState::defined), sizeof(T));
      }
    }
  }
  if (changed != 0 && step.access.space != Space::local) { context.launch.idle_polls = 0; }
  if (context.checked()) { order_writes(context, places, turn, changed); }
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
    Values values;
    values.fill(access.is_signed && value >> (bits - 1) != 0 ? value | ~low_bits(bits) : value);
    context.warp.registers.set_all(context.step->results[element], context.lanes, values);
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
