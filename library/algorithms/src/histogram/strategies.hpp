// The ways to count, from few bins to many.
#pragma once

#include "histogram/binning.hpp"
#include "histogram/samples.hpp"

namespace ptxx::algorithms {

// The arguments of a call, which have been checked.
struct HistogramCall {
  const Samples& samples;
  const Binning& binning;
  const View& counts;
  HistogramTuning tuning;
};

HistogramTuning histogram_tuning(const DeviceProperties& device, const Samples& samples, u64 keys);

// Blocks count in shared memory. False, with nothing planned, if that would need too many slices of the bins.
bool plan_private_counts(Plan& plan, const HistogramCall& call);
// The keys are first sorted into windows that fit shared memory. False if that would not repay, or lacks memory.
bool plan_counts_by_windows(Plan& plan, const HistogramCall& call);
// Each sample is one atomic addition in global memory.
void plan_direct_counts(Plan& plan, const HistogramCall& call);

inline BinMap bin_map(const DeviceBinning& binning) {
  return {binning.bins(), [&](const AnyValue& sample) { return binning.bin_of(sample); }};
}

}  // namespace ptxx::algorithms
