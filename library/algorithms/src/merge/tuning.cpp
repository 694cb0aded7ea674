#include "merge/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "merge/counting_sort.hpp"
#include "merge/splits.hpp"

namespace ptxx::algorithms {
namespace {

// The records of one call.
struct Load {
  // The registers that one takes, and those of its key.
  u32 words;
  u32 key_words;
  u64 words_per_multiprocessor;

  // An odd number of records that take about so many registers.
  [[nodiscard]] u32 items(u32 registers) const { return registers / words | 1U; }
};

// Narrow members take a whole register each.
u32 registers_for(Layout layout) {
  return std::max(tiles_covering(layout.size(), sizeof(u32)), static_cast<u32>(layout.leaves().size()));
}

// Small inputs get small tiles, to spread over the device. Large ones get many records a thread, since each thread pays
// for one search, however many it then merges.
MergeTuning usual_for_merge(const Load& load) {
  using enum SplitSearch;
  const u64 words = load.words_per_multiprocessor;
  if (words <= 16384) { return {256, load.items(load.words == 1 ? 7 : 8)}; }
  const bool is_huge = words > 400'000;
  // These need few enough registers for more blocks, which hide each other's searches.
  if (load.words == 2 && load.key_words == 1) {
    return is_huge ? MergeTuning{256, 11, 6, 2, narrow} : MergeTuning{256, 15, 6};
  }
  return {256, load.items(33), 4, 2, is_huge ? narrow : words > 110'000 ? wide : in_blocks};
}

// A sort is one launch as long as every tile can have a block of its own.
MergeTuning usual_for_sort(const Load& load) {
  using enum SplitSearch;
  const u64 words = load.words_per_multiprocessor;
  if (words <= 600) { return {256, std::max(load.items(5), 3U), 2, 4}; }
  if (words <= 4500) { return {256, load.items(9), 2, 4}; }
  if (words <= 17'000 && load.words == 1) { return {256, 17, 4, 4}; }
  if (words <= 25'000) { return {256, load.items(33), 3, 4}; }
  return {256, load.items(33), load.words == 1 ? 4U : 3U, 8, words <= 1'500'000 ? wide : narrow};
}

// Each lane then makes a chain of comparisons that is about as long as in a merge sort.
u32 usual_most_counted(const DeviceProperties& device, Layout key) {
  return (key.size() <= sizeof(u64) ? 2 : 1) * warp_size * device.multiprocessors;
}

// With fewer threads, if that makes a tile fit in shared memory.
MergeTuning fitted_to_device(const Plan& plan, MergeTuning tuning, u32 record_bytes) {
  const DeviceProperties& device = plan.device();
  tuning.blocks_per_multiprocessor =
      std::min(tuning.blocks_per_multiprocessor, device.threads_per_multiprocessor / tuning.threads);
  constexpr u32 bookkeeping_bytes = 128;
  const auto fits = [&] {
    const u64 slots = (tuning.threads + 1) * tuning.items + 1;
    return slots * record_bytes + tuning.threads * sizeof(u32) + bookkeeping_bytes <= device.shared_bytes_per_block;
  };
  while (!fits() && tuning.threads > 2 * warp_size) { tuning.threads /= 2; }
  if (!fits()) {
    plan.fail(ErrorKind::type, fmt::format("records of {} bytes are too large for this device's shared memory; order "
                                           "their indices instead, and gather by those",
                                           record_bytes));
  }
  return tuning;
}

void check_tuning(const Plan& plan, const MergeTuning& tuning) {
  const bool has_ways = tuning.ways == 2 || tuning.ways == 4 || tuning.ways == 8;
  if (tuning.threads % warp_size != 0 || tuning.threads < 2 * warp_size || tuning.items == 0 || !has_ways) {
    plan.fail(ErrorKind::configuration, "a MergeTuning needs two or more whole warps, some items, and 2, 4 or 8 ways");
  }
}

}  // namespace

MergeTuning merge_tuning(const Plan& plan, MergeWork work, const Columns<Layout>& columns, u64 records) {
  const DeviceProperties& device = plan.device();
  u32 bytes = 0;
  u32 words = 0;
  for (const Layout column : columns) {
    bytes += column.size();
    words += registers_for(column);
  }
  const Load load{words, registers_for(columns.keys()), records * words / device.multiprocessors};
  MergeTuning tuning = work == MergeWork::merge ? usual_for_merge(load) : usual_for_sort(load);
  constexpr u32 few_words = 8;
  if (words > few_words) { tuning = {128, 1, 1, std::min(tuning.ways, 4U), tuning.search}; }
  tuning.most_counted = usual_most_counted(device, columns.keys());
  tuning = WithTuning<MergeTuning>::or_else(fitted_to_device(plan, tuning, bytes));
  check_tuning(plan, tuning);
  tuning.most_counted = words > few_words ? 0 : std::min(tuning.most_counted, most_countable(device));
  if (records > most_split_widely) { tuning.search = SplitSearch::narrow; }
  return tuning;
}

}  // namespace ptxx::algorithms
