#include "permute/direct.hpp"

#include <algorithm>

namespace ptxx::algorithms {

DirectTile::DirectTile(const DeviceIndices& indices, u32 items)
    : checked_(indices),
      tile_{.rows = items},
      first_(block_index(Axis::x) * u64{block::tile_size(tile_)}),
      count_(count_in_tile(first_, indices.size, tile_)) {
  if_ (first_ >= indices.size) { exit_(); }
  indices_ = load(indices.view);
}

std::vector<IndexedPlace> DirectTile::places() const {
  std::vector<IndexedPlace> places;
  for (u32 item = 0; const AnyValue& index : indices_) {
    const Value in_tile = exists(item++);
    const Value bad = checked_.is_bad(index);
    places.push_back({DeviceIndices::place_of(index), in_tile && !bad});
  }
  return places;
}

Items DirectTile::load(const DeviceView& view) const {
  const DeviceView once = view.with(Cache::streaming);
  Items items;
  for (u32 item = 0; item < tile_.items(); ++item) {
    items.push_back(once.read(first_ + min(block::position_in_tile(tile_, item), count_ - 1)));
  }
  return items;
}

void DirectTile::store(const DeviceView& view, const Items& items) const {
  const DeviceView once = view.with(Cache::streaming);
  for (u32 item = 0; item < tile_.items(); ++item) {
    const Value at = position(item);
    if_ (exists(item)) { once.write(at, items[item]); }
  }
}

void DirectTile::report_bad_indices() const {
  if (checked_.error.message == nullptr) { return; }
  if_ (checked_.any_bad(indices_)) { checked_.report_first_bad(first_, tile_, indices_); }
}

// Multiprocessors differ in how quickly they reach L2, and only the smallest tiles even that out within a few waves of
// blocks. But one wave is quicker than two.
PermuteTuning permute_tuning(const DeviceProperties& device, u64 count, u32 most_items) {
  constexpr u64 few_waves = 16;
  const u64 waves = tiles_covering(count, device.multiprocessors * device.threads_per_multiprocessor);
  const PermuteTuning small{.threads = 256, .items = waves == 2 ? std::min(most_items, 2U) : 1};
  return WithTuning<PermuteTuning>::or_else(waves <= few_waves ? small : PermuteTuning{.items = most_items});
}

}  // namespace ptxx::algorithms
