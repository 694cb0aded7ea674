// Records whose order shows whether a sort is stable, and tunings with which short inputs reach every strategy.
#pragma once

#include <ptxx/algorithms/merge/ordering.hpp>

#include <algorithm>
#include <numeric>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {

// These work on the host and on the device.
inline constexpr auto by_high_byte = [](auto a, auto b) { return a >> 24 < b >> 24; };
inline constexpr auto no_order_at_all = [](auto a, auto b) { return ((a * 2654435761U) ^ (b * 40503U)) >> 31 != 0U; };

inline constexpr MergeTuning tiny_one_launch{.threads = 64, .items = 3, .ways = 4};
inline constexpr MergeTuning tiny_two_ways{.threads = 64, .items = 3, .search = SplitSearch::wide};
inline constexpr MergeTuning tiny_eight_ways{.threads = 64, .items = 3, .ways = 8, .search = SplitSearch::wide};
inline constexpr MergeTuning tiny_narrow{.threads = 64, .items = 3, .ways = 8, .search = SplitSearch::narrow};
inline constexpr MergeTuning tiny_counted{.threads = 64, .items = 3, .most_counted = 1280};

template <class T, class Less>
std::vector<T> stably_sorted(std::vector<T> values, const Less& less) {
  std::stable_sort(values.begin(), values.end(), less);
  return values;
}

inline std::vector<u32> numbers_below(std::size_t count) {
  std::vector<u32> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0U);
  return numbers;
}

}  // namespace ptxx
