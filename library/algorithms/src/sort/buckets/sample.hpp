// A random sample of codes in a block's shared memory.
#pragma once

#include <ptxx/collectives/sort/tile_sort.hpp>

#include "sort/rows.hpp"

namespace ptxx::algorithms {

// A number that differs from call to call, so that no input can always spoil the sample.
u32 next_sample_seed();

// A random position in stretch `index` of the `stretches` that cover `length`. Even steps would miss most of a
// periodic input.
Value<u32> jittered_position(const Value<u32>& index, const Value<u32>& stretches, const Value<u32>& length,
                             const Value<u32>& seed);

class Sample {
 public:
  // Takes its memory with `shared`. The size is `wanted`, or as near as it can be, and a multiple of four.
  Sample(Scalar code, u32 items, const Value<u32>& wanted);

  [[nodiscard]] Value<u32> size() const { return size_; }
  [[nodiscard]] u32 items() const { return items_; }
  // Where the codes go, until they are sorted.
  [[nodiscard]] const AnyPointer& codes() const { return sorter_.slots(); }
  // Fills it from keys, of which there is at least one. Ends with a barrier.
  void draw(const KeyOrder& order, const DeviceView& keys, const Value<u32>& length, const Value<u32>& seed) const;

  void sort() const;
  // Of the sorted sample.
  [[nodiscard]] AnyValue at(const Value<u32>& place) const { return sorter_.key_at(place); }
  struct Stretch {
    Value<u32> begin;
    Value<u32> end;
  };
  // The places that hold this code.
  [[nodiscard]] Stretch equal_range(const AnyValue& code) const;

 private:
  u32 items_;
  block::TileSort sorter_;
  Value<u32> size_;
};

}  // namespace ptxx::algorithms
