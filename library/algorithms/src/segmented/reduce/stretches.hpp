// How helpers share long segments, when there are so few segments that each helper can read the bounds of all. The long
// ones are laid end to end and cut into equal stretches, one for each helper.
#pragma once

#include "segmented/reduce/range_folder.hpp"

namespace ptxx::algorithms {

struct Stretches {
  // Those that a `GridReduction` by the helpers would need.
  Global<u32> counters;
  Value<u32> helpers;
  // A segment is long if it has more elements than this.
  Value<u64> most_for_block;
  Value<u64> least_length;
};

// The last thing that every helper does, with all its threads. There are at most 32 segments for each of those.
void take_and_reduce_stretch(const DeviceReduction& call, const RangeFolder& folder, const Stretches& stretches);

}  // namespace ptxx::algorithms
