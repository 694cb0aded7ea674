// Sharing out work that comes in ranges of any lengths. The ranges are laid end to end as numbered slots: one kernel
// finds where each group of ranges ends, and in a second every warp takes an equal stretch of the ranges and slots.
#pragma once

#include "select/marked_chain.hpp"

namespace ptxx::algorithms {

// The ranges, inside either kernel.
struct Ranges {
  // One element describes each.
  const DeviceView& records;
  std::function<Value<u64>(const AnyValue& record)> slots_of;
};

// The shape of the first kernel, which reads so many bytes of each range.
MarkedShape ends_shape(const Plan& plan, const View& lengths, u32 bytes);

// Scratch for the ends of the groups of so many ranges.
Span<u64> group_ends(Plan& plan, u64 ranges);

// The body of the first kernel, which also has each range checked. Sums stop at the greatest `u64`.
void find_ends(const MarkedChain& chain, const Ranges& ranges, const Global<u64>& ends,
               const std::function<void(const AnyValue& record, const Value<u64>& range)>& check);

// A length of any integer type. A negative one counts as zero.
Value<u64> length_or_zero(const AnyValue& length);

// Records a data error if a length is negative.
void check_length(const AnyValue& length, const Value<u64>& range);

// The block of the second kernel.
inline constexpr u32 expansion_threads = 256;

// The blocks of the second kernel, for so many ranges and at most so many slots.
u64 expansion_blocks(const DeviceProperties& device, u64 ranges, u64 slots);

// The second kernel calls this first: it waits for the ends, and gives the slots of all ranges.
Value<u64> total_slots(const Ranges& ranges, const Global<u64>& ends);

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
