#include <ptxx/collectives/arrange/exchange.hpp>
#include <ptxx/collectives/tile.hpp>

namespace ptxx::collectives {
namespace {

// A block's items in shared memory. A gap after each 32 keeps every arrangement's accesses on different banks.
class Exchange {
 public:
  explicit Exchange(const Items& items)
      : items_(static_cast<u32>(items.size())),
        size_(declared_block_size("an exchange") * items_),
        slots_(shared(item_layout(items), size_ + size_ / warp_size)) {}

  [[nodiscard]] u32 size() const { return size_; }
  [[nodiscard]] AnyPointer at(const Value<u32>& place) const { return slots_ + (place + place / warp_size); }

  void put(const Items& items, Arrangement arrangement) const {
    for (u32 item = 0; item < items_; ++item) { *at(place_of(item, arrangement)) = items[item]; }
  }

  [[nodiscard]] Items take(Arrangement arrangement) const {
    Items items;
    for (u32 item = 0; item < items_; ++item) { items.emplace_back(*at(place_of(item, arrangement))); }
    return items;
  }

 private:
  [[nodiscard]] Value<u32> place_of(u32 item, Arrangement arrangement) const {
    if (arrangement == Arrangement::striped) { return thread_index() + item * block_size(); }
    return block::position_in_tile(arrangement == Arrangement::blocked ? Tile{.run = items_} : Tile{.rows = items_},
                                   item);
  }

  u32 items_;
  u32 size_;
  AnyPointer slots_;
};

}  // namespace

// The memory is not scoped, since giving it back would need a barrier of the whole block.
Items exchange_in_warp(const Items& items, Arrangement from, Arrangement to) {
  const auto within_warp = [](Arrangement given) {
    return given == Arrangement::blocked ? given : Arrangement::warp_striped;
  };
  const Exchange exchange{items};
  exchange.put(items, within_warp(from));
  sync_warp();
  Items taken = exchange.take(within_warp(to));
  sync_warp();
  return taken;
}

Items exchange_in_block(const Items& items, Arrangement from, Arrangement to) {
  const SharedScope scope;
  const Exchange exchange{items};
  exchange.put(items, from);
  sync_block();
  return exchange.take(to);
}

Items scatter_in_block(const Items& items, const Items& places, Arrangement to) {
  if (places.size() != items.size()) { throw_trace_error("block::scatter needs one place for each item"); }
  const SharedScope scope;
  const Exchange exchange{items};
  for (std::size_t item = 0; item < items.size(); ++item) {
    if_ (convert<u64>(places[item]) < exchange.size()) { *exchange.at(convert<u32>(places[item])) = items[item]; }
  }
  sync_block();
  return exchange.take(to);
}

}  // namespace ptxx::collectives
