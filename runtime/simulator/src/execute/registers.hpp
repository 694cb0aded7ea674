// A warp's registers, and which of their bits are undefined.
#pragma once

#include "code/kernel.hpp"

namespace ptxx::simulator {

/// The lanes of a register whose values are not wholly defined.
struct Doubt {
  LaneMask undefined = 0;
  /// Those among them that have some defined bits.
  LaneMask partly = 0;
  /// Those among them that were computed from something undefined, and so cannot be padding.
  LaneMask computed = 0;
};

class Registers {
 public:
  explicit Registers(const Kernel& kernel)
      : constants_(kernel.constants.data()), rows_(kernel.rows), doubts_(kernel.rows) {}

  /// Prepares for a new warp. If `checked`, its registers start undefined.
  void reset(bool checked);

  [[nodiscard]] const void* data(Slot slot) const { return (slot.constant ? constants_ : rows_.data()) + slot.row; }
  [[nodiscard]] void* writable(Slot slot) { return rows_.data() + slot.row; }

  [[nodiscard]] u64 get(Slot slot, u32 lane) const {
    return slot.wide ? static_cast<const u64*>(data(slot))[lane] : static_cast<const u32*>(data(slot))[lane];
  }
  void set(Slot slot, u32 lane, u64 value) {
    if (slot.wide) {
      static_cast<u64*>(writable(slot))[lane] = value;
    } else {
      static_cast<u32*>(writable(slot))[lane] = static_cast<u32>(value);
    }
  }
  [[nodiscard]] Values get_all(Slot slot) const;
  /// Sets the lanes, to defined values.
  void set_all(Slot slot, LaneMask lanes, const Values& values);
  void broadcast(Slot slot, LaneMask lanes, u64 value);
  /// Sets the lanes from rows of the slot's own width.
  void blend(Slot slot, LaneMask lanes, const void* rows);

  /// The lanes in which a predicate is true.
  [[nodiscard]] LaneMask true_lanes(u32 row) const {
    const auto* values = static_cast<const u32*>(data({row, false, false}));
    LaneMask lanes = 0;
#pragma GCC unroll 8
    for (u32 lane = 0; lane < warp_size; ++lane) { lanes |= (0 - (values[lane] & 1)) & lane_bits[lane]; }
    return lanes;
  }

  [[nodiscard]] const Doubt& doubt(Slot slot) const { return doubts_[slot.constant ? 0 : slot.row]; }
  [[nodiscard]] u64 undefined_bits(Slot slot, u32 lane) const;
  void define(Slot slot, LaneMask lanes) { doubts_[slot.row].undefined &= ~lanes; }
  /// Marks the lanes as computed from something undefined.
  void taint(Slot slot, LaneMask lanes);
  void set_undefined_bits(Slot slot, u32 lane, u64 bits, bool computed);

 private:
  const Row* constants_;
  std::vector<Row> rows_;
  std::vector<Doubt> doubts_;
  /// For each row, the undefined bits of the lanes in `Doubt::partly`. Empty until there are any.
  std::vector<Values> undefined_bits_;
};

}  // namespace ptxx::simulator
