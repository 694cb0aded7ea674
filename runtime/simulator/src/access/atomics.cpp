// Atomic updates, which a warp's lanes make in a seeded order.
#include "access/handlers.hpp"
#include "access/places.hpp"
#include "arithmetic/lanewise.hpp"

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

/// An instruction's operands, looked up once for all its lanes.
template <class T, std::size_t Count>
class Updater {
 public:
  explicit Updater(const Context& context)
      : context_(context), combine_(context.step->combine), compares_(context.step->variant == compares_first) {
    const Step& step = *context.step;
    Registers& registers = context.warp.registers;
    for (const Slot slot : step.sources) { undefined_ |= registers.doubt(slot).undefined; }
    for (std::size_t index = 0; index < Count; ++index) {
      offered_[index] = static_cast<const Stored<T>*>(registers.data(step.sources[1 + index]));
      if (compares_) {
        swapped_[index] = static_cast<const Stored<T>*>(registers.data(step.sources[copied_source(step) + index]));
      }
      if (step.results[index].constant) { continue; }
      results_[index] = static_cast<Stored<T>*>(registers.writable(step.results[index]));
      registers.define(step.results[index], context.lanes & ~undefined_);
    }
  }

  [[gnu::always_inline]] void update(u32 lane, Place place, Outcome& outcome) const {
    Elements old;
    std::memcpy(&old, place.data(), sizeof(old));
    Elements next = elements_of(offered_, lane);
    const bool stores = !compares_ || next == old;
    if (compares_) { next = stores ? elements_of(swapped_, lane) : old; }
    for (std::size_t index = 0; index < Count; ++index) {
      if (combine_ == integer_sum) {
        next[index] += old[index];
      } else if (combine_ != nullptr) {
        next[index] = static_cast<T>(combine_(old[index], next[index], place.region->space));
      }
      if (results_[index] != nullptr) { results_[index][lane] = old[index]; }
      outcome.changed |= next[index] != old[index];
    }
    std::memcpy(place.data(), &next, sizeof(next));
    if (!stores) { outcome.stored &= ~lane_bit(lane); }

    if (place.region->states == nullptr) { return; }
    Elements states;
    std::memcpy(&states, place.region->states + place.offset, sizeof(states));
    if (has_lane(undefined_, lane) ||
        std::ranges::any_of(states, [](T state) { return state != static_cast<T>(~u64{0}); })) {
      track_undefined(context_, lane, place, stores);
    }
  }

 private:
  using Elements = std::array<T, Count>;
  using Rows = std::array<const Stored<T>*, Count>;

  static Elements elements_of(const Rows& rows, u32 lane) {
    Elements elements;
    for (std::size_t index = 0; index < Count; ++index) { elements[index] = static_cast<T>(rows[index][lane]); }
    return elements;
  }

  const Context& context_;
  Combine combine_;
  bool compares_;
  LaneMask undefined_ = 0;
  Rows offered_{};
  Rows swapped_{};
  std::array<Stored<T>*, Count> results_{};
};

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
  const Updater<T, Count> updater{context};
  const u32 scramble = context.launch.random.below(warp_size);
  const LaneMask lanes = context.lanes;
  Outcome outcome{.stored = lanes};
  for (u32 position = 0; position < warp_size; ++position) {
    const u32 lane = position ^ scramble;
    if (has_lane(lanes, lane)) { updater.update(lane, places[lane], outcome); }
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
