// The indices of a gather or a scatter inside a kernel, and which of them are bad.
#pragma once

#include <ptxx/algorithms/permute/permute.hpp>

#include "base/plan.hpp"

namespace ptxx::algorithms {

// The message of a bad index's data error, or null where they are ignored. It is fixed in the kernel's text.
struct BadIndexError {
  const char* message;

  BadIndexError(IndexOptions options, const char* text) : message(options.ignore_bad_indices ? nullptr : text) {}
};

struct DeviceIndices {
  const DeviceView& view;
  // How many of the view's elements count.
  Value<u64> size;
  // The length of what they point into.
  Value<u64> limit;
  BadIndexError error;

  // Where an index points. A negative one becomes a huge place.
  static Value<u64> place_of(const AnyValue& index) { return convert<u64>(index); }

  [[nodiscard]] Value<bool> is_bad(const AnyValue& index) const { return place_of(index) >= limit; }
  [[nodiscard]] Value<bool> any_bad(const Items& indices) const;
  // For a thread's items of the tile from `first`. Any past the end must repeat one that is not.
  void report_first_bad(const Value<u64>& first, Tile tile, const Items& indices) const;

  // Loads a tile as keys for a partition, and reports its first bad index.
  [[nodiscard]] Items load_keys(const Value<u64>& first, Tile tile, const Value<u32>& count) const;
};

// A hash of so many bits.
inline Value<u32> hash_index(const Value<u32>& index, u32 bits) {
  constexpr u32 golden_ratio = 0x9e3779b1;
  return index * golden_ratio >> (32 - bits);
}

// The unsigned integer of the same size, if there is one.
std::optional<Layout> word_for(Layout element);

}  // namespace ptxx::algorithms
