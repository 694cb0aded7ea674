#include "permute/grouping.hpp"

#include <ptxx/collectives/scan.hpp>

#include <algorithm>
#include <bit>

namespace ptxx::algorithms {

PartitionTuning partition_tuning(const DeviceProperties& device, u32 payload_bytes) {
  constexpr u32 bytes_per_usual_block = 96 << 10;
  PartitionTuning usual{.cached_bytes = device.l2_bytes / 5 * 4};
  if (device.shared_bytes_per_multiprocessor < usual.blocks_per_multiprocessor * bytes_per_usual_block) {
    usual.threads /= 2;
    usual.window_bytes /= 2;
  }
  // Where values travel with their keys, the longer runs of one large block repay the lack of a second.
  if (payload_bytes != 0 && device.shared_bytes_per_block >= 2 * bytes_per_usual_block) {
    usual.threads *= std::exchange(usual.blocks_per_multiprocessor, 1);
  }
  PartitionTuning tuning = WithTuning<PartitionTuning>::or_else(usual);
  if (payload_bytes > sizeof(u32)) { tuning.items /= 2; }
  return tuning;
}

bool may_repay_grouping(const PartitionTuning& tuning, u64 count, u64 targets) {
  constexpr u64 sparsest = 4;
  return count >= tuning.least_elements && count >= targets / sparsest && count <= key_limit && targets <= key_limit &&
         std::min(count, targets) != 0;
}

std::optional<std::vector<View>> optional_scratch_parts(Plan& plan, std::initializer_list<ScratchPart> parts) {
  constexpr u32 alignment = 256;
  const auto room_for = [](const ScratchPart& part) {
    return tiles_covering(part.count * part.element.size(), alignment) * alignment;
  };
  u64 total = 0;
  for (const ScratchPart& part : parts) { total += room_for(part); }
  const std::optional<View> memory = plan.optional_scratch(Scalar::u8, total);
  if (!memory) { return std::nullopt; }
  std::vector<View> views;
  views.reserve(parts.size());
  Span<u8> rest{memory->memory};
  for (const ScratchPart& part : parts) {
    views.push_back(View::of_memory(part.element, rest.subspan(0, part.count * part.element.size())));
    rest = rest.subspan(room_for(part));
  }
  return views;
}

void for_each_tile(const Value<u64>& length, Tile tile,
                   const std::function<void(const Value<u64>&, const Value<u32>&)>& visit) {
  const u64 size = block::tile_size(tile);
  for (const Value first : range(block_index(Axis::x) * size, length, grid_size(Axis::x) * size, {.unroll = false})) {
    visit(first, count_in_tile(first, length, tile));
  }
}

void fill_shared(const AnyPointer& words, const Value<u32>& count, const AnyValue& value) {
  for (const Value index : range(thread_index(), count, block_size())) { words[index] = value; }
}

TileGrouping::TileGrouping(u32 groups, Tile tile, u32 counters_per_thread)
    : tile_size_(block::tile_size(tile)),
      groups_(std::max(std::bit_ceil(groups), block::tile_size({}) / warp_size)),
      sharers_(block::tile_size({}) / groups_),
      copies_(std::min(sharers_ * counters_per_thread, warp_size)),
      counters_(shared<u32>((groups_ + 1) * copies_)),
      starts_(shared<u32>(groups_ + 1)) {}

Shared<u32> TileGrouping::counter(const Value<u32>& group) const {
  return counters_ + lane_index() % copies_ + min(group, groups_) * copies_;
}

void TileGrouping::count(const Items& groups) const {
  const u32 own_count = copies_ / sharers_;
  const AnyPointer own = counters_ + thread_index() * own_count;
  store(own, Items(own_count, zero_of(Scalar::u32)));
  if_ (thread_index() < copies_) { counters_[groups_ * copies_ + thread_index()] = tile_size_; }
  sync_block();
  for (const AnyValue& group : groups) { atomic_add(counter(group), 1); }
  sync_block();

  const auto scanned = block::scan(load(own, own_count), ops::plus);
  store(own, scanned.exclusive);
  if_ (thread_index() % sharers_ == 0) { starts_[thread_index() / sharers_] = scanned.exclusive.front(); }
  if_ (thread_index() == 0) { starts_[groups_] = scanned.total; }
  sync_block();
}

Items TileGrouping::take_slots(const Items& groups) const {
  Items slots;
  for (const AnyValue& group : groups) { slots.emplace_back(atomic_add(counter(group), 1)); }
  return slots;
}

}  // namespace ptxx::algorithms
