// Reaches each of the histogram's strategies with small inputs.
#pragma once

#include <ptxx/algorithms/histogram/histogram.hpp>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {

/// Windows of 256 bins, and two passes beyond 32 windows.
inline constexpr PartitionTuning small_windows{
    .threads = 64, .items = 8, .fan_out = 32, .window_bytes = 1024, .least_elements = 1};
/// Leaves all but the smallest histograms to the windows, or to direct counting.
inline constexpr HistogramTuning no_slices{.threads = 64, .slice_bins = 1, .most_slices = 1};

/// Calls `check()` under a tuning for each strategy.
template <class Check>
void with_each_strategy(const Check& check) {
  const auto under = [&](const char* strategy, const HistogramTuning& histogram, const PartitionTuning& partition) {
    CAPTURE(strategy);
    const WithTuning first{histogram};
    const WithTuning second{partition};
    check();
  };
  under("one slice", {.threads = 64}, {});
  under("slices", {.threads = 64, .slice_bins = 200, .most_slices = 3, .least_sliced = 0}, {});
  under("windows", no_slices, small_windows);
  under("direct", no_slices, {});
}

/// The counts of `bins` bins, where `bin_of(sample)` is outside them for a sample that is skipped.
template <class Count = u32, class Sample, class BinOf>
std::vector<Count> count_on_host(const std::vector<Sample>& samples, std::size_t bins, const BinOf& bin_of) {
  std::vector<Count> counts(bins);
  for (const Sample sample : samples) {
    if (const auto bin = static_cast<u64>(bin_of(sample)); bin < bins) ++counts[bin];
  }
  return counts;
}

}  // namespace ptxx
