// A search in which several lanes probe at once, which shortens the chain of reads.
#pragma once

#include <ptxx/dsl.hpp>

namespace ptxx::algorithms {

// The first index from `begin` on for which the test fails, as it does for all later ones, or else `end`. Each group of
// `lanes` lanes, a power of two, makes one search. Whole warps call it. It ends whatever the test answers.
template <class Test>
Value<u64> first_failing(const Value<u64>& begin, const Value<u64>& end, u32 lanes, const Test& test) {
  const Value lane = lane_index() % lanes;
  const Value<u32> group = (all_lanes >> (warp_size - lanes)) << (lane_index() - lane);
  Var<u64> low = begin;
  Var<u64> high = end;
  while_ (vote_any(low < high)) {
    const Value<u64> step = (high - low) / (lanes + 1) + 1;
    const Value<u64> probe = low + (lane + 1) * step - 1;
    const Value<bool> passes = probe < high && [&]() -> Value<bool> { return test(probe); };
    low += convert<u32>(popcount(ballot(passes) & group)) * step;
    high = min(high, low + step - 1);
  }
  return low;
}

}  // namespace ptxx::algorithms
