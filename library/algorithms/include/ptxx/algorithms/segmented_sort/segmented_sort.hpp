// Stable sorts of each segment of a sequence, in the order of `radix_sort`. Segments must not overlap.
#pragma once

#include <ptxx/algorithms/segmented/segments.hpp>
#include <ptxx/algorithms/segmented_sort/tuning.hpp>
#include <ptxx/algorithms/sort/radix_sort.hpp>

namespace ptxx {
namespace algorithms {

/// Sorts the keys, and the values if there is a second column. The result is never in the alternates.
void segmented_sort(OnStream stream, std::string_view call, std::vector<SortColumn> given, const Segments& segments,
                    const SortOptions& options);

}  // namespace algorithms

// NOLINTBEGIN(cppcoreguidelines-missing-std-forward): these take temporary views and mutable double buffers alike

/// Sorts each segment in place. Equal keys keep their order, in both directions.
template <algorithms::SortedInPlace Keys>
void segmented_sort(OnStream stream, Keys&& keys, const Segments& segments, const SortOptions& options = {}) {
  using namespace algorithms;
  static_assert(check_sort_keys<Keys>());
  algorithms::segmented_sort(stream, "segmented_sort", {column_of(keys)}, segments, options);
}

/// Sorts each segment of the keys in place, and moves each value with its key.
template <algorithms::SortedInPlace Keys, algorithms::SortedInPlace Values>
void segmented_sort_pairs(OnStream stream, Keys&& keys, Values&& values, const Segments& segments,
                          const SortOptions& options = {}) {
  using namespace algorithms;
  static_assert(check_sort_keys<Keys>());
  algorithms::segmented_sort(stream, "segmented_sort_pairs", {column_of(keys), column_of(values)}, segments, options);
}

// NOLINTEND(cppcoreguidelines-missing-std-forward)

/// Sorts each segment into `out`. Elements in no segment are copied.
template <InputRange In, OutputRange Out>
void segmented_sort(OnStream stream, const In& in, const Segments& segments, const Out& out,
                    const SortOptions& options = {}) {
  using namespace algorithms;
  static_assert(check_sort_keys<In>());
  algorithms::segmented_sort(stream, "segmented_sort", {column_of(in, out)}, segments, options);
}

/// The same for pairs.
template <InputRange Keys, InputRange Values, OutputRange OutKeys, OutputRange OutValues>
void segmented_sort_pairs(OnStream stream, const Keys& keys, const Values& values, const Segments& segments,
                          const OutKeys& out_keys, const OutValues& out_values, const SortOptions& options = {}) {
  using namespace algorithms;
  static_assert(check_sort_keys<Keys>());
  algorithms::segmented_sort(stream, "segmented_sort_pairs", {column_of(keys, out_keys), column_of(values, out_values)},
                             segments, options);
}

}  // namespace ptxx
