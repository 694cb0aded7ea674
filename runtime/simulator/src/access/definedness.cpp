// Carries definedness between registers and memory.
#include "access/places.hpp"

#include <fmt/core.h>

namespace ptxx::simulator {

void load_definedness(const Context& context, u32 lane, Slot slot, const ByteState* states) {
  const Access& access = context.step->access;
  u64 undefined = 0;
  bool computed = false;
  for (u32 byte = 0; byte < access.element_bytes; ++byte) {
    const ByteState state = states[byte];
    undefined |= state == ByteState::defined ? 0 : u64{0xff} << (8 * byte);
    computed = computed || state == ByteState::poisoned;
  }
  const u32 bits = 8U * access.element_bytes;
  if (access.is_signed && undefined >> (bits - 1) != 0) { undefined |= ~low_bits(bits); }
  context.warp.registers.set_undefined_bits(slot, lane, undefined, computed);
}

void store_definedness(const Context& context, u32 lane, std::size_t first_source, Place place) {
  const Access& access = context.step->access;
  const Registers& registers = context.warp.registers;
  u64 undefined = 0;
  u64 computed = 0;
  for (u32 byte = 0; byte < access.bytes(); ++byte) {
    const Slot slot = context.step->sources[first_source + byte / access.element_bytes];
    if ((registers.undefined_bits(slot, lane) >> (8 * (byte % access.element_bytes)) & 0xff) == 0) { continue; }
    undefined |= u64{1} << byte;
    computed |= u64{has_lane(registers.doubt(slot).computed, lane)} << byte;
  }
  // Bytes that were only copied, and are stored beside defined ones, are taken for padding. Spills are copies too.
  const bool is_padding = undefined != low_bits(access.bytes()) || place.region->space == Space::local;
  for (u32 byte = 0; byte < access.bytes(); ++byte) {
    if ((undefined >> byte & 1) == 0) {
      place.region->mark(place.offset + byte, 1, ByteState::defined);
    } else if (is_padding && (computed >> byte & 1) == 0) {
      place.region->mark(place.offset + byte, 1, ByteState::untouched);
    } else {
      poison(context, lane, {place.region, place.offset + byte}, 1);
    }
  }
}

void poison(const Context& context, u32 lane, Place place, u64 bytes) {
  Region& region = *place.region;
  region.mark(place.offset, bytes, ByteState::poisoned);
  if (region.space != Space::global || region.poisoned_in_launch == context.launch.number) { return; }
  region.poisoned_in_launch = context.launch.number;
  region.poisoner = fmt::format("in '{}', {} stored one to offset {} at {}", context.launch.kernel.function->name,
                                describe_thread(context, lane), place.offset,
                                describe_site(context.launch.kernel, context.step->site));
}

}  // namespace ptxx::simulator
