// `ldmatrix` and `stmatrix`. The access to a row counts as that of the lane which gives its address.
#include "access/places.hpp"
#include "matrix/handlers.hpp"

namespace ptxx::simulator {
namespace {

constexpr u32 rows_in_block = 8;
constexpr u32 row_bytes = 16;

Places locate_rows(const Context& context, bool writes) {
  Context giving = context;
  giving.lanes = static_cast<LaneMask>(low_bits(rows_in_block * context.step->target));
  Places rows;
  locate_lanes(giving, writes, rows);
  for_each_region(rows, giving.lanes, [&](Region& region, LaneMask lanes) {
    if (region.space != Space::shared) {
      report(context, first_lane(lanes), "out-of-bounds access", "gives a matrix row outside shared memory");
    }
    if (context.checked()) {
      check_races(context, region, {record_of(context, writes), lanes, rows.offsets, row_bytes});
    }
  });
  return rows;
}

/// Where one of the four bytes of a lane's word is.
Place byte_of_word(const Context& context, const Places& rows, u32 block, u32 lane, u32 byte) {
  u32 row = lane / 4;
  u32 column = lane % 4 * 2 + byte / 2;
  if (context.step->variant != 0) { std::swap(row, column); }
  const Place start = rows[block * rows_in_block + row];
  return {start.region, start.offset + 2 * column + byte % 2};
}

}  // namespace

void load_blocks(Context& context) {
  const Places rows = locate_rows(context, false);
  Registers& registers = context.warp.registers;
  for (u32 block = 0; block < context.step->target; ++block) {
    const Slot result = context.step->results[block];
    for (u32 lane = 0; lane < warp_size; ++lane) {
      u32 word = 0;
      std::array<ByteState, sizeof(u32)> states;
      for (u32 byte = 0; byte < sizeof(u32); ++byte) {
        const Place place = byte_of_word(context, rows, block, lane, byte);
        word |= std::to_integer<u32>(*place.data()) << 8 * byte;
        states[byte] = place.region->states != nullptr ? place.region->states[place.offset] : ByteState::defined;
      }
      registers.set(result, lane, word);
      load_definedness(context, lane, result, states.data());
    }
  }
}

void store_blocks(Context& context) {
  const Places rows = locate_rows(context, true);
  context.launch.idle_polls = 0;
  for (u32 block = 0; block < context.step->target; ++block) {
    for (u32 lane = 0; lane < warp_size; ++lane) {
      const u64 word = context.source(1 + block, lane);
      const u64 undefined = context.warp.registers.undefined_bits(context.step->sources[1 + block], lane);
      for (u32 byte = 0; byte < sizeof(u32); ++byte) {
        const Place place = byte_of_word(context, rows, block, lane, byte);
        *place.data() = static_cast<std::byte>(word >> 8 * byte);
        place.region->mark(place.offset, 1,
                           (undefined >> 8 * byte & 0xff) == 0 ? ByteState::defined : ByteState::poisoned);
      }
    }
  }
}

}  // namespace ptxx::simulator
