// The rows of items that a thread holds of a tile, of which some may be absent.
#pragma once

#include <ptxx/collectives/sort/digit_counters.hpp>

#include "sort/columns.hpp"
#include "sort/loops.hpp"

namespace ptxx::algorithms {

// Where a thread's items are: row `r` is at `first + r * step`, if bit `r` of `present` is set.
struct Rows {
  u32 count;
  u32 step;
  Value<u32> first;
  Value<u32> present;

  // The first `length` positions, in the order that `block::DigitCounters` keeps.
  static Rows of_warps(u32 count, const Value<u32>& length);
  // The same with each row across the whole block, as `block::TileSort` has them.
  static Rows of_block(u32 count, const Value<u32>& length);
  // The same for one warp alone.
  static Rows of_lanes(u32 count, const Value<u32>& length);

  [[nodiscard]] Value<bool> has(u32 row) const { return (present & 1U << row) != 0; }
  [[nodiscard]] Value<u32> position(u32 row) const { return first + row * step; }

  // The same rows, for a later read. Keeping the first read's predicates would leave too few for ranking.
  [[nodiscard]] Rows again() const;

  // These give zero for absent items, and read nothing for them.
  [[nodiscard]] Items read(const AnyPointer& tile) const;
  [[nodiscard]] Items read(const DeviceView& view, const Value<u64>& tile_start, Layout as) const;
  // Writes absent items too.
  void put(const Items& items, const AnyPointer& tile) const;
};

// Small numbers, one for each row, four to a register.
class PackedBytes {
 public:
  static constexpr u32 per_word = 4;

  // The word for the rows from `first` on. Absent rows get `highest`, whose bits are all ones.
  static Value<u32> pack(const Items& bytes, const Rows& rows, u32 first, u32 highest);

  // The same for all rows, in order.
  static PackedBytes of(const Rows& rows, u32 highest, const std::function<Value<u32>(u32 row)>& byte_of);

  explicit PackedBytes(Items words) : words_(std::move(words)) {}

  [[nodiscard]] Value<u32> operator[](u32 row) const {
    return byte_permute(words_[row / per_word], 0U, 0x4440 + row % per_word);
  }
  // The same, for a later use, which must not keep what the first one computed from them.
  [[nodiscard]] PackedBytes again() const;

 private:
  Items words_;
};

// Where each of a thread's keys went in a tile, two to a register.
struct Places {
  Items words;

  // Sends other items the same way.
  void put(const Items& items, const AnyPointer& tile) const;
};

// Stores the keys in the tile, grouped by their digits, which have been counted and scanned.
Places place_keys(const block::DigitCounters& counters, const std::function<Value<u32>(u32 row)>& digit_in,
                  const Items& keys, const AnyPointer& tile);

// Asks for the part of a view that a tile will read, where the view is memory and the target can.
void prefetch_tile(const DeviceView& view, const Value<u64>& start, const Value<u32>& count);

}  // namespace ptxx::algorithms
