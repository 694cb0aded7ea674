#include <ptxx/collectives/arrange/neighbours.hpp>

#include "groups.hpp"

namespace ptxx::collectives {
namespace {

// Where a shifted item comes from: which item, of the thread how many further on.
struct Origin {
  std::size_t item;
  i32 hop;

  [[nodiscard]] Value<u32> thread(Group group) const { return rank_in(group) + static_cast<u32>(hop); }
};

Origin origin_of(std::size_t item, int distance, std::size_t items) {
  const auto count = static_cast<i64>(items);
  const i64 place = static_cast<i64>(item) - distance;
  const i64 within = (place % count + count) % count;
  return {static_cast<std::size_t>(within), static_cast<i32>((place - within) / count)};
}

// The items that other threads hold, with anything where there is no such thread.
Items from_other_threads(Group group, const Items& items, const std::vector<Origin>& origins) {
  const auto nearest_thread = [&](const Origin& origin) { return min(origin.thread(group), threads_in(group) - 1); };
  Items found;
  if (group == Group::warp || origins.empty()) {
    for (const Origin& origin : origins) { found.push_back(shuffle(items[origin.item], nearest_thread(origin))); }
    return found;
  }
  const u32 threads = declared_block_size("a block's shift");
  const SharedScope scope;
  const AnyPointer rows = shared(item_layout(items), origins.size() * threads);
  for (u32 row = 0; row < origins.size(); ++row) { rows[row * threads + thread_index()] = items[origins[row].item]; }
  sync_block();
  for (u32 row = 0; row < origins.size(); ++row) {
    found.emplace_back(rows[row * threads + nearest_thread(origins[row])]);
  }
  return found;
}

// Whether an item has a neighbour one place before it, for a distance of 1, or after it, for -1.
Value<bool> has_neighbour(Group group, std::size_t item, int distance, std::size_t items, const Beyond& beyond) {
  const Origin origin = origin_of(item, distance, items);
  if (beyond || origin.hop == 0) { return true; }
  return origin.thread(group) < threads_in(group);
}

}  // namespace

Items shift_items(Group group, const Items& items, int distance, const AnyValue& fill) {
  const AnyValue filler = coerce(fill, item_layout(items));
  std::vector<Origin> foreign;
  for (std::size_t item = 0; item < items.size(); ++item) {
    if (const Origin origin = origin_of(item, distance, items.size()); origin.hop != 0) { foreign.push_back(origin); }
  }
  const Items fetched = from_other_threads(group, items, foreign);
  auto next = fetched.begin();
  Items shifted;
  for (std::size_t item = 0; item < items.size(); ++item) {
    const Origin origin = origin_of(item, distance, items.size());
    if (origin.hop == 0) {
      shifted.push_back(items[origin.item]);
    } else {
      const Value<bool> exists = origin.thread(group) < threads_in(group);
      shifted.emplace_back(select(exists, *next++, filler));
    }
  }
  return shifted;
}

Items differences(Group group, const Items& items, const Combine& op, const Beyond& before) {
  Items found = shift_items(group, items, 1, before.value_or(zero_of(item_layout(items))));
  for (std::size_t item = 0; item < items.size(); ++item) {
    found[item] = op.where(has_neighbour(group, item, 1, items.size(), before), items[item], found[item], items[item]);
  }
  return found;
}

Items flag_changes(Group group, const Items& items, int distance, const Comparator& equal, const Beyond& beyond) {
  const Items neighbours = shift_items(group, items, distance, beyond.value_or(zero_of(item_layout(items))));
  Items flags;
  for (std::size_t item = 0; item < items.size(); ++item) {
    const AnyValue& earlier = distance > 0 ? neighbours[item] : items[item];
    const AnyValue& later = distance > 0 ? items[item] : neighbours[item];
    const Value compared = has_neighbour(group, item, distance, items.size(), beyond);
    flags.emplace_back(!(compared && equal(earlier, later)));
  }
  return flags;
}

}  // namespace ptxx::collectives
