// Atomic updates, which a warp's lanes make in a seeded order.
#include "access/handlers.hpp"
#include "access/places.hpp"

#include <algorithm>
#include <cstring>

namespace ptxx::simulator {
namespace {

/// One in this many atomic instructions ends its warp's turn, so that warps interleave on a contended address.
constexpr u32 atomics_per_switch = 4;

/// What the lanes of one instruction did.
struct Outcome {
  /// All but those whose comparison failed.
  LaneMask stored = 0;
  bool changed = false;
};

/// The first source that is stored as it is, or 0 if it is combined with the memory.
std::size_t copied_source(const Step& step) {
  if (step.variant == compares_first) { return 1U + step.access.count; }
  return step.combine == nullptr ? 1 : 0;
}

/// Follows an update in which the memory or an operand is not wholly defined.
void track_undefined(const Context& context, u32 lane, Place place, bool stores) {
  const Step& step = *context.step;
  std::array<ByteState, 16> before{};
  std::copy_n(place.region->states + place.offset, step.access.bytes(), before.begin());
  if (copied_source(step) == 0) {
    poison(context, lane, place, step.access.bytes());
  } else if (stores) {
    store_definedness(context, lane, copied_source(step), place);
  }
  for (std::size_t index = 0; index < step.access.count && !step.results[index].constant; ++index) {
    load_definedness(context, lane, step.results[index], &before[index * step.access.element_bytes]);
  }
}

template <class T, std::size_t Count>
void update_lane(const Context& context, u32 lane, Place place, LaneMask undefined, Outcome& outcome) {
  using Elements = std::array<T, Count>;
  const Step& step = *context.step;
  const auto sources_from = [&](std::size_t first) {
    Elements elements;
    for (std::size_t index = 0; index < Count; ++index) {
      elements[index] = static_cast<T>(context.source(first + index, lane));
    }
    return elements;
  };
  Elements old;
  std::memcpy(&old, place.data(), sizeof(old));
  Elements next = sources_from(1);
  const bool stores = step.variant != compares_first || next == old;
  if (step.variant == compares_first) { next = stores ? sources_from(copied_source(step)) : old; }
  for (std::size_t index = 0; index < Count; ++index) {
    if (step.combine != nullptr) {
      next[index] = static_cast<T>(step.combine(old[index], next[index], place.region->space));
    }
    if (!step.results[index].constant) { context.warp.registers.set(step.results[index], lane, old[index]); }
    outcome.changed |= next[index] != old[index];
  }
  std::memcpy(place.data(), &next, sizeof(next));
  outcome.stored |= LaneMask{stores} << lane;

  if (place.region->states == nullptr) { return; }
  Elements states;
  std::memcpy(&states, place.region->states + place.offset, sizeof(states));
  if (has_lane(undefined, lane) ||
      std::ranges::any_of(states, [](T state) { return state != static_cast<T>(~u64{0}); })) {
    track_undefined(context, lane, place, stores);
  }
}

void check_updates(const Context& context, const Places& places, LaneMask lanes, bool writes) {
  if (lanes == 0) { return; }
  for_each_region(places, lanes, [&](Region& region, LaneMask own) {
    check_races(context, region, {record_of(context, writes), own, places.offsets, context.step->access.bytes()});
  });
}

void order_updates(const Context& context, const Places& places, u32 scramble, LaneMask stored) {
  const Access& access = context.step->access;
  const Ordering ordering = context.ordering();
  if (!ordering.may_synchronise(access.semantics)) {
    check_updates(context, places, stored, true);
    check_updates(context, places, context.lanes & ~stored, false);
    return;
  }
  for (u32 position = 0; position < warp_size; ++position) {
    const u32 lane = position ^ scramble;
    if (!has_lane(context.lanes, lane)) { continue; }
    const u64 address = places[lane].generic_address();
    if (!context.step->results[0].constant) { ordering.observe(lane, address, access.bytes(), access.semantics); }
    check_updates(context, places, lane_bit(lane), has_lane(stored, lane));
    if (has_lane(stored, lane)) { ordering.publish(lane, address, access.bytes(), access.semantics); }
  }
}

template <class T, std::size_t Count>
void update(Context& context) {
  const Step& step = *context.step;
  Places places;
  locate_lanes(context, true, places);
  LaneMask undefined = 0;
  for (const Slot slot : step.sources) { undefined |= context.warp.registers.doubt(slot).undefined; }
  for (const Slot slot : step.results) {
    if (!slot.constant) { context.warp.registers.define(slot, context.lanes & ~undefined); }
  }

  const u32 scramble = context.launch.random.below(warp_size);
  Outcome outcome;
  for (u32 position = 0; position < warp_size; ++position) {
    const u32 lane = position ^ scramble;
    if (has_lane(context.lanes, lane)) { update_lane<T, Count>(context, lane, places[lane], undefined, outcome); }
  }
  if (context.checked()) { order_updates(context, places, scramble, outcome.stored); }

  if (outcome.changed) {
    context.launch.idle_polls = 0;
    context.ends_turn = context.launch.random.below(atomics_per_switch) == 0;
  } else if (!step.results[0].constant) {
    note_poll(context, places[first_lane(context.lanes)].generic_address());
  }
}

}  // namespace

Handler atomic_handler(const Access& access) {
  constexpr std::array<std::array<Handler, 3>, 4> handlers{{{},
                                                            {update<u16, 1>, update<u16, 2>, update<u16, 4>},
                                                            {update<u32, 1>, update<u32, 2>, update<u32, 4>},
                                                            {update<u64, 1>, update<u64, 2>, nullptr}}};
  return handlers[static_cast<u32>(std::countr_zero(access.element_bytes))][access.count / 2];
}

}  // namespace ptxx::simulator
