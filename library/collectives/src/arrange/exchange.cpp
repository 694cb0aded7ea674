#include <ptxx/collectives/arrange/exchange.hpp>
#include <ptxx/collectives/tile.hpp>

#include "groups.hpp"

namespace ptxx::collectives {
namespace {

// A group's items in shared memory. A gap after each 32 keeps every arrangement's accesses on different banks.
class Places {
 public:
  Places(Group group, const Items& items) : group_(group), scope_(group), items_(static_cast<u32>(items.size())) {
    const u32 most = most_threads_in(group, "an exchange") * items_;
    slots_ = shared_by(group, item_layout(items), most + most / warp_size);
  }

  [[nodiscard]] Value<bool> has(const AnyValue& place) const {
    return convert<u64>(place) < threads_in(group_) * items_;
  }
  [[nodiscard]] AnyPointer at(const AnyValue& place) const {
    const Value index = convert<u32>(place);
    return slots_ + (index + index / warp_size);
  }

  void put(const Items& items, Arrangement arrangement) const {
    for (u32 item = 0; item < items_; ++item) { *at(place_of(item, arrangement)) = items[item]; }
    sync_group(group_);
  }

  [[nodiscard]] Items take(Arrangement arrangement) const {
    Items items;
    for (u32 item = 0; item < items_; ++item) { items.emplace_back(*at(place_of(item, arrangement))); }
    return items;
  }

 private:
  [[nodiscard]] Value<u32> place_of(u32 item, Arrangement arrangement) const {
    if (arrangement == Arrangement::blocked) { return rank_in(group_) * items_ + item; }
    if (arrangement == Arrangement::striped || group_ == Group::warp) {
      return rank_in(group_) + item * threads_in(group_);
    }
    return block::position_in_tile({.rows = items_}, item);
  }

  Group group_;
  GroupScope scope_;
  u32 items_;
  AnyPointer slots_;
};

}  // namespace

Items exchange_items(Group group, const Items& items, Arrangement from, Arrangement to) {
  const Places all{group, items};
  all.put(items, from);
  return all.take(to);
}

Items scatter_items(Group group, const Items& items, const Items& places, Arrangement to) {
  require_one_each(items, places, "scatter", "place for each item");
  require_integers(places, "the places of a scatter");
  const Places all{group, items};
  for (std::size_t item = 0; item < items.size(); ++item) {
    if_ (all.has(places[item])) { *all.at(places[item]) = items[item]; }
  }
  sync_group(group);
  return all.take(to);
}

Items gather_items(Group group, const Items& items, const Items& places) {
  require_one_each(items, places, "gather", "place for each item");
  require_integers(places, "the places of a gather");
  const Places all{group, items};
  all.put(items, Arrangement::blocked);
  const AnyValue nothing = zero_of(item_layout(items));
  Items found;
  for (const AnyValue& place : places) {
    const Value exists = all.has(place);
    const AnyPointer slot = all.at(place);
    found.emplace_back(select(exists, *slot, nothing));
  }
  return found;
}

}  // namespace ptxx::collectives
