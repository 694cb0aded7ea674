#include "top_k/heat.hpp"

namespace ptxx::algorithms {
namespace {

Shortlist::Offer offer_of_keys(const Heat& heat, const Value<u64>& first, const std::optional<AnyValue>& floor) {
  const Tile tile{heat.tuning.run, heat.tuning.rows};
  const Value count = count_in_tile(first, heat.end, tile);
  const Items entries = entries_of(heat.keys.load(first, tile, count), first, tile, heat.order, heat.entry());
  return {entries, [=](u32 item) -> Value<bool> {
            const Value<bool> exists = block::position_in_tile(tile, item) < count;
            return floor ? Value<bool>{exists && entry_precedes(*floor, entries[item])} : exists;
          }};
}

Shortlist::Offer offer_of_finalists(const Heat::Finalists& finalists, const Value<u32>& tile_start, u32 tile_size) {
  const AnyValue nobody = no_entry(finalists.entries.element());
  const Value<u32> first = tile_start + thread_index();
  const AnyPointer own = finalists.entries + first;
  Items entries;
  for (u32 offset = 0; offset < tile_size; offset += declared_block_size("top_k")) {
    entries.emplace_back(select(first + offset < finalists.count, own[offset], nobody));
  }
  return {entries, [](u32) { return Value<bool>{true}; }};
}

}  // namespace

// Both share one copy of the pruning's code, since a short call spends much of its time fetching instructions.
void Heat::collect(const Value<u32>& part, const Value<u32>& parts, const std::optional<AnyValue>& floor,
                   const std::optional<Finalists>& finalists) const {
  const u32 size = tuning.threads * tuning.run * tuning.rows;
  const Value all_tiles = convert<u32>((end - begin + (size - 1)) / size);
  AnyValue tiles = (all_tiles + (parts - 1 - part)) / parts;
  if (finalists) { tiles = select(finalists->are_due, (finalists->count + (size - 1)) / size, tiles); }
  list.collect(tiles, begin, end, [&](const Value<u32>& tile) -> Value<bool> {
    const auto admit_keys = [&] {
      return list.admit(offer_of_keys(*this, begin + (tile * parts + part) * u64{size}, floor));
    };
    const auto admit_finalists = [&] { return list.admit(offer_of_finalists(*finalists, tile * size, size)); };
    return finalists ? Value<bool>{select(finalists->are_due, admit_finalists, admit_keys)} : admit_keys();
  });
}

void Heat::publish(const AnyPointer& places, const Value<u32>& room) const {
  const AnyValue nobody = no_entry(entry());
  for (const Value slot : range(thread_index(), room, block_size(), {.unroll = false})) {
    places[slot] = select(slot < list.count(), list.entries()[slot], nobody);
  }
  sync_block();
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
