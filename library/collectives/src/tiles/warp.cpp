#include <ptxx/collectives/tile.hpp>

#include <deque>

#include "tiles/checks.hpp"

namespace ptxx::warp {
namespace {

Value<bool> is_whole_and_aligned(const AnyPointer& first, Tile tile, const Value<u32>& count) {
  const Value aligned = block::runs_are_aligned(first, tile.run);
  const Value<u32> size = lane_count() * tile.items();
  return count >= size && aligned;
}

}  // namespace

Value<u32> position_in_tile(Tile tile, u32 item, Location where) {
  const AtLine at{where};
  collectives::check_tile(tile);
  const Value<u32> own = lane_index() * tile.run;
  return own + (lane_count() * (item / tile.run * tile.run) + item % tile.run);
}

Items load(const AnyPointer& first, Tile tile, const Value<u32>& count, Location where) {
  const AtLine at{where};
  collectives::check_tile(tile);
  std::deque<AnyVar> items;
  for (u32 item = 0; item < tile.items(); ++item) { items.emplace_back(zero_of(first.element())); }
  if_ (is_whole_and_aligned(first, tile, count)) {
    for (u32 start = 0; start < tile.items(); start += tile.run) {
      const Items run = ptxx::load(first + position_in_tile(tile, start), tile.run);
      for (u32 index = 0; index < tile.run; ++index) { items[start + index] = run[index]; }
    }
  } else {
    for (u32 item = 0; item < tile.items(); ++item) {
      const Value position = position_in_tile(tile, item);
      if_ (position < count) { items[item] = first[position]; }
    }
  }
  return {items.begin(), items.end()};
}

void store(const AnyPointer& first, Tile tile, const Value<u32>& count, const Items& items, Location where) {
  const AtLine at{where};
  collectives::check_items_to_store(tile, items);
  if_ (is_whole_and_aligned(first, tile, count)) {
    for (u32 start = 0; start < tile.items(); start += tile.run) {
      ptxx::store(first + position_in_tile(tile, start),
                  Items(items.begin() + start, items.begin() + start + tile.run));
    }
  } else {
    for (u32 item = 0; item < tile.items(); ++item) {
      const Value position = position_in_tile(tile, item);
      if_ (position < count) { first[position] = items[item]; }
    }
  }
}

}  // namespace ptxx::warp
