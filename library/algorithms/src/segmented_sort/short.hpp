// A few neighbouring lanes sort each short segment with a network, whose time does not depend on the keys.
#pragma once

#include "segmented_sort/homes.hpp"

namespace ptxx::algorithms {

// The whole warp makes each call.
class ShortSorter {
 public:
  // The shared memory that one warp needs. A lane holds `items` keys, which is a power of two from 2 to 16.
  [[nodiscard]] static u32 bytes_for(const Records& like, u32 items);

  ShortSorter(const KeyOrder& order, Records in, Records out, const AnyPointer& memory, u32 items);

  // Sorts each lane's segment, of up to `32 * items` records. A lane without one has length zero.
  void sort(const Value<u64>& begin, const Value<u32>& length) const;

 private:
  [[nodiscard]] Value<u32> lane_bits_for(const Value<u32>& length) const;
  [[nodiscard]] Value<u32> queue_by_size(const Value<u64>& begin, const Value<u32>& length) const;

  KeyOrder order_;
  Records in_;
  Records out_;
  u32 items_;
  // The warp's segments, from those that need the most lanes on.
  AnyPointer queue_;
  AnyPointer staged_;
};

}  // namespace ptxx::algorithms
