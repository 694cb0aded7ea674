// Atomic updates, which a warp's lanes make in a seeded order.
#include "access/handlers.hpp"
#include "access/places.hpp"

#include <algorithm>
#include <cstring>

namespace ptxx::simulator {
namespace {

/// One in this many atomic instructions ends its warp's turn, so that warps interleave on a contended address.
constexpr u32 atomics_per_switch = 4;

using Elements = std::array<u64, max_results>;

/// What one lane makes of the memory.
struct Update {
  Elements values;
  bool stores = true;
  /// If the values are simply some sources, the first of those.
  std::size_t copied_source = 0;
};

Elements read_elements(Place place, const Access& access) {
  Elements elements{};
  for (std::size_t index = 0; index < access.count; ++index) {
    std::memcpy(&elements[index], place.data() + index * access.element_bytes, access.element_bytes);
  }
  return elements;
}

Elements source_elements(const Context& context, u32 lane, std::size_t first) {
  const Access& access = context.step->access;
  Elements elements{};
  for (std::size_t index = 0; index < access.count; ++index) {
    elements[index] = context.source(first + index, lane) & low_bits(u64{8} * access.element_bytes);
  }
  return elements;
}

void track_definedness(const Context& context, u32 lane, Place place, const Update& update, LaneMask undefined) {
  const Access& access = context.step->access;
  if (place.region->states == nullptr) { return; }
  const std::span states{place.region->states + place.offset, access.bytes()};
  const bool was_defined = std::ranges::all_of(states, [](ByteState state) { return state == ByteState::defined; });
  if (was_defined && !has_lane(undefined, lane)) { return; }
  // The results may be in the same registers as the sources, so they come last.
  std::array<ByteState, 16> before{};
  std::ranges::copy(states, before.begin());
  if (update.copied_source == 0) {
    poison(context, lane, place, access.bytes());
  } else if (update.stores) {
    store_definedness(context, lane, update.copied_source, place);
  }
  std::swap_ranges(states.begin(), states.end(), before.begin());
  for (u32 index = 0; index < access.count && !context.step->results[index].constant; ++index) {
    load_definedness(context, lane, context.step->results[index],
                     {place.region, place.offset + u64{index} * access.element_bytes});
  }
  std::swap_ranges(states.begin(), states.end(), before.begin());
}

void order_update(const Context& context, u32 lane, Place place, bool stores) {
  const Access& access = context.step->access;
  const Ordering ordering = context.ordering();
  const bool reads = !context.step->results[0].constant;
  if (reads) { ordering.observe(lane, place.generic_address(), access.bytes(), access.semantics); }
  check_races(context, lane, record_of(context, lane, stores), place, access.bytes());
  if (stores) { ordering.publish(lane, place.generic_address(), access.bytes(), access.semantics); }
}

void run_atomics(Context& context, auto decide) {
  const Step& step = *context.step;
  Registers& registers = context.warp.registers;
  Places places;
  locate_lanes(context, true, places);
  LaneMask undefined = 0;
  for (const Slot slot : step.sources) { undefined |= registers.doubt(slot).undefined; }

  const u32 scramble = context.launch.random.below(warp_size);
  bool changed = false;
  for (u32 position = 0; position < warp_size; ++position) {
    const u32 lane = position ^ scramble;
    if (!has_lane(context.lanes, lane)) { continue; }
    const Place place = places[lane];
    const Elements old = read_elements(place, step.access);
    const Update update = decide(lane, old, place.region->space);
    for (std::size_t index = 0; index < step.access.count; ++index) {
      std::memcpy(place.data() + index * step.access.element_bytes, &update.values[index], step.access.element_bytes);
      changed = changed || update.values[index] != old[index];
      if (!step.results[index].constant) {
        registers.set(step.results[index], lane, old[index]);
        registers.define(step.results[index], lane_bit(lane));
      }
    }
    if (context.checked()) {
      track_definedness(context, lane, place, update, undefined);
      order_update(context, lane, place, update.stores);
    }
  }

  if (changed) {
    context.launch.idle_polls = 0;
    context.ends_turn = context.launch.random.below(atomics_per_switch) == 0;
  } else if (!step.results[0].constant) {
    note_poll(context, places[first_lane(context.lanes)].generic_address());
  }
}

}  // namespace

void update_atomically(Context& context) {
  const Step& step = *context.step;
  run_atomics(context, [&](u32 lane, const Elements& old, Space space) {
    Update update{source_elements(context, lane, 1), true, step.combine == nullptr ? 1U : 0U};
    for (std::size_t index = 0; step.combine != nullptr && index < step.access.count; ++index) {
      update.values[index] = step.combine(old[index], update.values[index], space);
    }
    return update;
  });
}

void compare_and_swap(Context& context) {
  const std::size_t first_new = 1U + context.step->access.count;
  run_atomics(context, [&](u32 lane, const Elements& old, Space /*space*/) {
    const bool matches = old == source_elements(context, lane, 1);
    return Update{matches ? source_elements(context, lane, first_new) : old, matches, first_new};
  });
}

}  // namespace ptxx::simulator
