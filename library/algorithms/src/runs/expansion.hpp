// Sharing out work that comes in ranges of any lengths. The ranges are laid end to end as numbered slots: one kernel
// finds where each ends, and in a second every warp takes an equal stretch of the slots.
#pragma once

#include "select/marked_chain.hpp"

namespace ptxx::algorithms {

// The shape of the first kernel, for as many ranges as `lengths` has.
MarkedShape ends_shape(const Plan& plan, const View& lengths);

// The body of the first kernel. `slots_of` is asked once about each range. Sums stop at the greatest `u64`.
void find_ends(const MarkedChain& chain, const Value<u64>& ranges, const DeviceView& ends,
               const std::function<Value<u64>(const Value<u64>& range)>& slots_of);

// A length of any integer type. A negative one is a data error, and counts as zero.
Value<u64> checked_length(const AnyValue& length, const Value<u64>& range);

// The block of the second kernel.
inline constexpr u32 expansion_threads = 256;

// A slot that does not exist has the number and the range of the last one that does.
struct Slot {
  Value<u64> number;
  Value<u64> range;
  Value<bool> exists;
};

// All the slots of the first `ranges` ranges.
Value<u64> total_slots(const Global<u64>& ends, const Value<u64>& ranges);

// The body of the second kernel: visits the first `slots` slots. A warp takes `rows` rows of 32 at a time.
void expand(const Global<u64>& ends, const Value<u64>& ranges, const Value<u64>& slots, u32 rows,
            const std::function<void(const std::vector<Slot>&)>& visit);

}  // namespace ptxx::algorithms
