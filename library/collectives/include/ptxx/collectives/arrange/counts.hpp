// A block's ways from items to counts, and back.
#pragma once

#include <ptxx/collectives/items.hpp>

namespace ptxx {

/// A window of the sequence that some runs stand for.
struct DecodedRuns {
  /// This thread's consecutive items. Those past the end of the sequence are zero.
  Items values;
  /// How far into its run each of them is.
  Items offsets;
  /// The length of the whole sequence.
  Value<u32> total;
};

namespace collectives {

void count_samples(const Items& samples, const Shared<u32>& counts, const Value<u32>& bins);
DecodedRuns decode_runs(const Items& values, const Items& lengths, const Value<u32>& first, u32 items);

}  // namespace collectives

namespace block {

/// Sets each of the `bins` counts to how many of the block's integers equal its index. Others are skipped. It begins
/// and ends with a barrier.
template <ThreadItems X>
void histogram(X&& samples, const Shared<u32>& counts, const Value<u32>& bins, Location where = Location::current()) {
  const AtLine at{where};
  collectives::count_samples(collectives::Shape<X>::split(std::forward<X>(samples)), counts, bins);
}

/// Repeats each of the block's values by its length, and gives each thread `items` of the result, from place `first`
/// on. The lengths may be zero, and must add up to less than 2^32.
template <ThreadItems Values, ThreadItems Lengths>
DecodedRuns run_length_decode(Values&& values, Lengths&& lengths, const Value<u32>& first, u32 items,
                              Location where = Location::current()) {
  const AtLine at{where};
  const Items own = collectives::Shape<Values>::split(std::forward<Values>(values));
  return collectives::decode_runs(own, collectives::Shape<Lengths>::split(std::forward<Lengths>(lengths)), first,
                                  items);
}

}  // namespace block
}  // namespace ptxx
