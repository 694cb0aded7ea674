#include <ptxx/algorithms/histogram/histogram.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/mailboxes.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 byte_values = 256;

// A block's own counters: `copies` neighbours for each bin, and for one more that takes the samples outside the bins.
// Adding to that one costs less than a branch would. Bytes have a bin for every value, and so need no test.
u64 private_counters(Layout sample, u64 bins, u32 copies) {
  return (sample == Scalar::u8 ? byte_values : bins + 1) * copies;
}

Value<u32> private_bin(const AnyValue& sample, const Value<u32>& bins) {
  if (sample.layout() == Scalar::u8) { return sample; }
  if (sample.layout().size() == sizeof(u64)) { return convert<u32>(min(convert<u64>(sample), bins)); }
  return min(convert<u32>(sample), bins);
}

// Each thread starts at another copy, so that a warp's reads fall into different banks.
Value<u32> sum_of_copies(const Shared<u32>& counters, const Value<u32>& bin, u32 copies) {
  Items counts;
  for (u32 copy = 0; copy < copies; ++copy) {
    counts.emplace_back(counters[bin * copies + (lane_index() + copy) % copies]);
  }
  return Combine{ops::plus}.fold(counts);
}

// Each block counts into shared memory, then adds its counts to the result. The first block to start zeroes the result
// meanwhile, which saves a launch.
void count_privately(const DeviceView& samples, const AnyPointer& counts, Value<u32> bins, Value<u32> counter_count,
                     const DeviceWorkspace& workspace, Tile tile, u32 copies) {
  const Shared<u32> counters = dynamic_shared<u32>();
  const Mailboxes zeroed = workspace.mailboxes(Scalar::u32);
  Var first_to_start = false;
  if_ (thread_index() == 0) { first_to_start = workspace.take_ticket(grid_size(Axis::x)) == 0; }
  for (const Value index : range(thread_index(), counter_count, block_size())) { counters[index] = 0; }
  if_ (sync_block_any(first_to_start)) {
    for (const Value bin : range(thread_index(), bins, block_size())) { counts[bin] = 0; }
    sync_block();
    if_ (thread_index() == 0) {
      fence();
      zeroed.send(0, zero_of(Scalar::u32));
    }
  }

  const Shared<u32> own_copy = counters + lane_index() % copies;
  for_each_item(samples, tile, block_index(Axis::x), grid_size(Axis::x),
                [&](const AnyValue& sample) { atomic_add(own_copy + private_bin(sample, bins) * copies, 1); });

  if_ (thread_index() == 0) {
    static_cast<void>(zeroed.await(0));
    fence();
  }
  sync_block();
  for (const Value bin : range(thread_index(), min(bins, counter_count / copies), block_size(), {.unroll = false})) {
    const Value count = sum_of_copies(counters, bin, copies);
    if_ (count != 0) { atomic_add(counts + bin, count); }
  }
}

// Copies avoid bank conflicts, but each must be cleared and summed, which only a long input repays.
HistogramTuning histogram_tuning(const DeviceProperties& device, const View& samples, u64 bins) {
  const u64 counters = private_counters(samples.element, bins, warp_size);
  const bool fits = counters * sizeof(u32) <= device.shared_bytes_per_multiprocessor / 4;
  const bool repays = samples.size >= 4 * counters * device.multiprocessors;
  return WithTuning<HistogramTuning>::or_else({.copies = fits && repays ? warp_size : 1});
}

}  // namespace

void histogram(OnStream stream, const View& samples, const View& counts) {
  Plan plan{stream, "histogram"};
  plan.require_usable({samples}, {counts});
  constexpr u64 most_in_u32 = std::numeric_limits<u32>::max();
  if (counts.element.size() == sizeof(u32) && samples.size > most_in_u32) {
    plan.fail(ErrorKind::type, fmt::format("{} samples could overflow a u32 count; use u64 counts", samples.size));
  }
  if (counts.size == 0) { return; }

  const HistogramTuning tuning = histogram_tuning(plan.device(), samples, counts.size);
  const u64 counters = private_counters(samples.element, counts.size, tuning.copies);
  if (counters * sizeof(u32) > plan.device().shared_bytes_per_block || counts.size > most_in_u32) {
    plan.fail(ErrorKind::length, fmt::format("{} bins do not fit this device's shared memory, which holds {}",
                                             counts.size, plan.device().shared_bytes_per_block / sizeof(u32) - 1));
  }
  const Tile tile{run_length(samples.widest_in_memory()), tuning.rows};
  Step& step = plan.launch("histogram", {.block = tuning.threads}, count_privately, samples, counts,
                           static_cast<u32>(counts.size), static_cast<u32>(counters),
                           workspace_for(plan, Scalar::u32, 1), tile, tuning.copies);
  step.shared_bytes(static_cast<u32>(counters * sizeof(u32)));
  const u64 useful_blocks = std::min(tiles_covering(samples.size, tuning.threads * tile.items()), plan.capacity(step));
  // No block may count more samples than its 32-bit counters hold.
  step.blocks(std::max(useful_blocks, samples.size / (most_in_u32 / 2) + 1));
  plan.run();
}

}  // namespace ptxx::algorithms
