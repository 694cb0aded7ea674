// Sharing out work that comes in ranges of any lengths takes two kernels. The ranges are laid end to end as numbered
// slots, and this, the first, finds where each group of ranges ends.
#pragma once

#include "select/marked_chain.hpp"

namespace ptxx::algorithms {

// The ranges, inside either kernel.
struct Ranges {
  // One element describes each.
  const DeviceView& records;
  std::function<Value<u64>(const AnyValue& record)> slots_of;
};

struct NumberedRange {
  AnyValue record;
  Value<u64> number;
  // Otherwise it is a copy of the last range.
  Value<bool> exists;
};

// A group is one row of a warp, in which each lane has so many ranges.
inline constexpr u32 lane_ranges = 4;
inline constexpr u32 group_ranges = lane_ranges * warp_size;

// One lane's ranges of a group, which lie `stride` apart. Those past the last have no slots.
struct LaneRanges {
  std::vector<NumberedRange> ranges;
  Items slots;

  LaneRanges(const Ranges& all, const Value<u64>& first, u32 stride);
};

// The shape of the first kernel, which reads so many bytes of each range.
MarkedShape ends_shape(const Plan& plan, const View& lengths, u32 bytes);

// Scratch for the ends of the groups of so many ranges.
Span<u64> group_ends(Plan& plan, u64 ranges);

// The body of the first kernel. It shows `inspect` every range, a few at a time; neighbouring lanes have neighbouring
// ranges. Sums stop at the greatest `u64`.
void find_ends(const MarkedChain& chain, const Ranges& ranges, const Global<u64>& ends,
               const std::function<void(const std::vector<NumberedRange>&)>& inspect);

// A length of any integer type. A negative one counts as zero.
Value<u64> length_or_zero(const AnyValue& length);

// Records a data error if a length is negative.
void check_length(const AnyValue& length, const Value<u64>& range);

// The second kernel calls this first: it waits for the ends, and gives the slots of all ranges.
Value<u64> total_slots(const Ranges& ranges, const Global<u64>& ends);

}  // namespace ptxx::algorithms
