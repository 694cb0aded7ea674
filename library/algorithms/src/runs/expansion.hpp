// The second kernel of work that comes in ranges, in which every warp takes an equal stretch of the ranges and slots.
#pragma once

#include "runs/group_ends.hpp"

namespace ptxx::algorithms {

// The block of the second kernel.
inline constexpr u32 expansion_threads = 256;

// The blocks of the second kernel, for so many ranges and at most so many slots.
u64 expansion_blocks(const DeviceProperties& device, u64 ranges, u64 slots);

struct Slot {
  Value<u64> number;
  // What `describe` made of its range, or zero.
  AnyValue range;
  Value<bool> exists;
};

// What the second kernel does with the ranges.
struct Expansion {
  // The type of a description, which waits in shared memory and so must be small.
  Layout description;
  std::function<AnyValue(const AnyValue& record, const Value<u64>& range, const Value<u64>& first_slot)> describe;
  // A warp visits so many rows of 32 slots at a time: a power of two, up to 32.
  u32 rows;
  std::function<void(const std::vector<Slot>&)> visit;
};

// The body of the second kernel: visits the first `slots` slots.
void expand(const Ranges& ranges, const Global<u64>& ends, const Value<u64>& slots, const Expansion& expansion);

}  // namespace ptxx::algorithms
