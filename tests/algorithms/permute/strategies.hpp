// Tunings and indices that reach each strategy with small inputs.
#pragma once

#include <ptxx/algorithms/permute/permute.hpp>

#include <numeric>
#include <utility>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {

/// Tiles of 512, windows of 256 words, and two passes beyond 16 windows.
inline constexpr PartitionTuning eager_partition{.threads = 64,
                                                 .items = 8,
                                                 .fan_out = 16,
                                                 .window_bytes = 1024,
                                                 .fetch_lanes = 8,
                                                 .fetch_items = 2,
                                                 .least_elements = 1,
                                                 .cached_bytes = 0};
inline constexpr PartitionTuning never_partition{.least_elements = ~u64{0}};

/// An element that takes several stores.
struct Triple {
  u32 a;
  u32 b;
  u32 c;
};

template <class Index>
bool is_inside(Index index, std::size_t size) {
  return std::cmp_greater_equal(index, 0) && std::cmp_less(index, size);
}

/// `count` different numbers below `range`, in random order.
template <class Index>
std::vector<Index> distinct_indices(std::size_t count, std::size_t range, u64 seed) {
  std::vector<Index> all(range);
  std::iota(all.begin(), all.end(), Index{0});
  Random random{seed};
  for (std::size_t place = 0; place < count; ++place) std::swap(all[place], all[place + random.below(range - place)]);
  all.resize(count);
  return all;
}

/// Random indices, except that every `period`th comes from the first few.
inline std::vector<u32> crowded_indices(std::size_t count, u32 range, std::size_t period) {
  std::vector<u32> indices = random_vector<u32>(count, count, 0, range - 1);
  for (std::size_t place = 0; place < count; place += period) indices[place] %= 200;
  return indices;
}

}  // namespace ptxx
