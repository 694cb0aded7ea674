#include "permute/grouping.hpp"

#include <ptxx/collectives/scan.hpp>

#include <algorithm>
#include <bit>

namespace ptxx::algorithms {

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
