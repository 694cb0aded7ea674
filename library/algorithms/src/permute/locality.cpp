#include "permute/locality.hpp"

#include <ptxx/collectives/reduce.hpp>

#include <bit>

#include "base/prefetch.hpp"
#include "permute/grouping.hpp"

namespace ptxx::algorithms {
namespace {

// The cached amount of memory is this many pages for each thread of a block.
constexpr u32 cached_pages_per_thread = 2;
// Of random indices within that amount, at least about one in this many finds its page already taken.
constexpr u32 samples_per_repeat = 6;
// The sample is this many stretches of neighbouring indices, spread evenly.
constexpr u32 stretches = 4;

// A hashed set in shared memory. How many of its bits get set does not depend on the order.
class SampleSet {
 public:
  // A barrier must follow.
  SampleSet() { fill_shared(bits_, words, 0U); }

  // Both give 1 if the set had the key, or one with the same hash, and otherwise 0.
  Value<u32> insert(const Value<u32>& key) const {
    const Value hash = hash_index(key, hash_bits);
    const Value before = atomic_or(bits_ + hash / 32, 1U << hash % 32);
    return before >> hash % 32 & 1U;
  }
  [[nodiscard]] Value<u32> count(const Value<u32>& key) const {
    const Value hash = hash_index(key, hash_bits);
    return bits_[hash / 32] >> hash % 32 & 1U;
  }

 private:
  static constexpr u32 hash_bits = 17;
  static constexpr u32 words = (1U << hash_bits) / 32;

  Shared<u32> bits_ = shared<u32>(words);
};

// How often the later stretches of a sample repeat an index of the earlier ones.
struct Echoes {
  // Often. A run of equal indices counts once here, since a warp merges it.
  Value<bool> are_crowded;
  // Nearly always.
  Value<bool> are_few;
};

Echoes find_echoes(const Items& sample) {
  constexpr u32 samples_per_echo = 8;
  constexpr u32 samples_per_stranger = 16;
  const std::size_t half = sample.size() / 2;
  const SampleSet early;
  sync_block();
  for (std::size_t stretch = 0; stretch < half; ++stretch) { early.insert(sample[stretch]); }
  sync_block();
  // The high half counts all echoes, and the low half those that start a run.
  AnyValue echoes = 0U;
  for (std::size_t stretch = half; stretch < sample.size(); ++stretch) {
    const Value starts_run = sample[stretch] != shuffle_up(sample[stretch], 1);
    echoes = echoes + early.count(sample[stretch]) * select(starts_run, 0x10001U, 0x10000U);
  }
  const Value all = block::reduce(echoes, ops::plus);
  const Value later = static_cast<u32>(half) * block_size();
  return {(all & 0xffffU) >= later / samples_per_echo, (all >> 16) >= later - later / samples_per_stranger};
}

// One index of each stretch for each thread.
Items take_sample(const DeviceIndices& indices) {
  Items sample;
  for (u32 stretch = 0; stretch < stretches; ++stretch) {
    const Value<u64> position = indices.size / (2 * stretches) * (2 * stretch + 1) + thread_index();
    const auto read = [&] { return indices.view.read(position); };
    sample.emplace_back(convert<u32>(select(position < indices.size, read, zero_of(indices.view.element()))));
  }
  return sample;
}

// Whether the indices of a stretch often share a page.
Value<bool> is_near(const Items& sample, u32 page_bits) {
  const SampleSet pages;
  sync_block();
  AnyValue repeats = 0U;
  for (u32 stretch = 0; stretch < stretches; ++stretch) {
    repeats = repeats + pages.insert((sample[stretch] >> page_bits) * stretches + stretch);
  }
  const Value all_repeats = block::reduce(repeats, ops::plus);
  return all_repeats >= stretches * block_size() / samples_per_repeat;
}

// Memory would otherwise lie idle until the choice is made and the next kernel has started.
void prefetch_starts(std::initializer_list<DeviceView> inputs, u64 bytes) {
  constexpr u32 elements_at_once = 1024;
  u32 position_bytes = 0;
  for (const DeviceView& input : inputs) { position_bytes += input.element().size(); }
  const Value<u64> warp = warp_index() * grid_size(Axis::x) + block_index(Axis::x);
  const Value<u64> warps = block_size() / warp_size * grid_size(Axis::x);
  if_ (lane_index() == 0) {
    for (const Value first :
         range(warp * elements_at_once, bytes / position_bytes, warps * elements_at_once, {.unroll = false})) {
      for (const DeviceView& input : inputs) { prefetch_elements(input, first, elements_at_once); }
    }
  }
}

}  // namespace

LocalityTest::LocalityTest(const PartitionTuning& tuning, u64 cached_elements, Crowds speed)
    : page_bits(static_cast<u32>(std::bit_width(cached_elements / (tuning.threads * cached_pages_per_thread) / 2))),
      crowds(speed),
      prefetched_bytes(tuning.cached_bytes / 4) {}

void exit_if_local(const DeviceIndices& indices, std::initializer_list<DeviceView> inputs, LocalityTest test,
                   const Global<u32>& grouped, const std::function<void()>& with_few_places) {
  allow_next_kernel();
  const Items sample = take_sample(indices);
  prefetch_starts(inputs, test.prefetched_bytes);
  const SharedScope scope;
  const Value near = is_near(sample, test.page_bits);
  const Echoes echoes = test.crowds == LocalityTest::Crowds::are_slow ? find_echoes(sample) : Echoes{false, false};
  const Value<bool> are_few = with_few_places ? echoes.are_few : Value<bool>{false};
  const Value<bool> local = near && !echoes.are_crowded && !are_few;
  if_ (global_index() == 0) { *grouped = convert<u32>(!local); }
  if (with_few_places) {
    if_ (are_few) { with_few_places(); }
  }
  if_ (local || are_few) { exit_(); }
}

void exit_if_grouped(const std::optional<Global<u32>>& grouped) {
  if (!grouped) { return; }
  wait_for_previous_kernel();
  if_ (**grouped != 0) { exit_(); }
}

}  // namespace ptxx::algorithms
