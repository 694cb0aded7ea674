// Each block counts into shared memory, then adds its counts to the result.
#include <algorithm>
#include <limits>

#include "base/prefetch.hpp"
#include "histogram/strategies.hpp"
#include "permute/grouping.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 byte_values = 256;

struct PrivateShape {
  Tile tile;
  u32 copies;
  u32 slices;
  // Whether a block counts how often each byte occurs, and finds the bins only afterwards.
  u32 by_byte;
};

// The keys that blocks count, if bytes are counted as they are.
std::optional<u64> byte_keys(const Samples& samples, u32 slice_bins) {
  const u64 keys = u64{samples.image.counted_channels} * byte_values;
  const bool is_byte = samples.view.element == Scalar::u8 || samples.view.element == Scalar::i8;
  return is_byte && keys <= slice_bins ? std::optional{keys} : std::nullopt;
}

// Each thread starts at another copy, so that a warp's reads fall into different banks.
Value<u32> sum_of_copies(const Shared<u32>& counters, const Value<u32>& key, u32 copies) {
  Items counts;
  for (u32 copy = 0; copy < copies; ++copy) {
    counts.emplace_back(counters[key * copies + (lane_index() + copy) % copies]);
  }
  return Combine{ops::plus}.fold(counts);
}

// Two counters of a workspace. The first block to start zeroes the result while the others count, which saves a launch.
// A lone block needs neither.
struct Zeroing {
  Global<u32> tickets;
  // One for each block once the result is zero. Each takes its own, so none is left.
  Global<u32> passes = tickets + 1;

  static Value<bool> speaks_to_others() { return thread_index() == 0 && grid_size(Axis::x) != 1; }

  void start(const DeviceView& counts) const {
    Var first_to_start = grid_size(Axis::x) == 1;
    if_ (speaks_to_others()) { first_to_start = atomic_inc(tickets, grid_size(Axis::x) - 1) == 0; }
    if_ (sync_block_any(first_to_start)) {
      for (const Value bin : range(thread_index(), convert<u32>(counts.size()), block_size())) {
        counts.write(bin, 0U);
      }
      sync_block();
      if_ (speaks_to_others()) { atomic_store(passes, grid_size(Axis::x), Order::release); }
    }
  }

  void await() const {
    if_ (speaks_to_others()) {
      while_ (atomic_load(passes, Order::acquire) == 0) {}
      atomic_add(passes, ~0U);
    }
  }
};

// The ends of a short input are read in several steps, each of which would wait for memory.
void prefetch_if_short(const DeviceView& samples, const PrivateShape& shape) {
  const u64 size = block::tile_size(shape.tile);
  if_ (thread_index() == block_size() - 1 && samples.size() <= grid_size(Axis::x) * size) {
    prefetch_elements(samples, block_index(Axis::x) * size, size);
  }
}

// A block has `copies` neighbouring counters for each key of its slice, and for one more that takes all other samples:
// adding to that one costs less than a branch would. Neighbouring blocks have different slices and read the same
// samples, which L2 then serves.
void count_privately(const DeviceSamples& samples, const DeviceBinning& binning, const DeviceView& counts,
                     Value<u32> slice_keys, const std::optional<Global<u32>>& zeroing, PrivateShape shape) {
  prefetch_if_short(samples.view(), shape);
  const Shared<u32> counters = dynamic_shared<u32>();
  fill_shared(counters, (slice_keys + 1) * shape.copies, 0U);
  zeroing ? Zeroing{*zeroing}.start(counts) : sync_block();
  binning.check();

  const BinMap bytes{byte_values, [](const AnyValue& byte) -> AnyValue { return convert<u32>(convert<u8>(byte)); },
                     true};
  const BinMap map = shape.by_byte ? bytes : bin_map(binning);
  const Value<u32> first_key = block_index(Axis::x) % shape.slices * slice_keys;
  const Shared<u32> own_copy = counters + lane_index() % shape.copies;
  samples.for_each_key(map, shape.tile, block_index(Axis::x) / shape.slices, grid_size(Axis::x) / shape.slices,
                       [&](const Value<u32>& key) {
                         const Value<u32> own = shape.slices == 1 ? key : Value<u32>{min(key - first_key, slice_keys)};
                         atomic_add(own_copy + own * shape.copies, 1);
                       });
  if (zeroing) { Zeroing{*zeroing}.await(); }
  sync_block();

  const Value<u32> end = min(first_key + slice_keys, samples.key_count(map));
  for (const Value<u32> key : range(first_key + thread_index(), end, block_size(), {.unroll = false})) {
    const Value count = sum_of_copies(counters, key - first_key, shape.copies);
    if_ (count == 0) { continue_(); }
    if (shape.by_byte) {
      const AnyValue bin = binning.bin_of(convert(key, samples.view().element()));
      if_ (bin < binning.bins()) { atomic_add(*counts.pointer() + (key / byte_values * binning.bins() + bin), count); }
    } else {
      atomic_add(*counts.pointer() + key, count);
    }
  }
}

}  // namespace

