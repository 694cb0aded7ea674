#include "permute/indices.hpp"

#include <ptxx/collectives/reduce.hpp>

#include <algorithm>
#include <bit>
#include <deque>

namespace ptxx::algorithms {
namespace {

// The cached amount of memory is this many pages for each thread of a block.
constexpr u32 cached_pages_per_thread = 2;
// Of random indices within that amount, at least about one in this many finds its page already taken.
constexpr u32 samples_per_repeat = 6;

// A negative index becomes a huge place.
Value<u64> widened(const AnyValue& index) { return convert<u64>(index); }

Value<u64> highest_place(const Items& indices) {
  const Layout index = indices.front().layout();
  return widened(convert(Combine{ops::maximum}.fold(convert_all(indices, *word_for(index))), index));
}

// A hashed set in shared memory. How many of its bits get set does not depend on the order.
class SampleSet {
 public:
  // A barrier must follow.
  SampleSet() { fill_shared(bits_, words, 0U); }

  // Both give 1 if the set had the key, or one with the same hash, and otherwise 0.
  Value<u32> insert(const Value<u32>& key) const {
    const Value hash = hash_of(key);
    const Value before = atomic_or(bits_ + hash / 32, 1U << hash % 32);
    return before >> hash % 32 & 1U;
  }
  [[nodiscard]] Value<u32> count(const Value<u32>& key) const {
    const Value hash = hash_of(key);
    return bits_[hash / 32] >> hash % 32 & 1U;
  }

 private:
  static constexpr u32 hash_bits = 17;
  static constexpr u32 words = (1U << hash_bits) / 32;

  static Value<u32> hash_of(const Value<u32>& key) {
    constexpr u32 golden_ratio = 0x9e3779b1;
    return key * golden_ratio >> (32 - hash_bits);
  }

  Shared<u32> bits_ = shared<u32>(words);
};

// Whether the later stretches of a sample often repeat an index of the earlier ones. A run of equal indices counts
// once, since a warp merges it.
Value<bool> is_crowded(const Items& sample) {
  constexpr u32 samples_per_echo = 8;
  const std::size_t half = sample.size() / 2;
  const SampleSet early;
  sync_block();
  for (std::size_t stretch = 0; stretch < half; ++stretch) { early.insert(sample[stretch]); }
  sync_block();
  AnyValue echoes = 0U;
  for (std::size_t stretch = half; stretch < sample.size(); ++stretch) {
    const Value starts_run = sample[stretch] != shuffle_up(sample[stretch], 1);
    echoes = echoes + (early.count(sample[stretch]) & convert<u32>(starts_run));
  }
  const Value all_echoes = block::reduce(echoes, ops::plus);
  return all_echoes >= static_cast<u32>(half) * block_size() / samples_per_echo;
}

}  // namespace

// Items past the count repeat others of the tile, whose own positions are lower.
void DeviceIndices::report_first_bad(const Value<u64>& first, Tile tile, const Items& indices) const {
  AnyValue lowest = no_key;
  for (u32 item = tile.items(); item-- > 0;) {
    const Value position = block::position_in_tile(tile, item);
    const Value good = widened(indices[item]) < limit;
    lowest = select(good, lowest, position);
  }
  if_ (lowest != no_key) { data_error(error.message, first + lowest); }
}

std::vector<IndexedPlace> DeviceIndices::load(const Value<u64>& first, Tile tile, const Value<u32>& count) const {
  const Items indices = view.load(first, tile, count);
  if (error.message != nullptr) {
    if_ (highest_place(indices) >= limit) { report_first_bad(first, tile, indices); }
  }
  std::vector<IndexedPlace> places;
  for (u32 item = 0; item < indices.size(); ++item) {
    const Value place = widened(indices[item]);
    places.push_back({place, place < limit && block::position_in_tile(tile, item) < count});
  }
  return places;
}

// Nearly every tile is whole and good, and then its keys are its indices.
Items DeviceIndices::load_keys(const Value<u64>& first, Tile tile, const Value<u32>& count) const {
  const Items indices = view.load(first, tile, count);
  std::deque<Var<u32>> keys;
  for (const AnyValue& index : indices) { keys.emplace_back(convert<u32>(index)); }
  if_ (highest_place(indices) >= limit || count < block::tile_size(tile)) {
    for (u32 item = 0; item < indices.size(); ++item) {
      if_ (widened(indices[item]) >= limit || block::position_in_tile(tile, item) >= count) { keys[item] = no_key; }
    }
    if (error.message != nullptr) { report_first_bad(first, tile, indices); }
  }
  return {keys.begin(), keys.end()};
}

void DeviceIndices::exit_if_local(u32 page_bits, Crowds crowds, const Global<u32>& grouped) const {
  constexpr u32 stretches = 4;
  allow_next_kernel();
  Items sample;
  for (u32 stretch = 0; stretch < stretches; ++stretch) {
    const Value<u64> position = size / (2 * stretches) * (2 * stretch + 1) + thread_index();
    const AnyValue index = select(position < size, [&] { return view.read(position); }, zero_of(view.element()));
    sample.emplace_back(convert<u32>(index));
  }

  const SharedScope scope;
  const SampleSet pages;
  sync_block();
  AnyValue repeats = 0U;
  for (u32 stretch = 0; stretch < stretches; ++stretch) {
    repeats = repeats + pages.insert((sample[stretch] >> page_bits) * stretches + stretch);
  }
  const Value<bool> crowded = crowds == Crowds::are_slow ? is_crowded(sample) : Value<bool>{false};
  const Value all_repeats = block::reduce(repeats, ops::plus);
  const Value<bool> near = all_repeats >= stretches * block_size() / samples_per_repeat;
  const Value<bool> local = near && !crowded;
  if_ (global_index() == 0) { *grouped = convert<u32>(!local); }
  if_ (local) { exit_(); }
}

u32 probe_page_bits(const PartitionTuning& tuning, u64 cached_elements) {
  const u64 page = cached_elements / (tuning.threads * cached_pages_per_thread);
  return static_cast<u32>(std::bit_width(page | 1)) - 1;
}

void on_own_tile(const std::optional<Global<u32>>& grouped, const Value<u64>& length, Tile tile,
                 const std::function<void(const Value<u64>&, const Value<u32>&)>& visit) {
  if (grouped) {
    wait_for_previous_kernel();
    if_ (**grouped != 0) { exit_(); }
  }
  const Value<u64> first = block_index(Axis::x) * u64{block::tile_size(tile)};
  if_ (first < length) { visit(first, count_in_tile(first, length, tile)); }
}

// Small inputs get small tiles, so that they still spread over the whole device.
PermuteTuning permute_tuning(const DeviceProperties& device, u64 count, u32 element_bytes, u32 thread_bytes) {
  constexpr PermuteTuning usual;
  const u32 most_items = std::clamp<u32>(thread_bytes / element_bytes, 1, usual.items);
  const u64 per_thread = count / (u64{device.multiprocessors} * device.threads_per_multiprocessor);
  return WithTuning<PermuteTuning>::or_else({.items = per_thread >= most_items ? most_items
                                                      : per_thread >= 2        ? std::min(2U, most_items)
                                                                               : 1U});
}

std::optional<Layout> word_for(Layout element) {
  if (element.size() > sizeof(u64) || !std::has_single_bit(element.size())) { return std::nullopt; }
  return integer_of_size(element.size());
}

}  // namespace ptxx::algorithms
