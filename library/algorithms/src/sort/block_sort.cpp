#include "sort/block_sort.hpp"

namespace ptxx::algorithms {

block::TileSort::Shape tile_sort_shape(const Records& records, u32 items, bool stable) {
  return {.items = items,
          .stable = stable || records.has_values(),
          .slot_bytes = records.values().element().size(),
          .tells_slots = records.has_values()};
}

void write_sorted(const block::TileSort& sorter, const Records& out, const Extent& extent,
                  const std::function<void(const AnyPointer&)>& fetch_values) {
  const auto into = [&](const AnyPointer& column) {
    return [to = column + extent.begin](const Value<u32>& place, const AnyValue& item) { to[place] = item; };
  };
  move_each(extent.count, [&](const Value<u32>& place) { return sorter.key_at(place); }, into(out.keys()));
  if (!out.has_values()) { return; }
  const AnyPointer slots = sorter.slots().as(out.values().element());
  fetch_values(slots);
  move_each(
      extent.count, [&](const Value<u32>& place) -> AnyValue { return slots[sorter.slot_at(place)]; },
      into(out.values()));
}

}  // namespace ptxx::algorithms
