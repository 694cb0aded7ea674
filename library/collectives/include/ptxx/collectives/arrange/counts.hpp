// A warp's or a block's ways from items to counts, and back.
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

void count_samples(Group group, const Items& samples, const Shared<u32>& counts, const Value<u32>& bins);
DecodedRuns decode_runs(Group group, const Items& values, const Items& lengths, const Value<u32>& first, u32 items);

struct Histogram {
  Group group;

  /// Sets each of the `bins` counts, which are the group's own, to how many of its integers equal the count's index.
  /// Others are skipped. It begins and ends with a barrier.
  template <ThreadItems X>
  void operator()(X&& samples, const Shared<u32>& counts, const Value<u32>& bins,
                  Location where = Location::current()) const {
    const AtLine at{where};
    count_samples(group, items_of(std::forward<X>(samples)), counts, bins);
  }
};

struct RunLengthDecode {
  Group group;

  /// Repeats each of the group's values by its length, and gives each thread `items` of the result, from place `first`
  /// on. The lengths may be zero, and must add up to less than 2^32.
  template <ThreadItems Values, ThreadItems Lengths>
  DecodedRuns operator()(Values&& values, Lengths&& lengths, const Value<u32>& first, u32 items,
                         Location where = Location::current()) const {
    const AtLine at{where};
    const Items own = items_of(std::forward<Values>(values));
    return decode_runs(group, own, items_of(std::forward<Lengths>(lengths)), first, items);
  }
};

}  // namespace collectives

namespace warp {

inline constexpr collectives::Histogram histogram{collectives::Group::warp};
inline constexpr collectives::RunLengthDecode run_length_decode{collectives::Group::warp};

}  // namespace warp

namespace block {

inline constexpr collectives::Histogram histogram{collectives::Group::block};
inline constexpr collectives::RunLengthDecode run_length_decode{collectives::Group::block};

}  // namespace block
}  // namespace ptxx