// Copies avoid bank conflicts, but each must be cleared and summed, which only a long input repays.
HistogramTuning histogram_tuning(const DeviceProperties& device, const Samples& samples, u64 keys) {
  HistogramTuning tuning;
  // Unaligned tiles of an image pass through shared memory.
  const u32 staging_bytes = samples.is_plain() ? 0 : tuning.threads * max_access_bytes;
  tuning.slice_bins = (device.shared_bytes_per_block - staging_bytes) / u32{sizeof(u32)} - 1;
  const u64 counters = (byte_keys(samples, tuning.slice_bins).value_or(keys) + 1) * warp_size;
  const u64 room = samples.is_plain() ? device.shared_bytes_per_multiprocessor / 4 / sizeof(u32) : tuning.slice_bins;
  if (counters <= room && samples.view.size >= 4 * counters * device.multiprocessors) { tuning.copies = warp_size; }
  // A short input is all latency, so it gets short code, and its bytes are spread over more multiprocessors.
  constexpr u64 short_share = 4096;
  if (samples.view.size <= short_share * device.multiprocessors) {
    tuning.rows = 1;
    if (byte_keys(samples, tuning.slice_bins)) { tuning.threads = short_share / max_access_bytes; }
  }
  return WithTuning<HistogramTuning>::or_else(tuning);
}

bool plan_private_counts(Plan& plan, const HistogramCall& call) {
  const HistogramTuning& tuning = call.tuning;
  const u64 size = call.samples.view.size;
  const std::optional<u64> bytes = byte_keys(call.samples, tuning.slice_bins);
  const u64 keys = bytes.value_or(call.counts.size);
  const u64 slices = tiles_covering(keys, tuning.slice_bins);
  if (slices > 1 && (slices > tuning.most_slices || size < tuning.least_sliced)) { return false; }

  constexpr u64 most_zeroed_by_a_block = 1 << 16;
  std::optional<Span<u32>> zeroing;
  if (call.counts.size <= most_zeroed_by_a_block) {
    zeroing = plan.stream().workspace(2, 0).counters;
  } else {
    plan.clear(call.counts.memory);
  }
  const PrivateShape shape{call.samples.tile(tuning.rows), tuning.copies, static_cast<u32>(slices), bytes ? 1U : 0U};
  const auto slice_keys = static_cast<u32>(tiles_covering(keys, shape.slices));
  Step& step = plan.launch("histogram", {.block = tuning.threads}, count_privately, call.samples, call.binning,
                           call.counts, slice_keys, zeroing, shape);
  step.shared_bytes((slice_keys + 1) * tuning.copies * u32{sizeof(u32)});
  const u64 useful = std::min(tiles_covering(size, tuning.threads * shape.tile.items()), plan.capacity(step) / slices);
  // No block may count more samples than its 32-bit counters hold.
  step.blocks(slices * std::max(useful, size / std::numeric_limits<i32>::max() + 1));
  return true;
}

}  // namespace ptxx::algorithms
