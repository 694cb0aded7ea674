#include "top_k/heat.hpp"

namespace ptxx::algorithms {

void Heat::collect_part(const Value<u32>& part, const Value<u32>& parts, const std::optional<AnyValue>& floor) const {
  const Tile tile{tuning.run, tuning.rows};
  const u32 size = block::tile_size(tile);
  const Value all_tiles = convert<u32>((end - begin + (size - 1)) / size);
  list.collect((all_tiles + (parts - 1 - part)) / parts, begin, end, [&](const Value<u32>& own_tile) {
    const Value<u64> first = begin + (own_tile * parts + part) * u64{size};
    const Value count = count_in_tile(first, end, tile);
    Items entries = keys.load(first, tile, count);
    const AnyValue first_word = convert(first, word_of(entry()));
    for (u32 item = 0; item < entries.size(); ++item) {
      entries[item] =
          make_entry(entry(), order.encode(entries[item]), first_word + block::position_in_tile(tile, item));
    }
    return Shortlist::Offer{entries, [=](u32 item) -> Value<bool> {
                              const Value<bool> exists = block::position_in_tile(tile, item) < count;
                              return floor ? Value<bool>{exists && entry_precedes(*floor, entries[item])} : exists;
                            }};
  });
}

void Heat::publish(const AnyPointer& places, const Value<u32>& room) const {
  const AnyValue nobody = no_entry(entry());
  for (const Value slot : range(thread_index(), room, block_size(), {.unroll = false})) {
    places[slot] = select(slot < list.count(), list.entries()[slot], nobody);
  }
  sync_block();
}

void Heat::collect_finalists(const AnyPointer& finalists, const Value<u32>& count) const {
  const u32 items = tuning.run * tuning.rows;
  const u32 size = items * tuning.threads;
  const AnyValue nobody = no_entry(entry());
  list.collect((count + (size - 1)) / size, begin, end, [&](const Value<u32>& own_tile) {
    const Value<u32> first = own_tile * size + thread_index();
    const AnyPointer own = finalists + first;
    Items entries;
    for (u32 offset = 0; offset < size; offset += tuning.threads) {
      entries.emplace_back(select(first + offset < count, own[offset], nobody));
    }
    return Shortlist::Offer{entries, [](u32) { return Value<bool>{true}; }};
  });
}

void Heat::write(const Source& out, const Value<u64>& first_place, const Value<u32>& wanted, bool pad) const {
  list.sort();
  for (const Value slot : range(thread_index(), wanted, block_size(), {.unroll = false})) {
    if_ (slot < list.count()) { write_winner(keys, position_of(list.entries()[slot]), out, first_place + slot); }
    if (!pad) { continue; }
    if_ (slot >= list.count()) {
      for (const DeviceView& column : out) { column.write(first_place + slot, zero_of(column.element())); }
    }
  }
}

}  // namespace ptxx::algorithms
