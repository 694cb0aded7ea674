#include "execute/registers.hpp"

#include <algorithm>
#include <cstring>

namespace ptxx::simulator {
namespace {

template <class T>
void blend_lanes(T* __restrict to, const T* __restrict from, LaneMask lanes) {
  if (sizeof(T) == sizeof(u64)) {
    for (const u32 lane : EachLane{lanes}) { to[lane] = from[lane]; }
    return;
  }
  for (u32 lane = 0; lane < warp_size; ++lane) {
    const T kept = T{0} - T{(lanes & lane_bits[lane]) == 0};
    to[lane] = (from[lane] & ~kept) | (to[lane] & kept);
  }
}

}  // namespace

void Registers::reset(bool checked) {
  if (checked) { std::fill(doubts_.begin() + reserved_rows, doubts_.end(), Doubt{.undefined = all_lanes}); }
  std::fill_n(doubts_.begin(), reserved_rows, Doubt{});
  rows_[frame_slot.row] = {};
}

Values Registers::get_all(Slot slot) const {
  Values values;
  if (slot.wide) {
    std::memcpy(values.data(), data(slot), sizeof(values));
  } else {
    std::copy_n(static_cast<const u32*>(data(slot)), warp_size, values.begin());
  }
  return values;
}

void Registers::set_all(Slot slot, LaneMask lanes, const Values& values) {
  if (slot.wide) {
    blend(slot, lanes, values.data());
  } else {
    std::array<u32, warp_size> narrow;
    for (u32 lane = 0; lane < warp_size; ++lane) { narrow[lane] = static_cast<u32>(values[lane]); }
    blend(slot, lanes, narrow.data());
  }
  define(slot, lanes);
}

void Registers::broadcast(Slot slot, LaneMask lanes, u64 value) {
  if (slot.wide) {
    for_each_lane(lanes, [=, row = static_cast<u64*>(writable(slot))](u32 lane) { row[lane] = value; });
  } else {
    for_each_lane(lanes,
                  [=, row = static_cast<u32*>(writable(slot))](u32 lane) { row[lane] = static_cast<u32>(value); });
  }
  define(slot, lanes);
}

void Registers::blend(Slot slot, LaneMask lanes, const void* rows) {
  if (lanes == all_lanes) {
    const auto* from = static_cast<const std::byte*>(rows);
    std::memcpy(&rows_[slot.row], from, sizeof(Row));
    if (slot.wide) { std::memcpy(&rows_[slot.row + 1], from + sizeof(Row), sizeof(Row)); }
  } else if (slot.wide) {
    blend_lanes(static_cast<u64*>(writable(slot)), static_cast<const u64*>(rows), lanes);
  } else {
    blend_lanes(static_cast<u32*>(writable(slot)), static_cast<const u32*>(rows), lanes);
  }
}

u64 Registers::undefined_bits(Slot slot, u32 lane) const {
  const Doubt& own = doubt(slot);
  if (!has_lane(own.undefined, lane)) { return 0; }
  return has_lane(own.partly, lane) ? undefined_bits_[slot.row][lane] : ~u64{0};
}

void Registers::taint(Slot slot, LaneMask lanes) {
  Doubt& own = doubts_[slot.row];
  own = {own.undefined | lanes, own.partly & ~lanes, own.computed | lanes};
}

void Registers::set_undefined_bits(Slot slot, u32 lane, u64 bits, bool computed) {
  const u64 whole = low_bits(slot.wide ? 64 : 32);
  if ((bits & whole) == 0) {
    define(slot, lane_bit(lane));
    return;
  }
  taint(slot, lane_bit(lane));
  if (!computed) { doubts_[slot.row].computed &= ~lane_bit(lane); }
  if ((bits & whole) != whole) {
    undefined_bits_.resize(rows_.size());
    undefined_bits_[slot.row][lane] = bits;
    doubts_[slot.row].partly |= lane_bit(lane);
  }
}

}  // namespace ptxx::simulator
