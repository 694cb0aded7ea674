// Histograms whose bins are far more than shared memory holds.
#include "histogram/strategies.hpp"
#include "permute/windows.hpp"

namespace ptxx::algorithms {
namespace {

void count_by_windows(const DeviceSamples& samples, const DeviceBinning& binning, const AnyPointer& counts,
                      const DeviceWindows& windows) {
  const BinMap map = bin_map(binning);
  const Value<u32> key_count = samples.key_count(map);
  binning.check();
  for (const Value key : grid_stride(key_count)) { counts[key] = 0; }
  windows.partition({samples.view().size(), [&](const Value<u64>& first, Tile tile, const Value<u32>& count) {
                       Items keys = samples.keys(map, first, tile, count);
                       for (AnyValue& key : keys) { key = select(key < key_count, key, no_key); }
                       return keys;
                     }});

  const SharedScope scope;
  const Shared<u32> counters = shared<u32>(windows.window_size());
  const auto take = [&](const Value<u32>& place, const AnyValue& /*payload*/) { atomic_add(counters + place, 1); };
  const auto finish = [&](const Value<u32>& first_key) {
    for (const Value place : range(thread_index(), windows.window_size(), block_size())) {
      const Value count = counters[place];
      counters[place] = 0;
      if_ (count != 0) { atomic_add(counts + first_key + place, count); }
    }
  };
  fill_shared(counters, windows.window_size(), 0U);
  windows.visit(windows.window_size() / 2, {take, finish});
}

// A warp whose samples are all equal adds them at once, since additions to one address wait for each other.
void count_directly(const DeviceSamples& samples, const DeviceBinning& binning, const AnyPointer& counts, Tile tile) {
  const BinMap map = bin_map(binning);
  binning.check();
  samples.for_each_key(map, tile, block_index(Axis::x), grid_size(Axis::x), [&](const AnyValue& key) {
    const Value lanes = active_lanes();
    const Value all_equal = match_all(key, lanes);
    const Value weight = select(all_equal, convert<u32>(popcount(lanes)), 1U);
    if_ (key < samples.key_count(map) && (!all_equal || (lanes & lanes_below()) == 0)) {
      atomic_add(counts + key, weight);
    }
  });
}

}  // namespace

bool plan_counts_by_windows(Plan& plan, const HistogramCall& call) {
  PartitionTuning tuning = partition_tuning(plan.device(), 0);
  // With no values to move, and frequent samples to make direct counting slow, windows repay sooner than in a scatter.
  tuning.least_elements /= 4;
  const u64 size = call.samples.view.size;
  const std::optional<WindowPlan> windows =
      WindowPlan::make(plan, tuning, size, call.counts.size, sizeof(u32), std::nullopt);
  if (!windows) { return false; }
  launch_grouping(plan, "histogram_by_windows", tuning, size, count_by_windows, call.samples, call.binning, call.counts,
                  *windows);
  return true;
}

void plan_direct_counts(Plan& plan, const HistogramCall& call) {
  constexpr u32 threads = 256;
  const Tile tile = call.samples.tile(1);
  plan.clear(call.counts.memory);
  plan.launch("histogram_directly", {.block = threads}, count_directly, call.samples, call.binning, call.counts, tile)
      .resident_blocks(call.samples.view.size / (threads * tile.items()) + 1);
}

}  // namespace ptxx::algorithms
