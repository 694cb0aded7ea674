// The segmented sorts' numbers, from the device's shared memory.
#include <algorithm>
#include <bit>

#include "segmented_sort/steps.hpp"

namespace ptxx {

SegmentedSortTuning segmented_sort_tuning(const DeviceProperties& device, const SortShape& shape) {
  constexpr u32 threads = 512;
  constexpr u32 counter_bytes = 20 * 1024;
  const u32 blocks = device.shared_bytes_per_multiprocessor >= 160 * 1024 ? 2 : 1;
  const u32 room =
      std::min(device.shared_bytes_per_multiprocessor / blocks, device.shared_bytes_per_block) - counter_bytes;
  const bool is_stable = shape.value_bytes != 0 || shape.is_float || shape.bits != 8 * shape.key_bytes;
  const u32 slot_bytes = algorithms::slot_bytes(shape, is_stable);
  const u32 items = (std::min(room / (threads * slot_bytes), 17U) - 1) | 1U;
  const u32 record_words = (shape.key_bytes + 3) / 4 + (shape.value_bytes + 3) / 4;
  const u32 split_items = std::min({room / (threads * 4 * record_words) - 1, 24 / record_words, 16U});
  // Twice the threads have twice the counters.
  const u32 largest_room = device.shared_bytes_per_block - blocks * counter_bytes;
  const SortBlock largest{blocks * threads, (std::min(largest_room / (blocks * threads * slot_bytes), 31U) - 1) | 1U};

  SegmentedSortTuning tuning;
  tuning.longest_tiny = std::max(shape.key_bytes, shape.value_bytes) <= 4 ? 32 : 16;
  tuning.classify = {128, 16, record_words > 2 ? 4U : 6U};
  tuning.whole = {SortBlock{64, items, 8 * blocks}, {256, items, 2 * blocks}, {threads, items, blocks}, largest};
  // If every piece can have the usual block at once, smaller blocks would only add launches.
  if (shape.count <= u64{2} * device.multiprocessors * blocks * algorithms::longest_short(tuning)) {
    std::fill_n(tuning.whole.begin(), algorithms::usual_class, tuning.whole[algorithms::usual_class]);
  }
  tuning.split = {threads, split_items, blocks};
  tuning.most_few = threads;
  tuning.ranks = {threads, shape.count <= 1024 ? 2U : 8U, blocks};
  return tuning;
}

void algorithms::check_tuning(const Plan& plan, const SegmentedSortTuning& tuning) {
  const auto is_sound = [](const SortBlock& block) {
    return block.threads % warp_size == 0 && capacity_of(block) != 0 && block.items <= 32;
  };
  const u32 items = tuning.classify.items;
  const bool classifies = is_sound(tuning.classify) && items >= 2 && items <= 16 && std::has_single_bit(items) &&
                          tuning.warps_per_multiprocessor >= 8;
  const bool ascends = std::ranges::all_of(tuning.whole, is_sound) &&
                       std::ranges::is_sorted(tuning.whole, {}, capacity_of) &&
                       tuning.most_few <= tuning.whole[usual_class].threads;
  const bool splits = is_sound(tuning.split) && tuning.digit_bits >= 2 && tuning.digit_bits <= 8 &&
                      tuning.split.threads >= 1U << tuning.digit_bits && tuning.chunks_per_block != 0 &&
                      tuning.counter_copies <= warp_size && std::has_single_bit(tuning.counter_copies);
  const bool ranks = capacity_of(tuning.ranks) == 0 || is_sound(tuning.ranks);
  if (tuning.longest_tiny % 16 != 0 || tuning.longest_tiny > 32 || !classifies || !ascends || !splits || !ranks) {
    plan.fail(ErrorKind::configuration,
              "a member of the SegmentedSortTuning is outside the range that its comment gives");
  }
}

}  // namespace ptxx
