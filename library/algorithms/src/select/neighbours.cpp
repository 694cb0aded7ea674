#include "select/neighbours.hpp"

#include "select/marks.hpp"

namespace ptxx::algorithms {
namespace {

AnyValue read_nearest(const DeviceView& keys, const Value<u64>& position, i32 places) {
  const Value<i64> wanted = convert<i64>(position) + places;
  return keys.read(min(convert<u64>(max(wanted, 0)), keys.size() - 1));
}

i32 places_to(Neighbour neighbour, u32 length) { return neighbour == Neighbour::next ? static_cast<i32>(length) : -1; }

void save_seams(const DeviceView& keys, const DeviceView& seams, u32 tile_size, Neighbour neighbour) {
  const Value<u64> tile = global_index();
  const Value<u64> first = tile * tile_size;
  if_ (first < keys.size()) { seams.write(tile, read_nearest(keys, first, places_to(neighbour, tile_size))); }
}

}  // namespace

AnyValue keys_differ(const AnyValue& a, const AnyValue& b) {
  if (a.layout().is_scalar()) { return !(a == b); }
  AnyValue differ = false;
  for (std::size_t member = 0; member < a.layout().members().size(); ++member) {
    differ = differ || keys_differ(a[member], b[member]);
  }
  return differ;
}

// The lanes pass their runs' last items round in a ring, where the last lane offers that of the row before.
Items preceding_items(const Items& items, Tile tile, const AnyValue& before_warp) {
  Items preceding;
  for (u32 first = 0; first < tile.items(); first += tile.run) {
    const AnyValue offered =
        select(lane_index() == warp_size - 1, first == 0 ? before_warp : items[first - 1], items[first + tile.run - 1]);
    preceding.push_back(shuffle(offered, (lane_index() + (warp_size - 1)) % warp_size));
    preceding.insert(preceding.end(), items.begin() + first, items.begin() + first + tile.run - 1);
  }
  return preceding;
}

Items following_items(const Items& items, Tile tile, const AnyValue& after_warp) {
  Items following;
  for (u32 first = 0; first < tile.items(); first += tile.run) {
    const u32 end = first + tile.run;
    const AnyValue offered = select(lane_index() == 0, end == tile.items() ? after_warp : items[end], items[first]);
    following.insert(following.end(), items.begin() + first + 1, items.begin() + end);
    following.push_back(shuffle(offered, (lane_index() + 1) % warp_size));
  }
  return following;
}

AnyValue DeviceKeys::near_warp(Tile tile, const TileSpan& span, i32 places) const {
  return read_nearest(view, span.first + min(warp_index() * (warp_size * tile.items()), span.count), places);
}

AnyValue DeviceKeys::beside_warp(Tile tile, const TileSpan& span, Neighbour neighbour) const {
  const auto in_keys = [&] { return near_warp(tile, span, places_to(neighbour, warp_size * tile.items())); };
  if (!seams) { return in_keys(); }
  const u32 outer_warp = neighbour == Neighbour::next ? declared_block_size("a tile") / warp_size - 1 : 0;
  return select(warp_index() == outer_warp, [&] { return seams->read(span.number); }, in_keys);
}

DeviceKeys::Loaded DeviceKeys::load(const MarkedChain& chain, const TileSpan& span) const {
  const AnyValue before_warp = beside_warp(chain.tile, span, Neighbour::previous);
  return {chain.load(view, span), before_warp};
}

Value<u32> run_heads(const DeviceKeys::Loaded& loaded, Tile tile, const TileSpan& span) {
  const Items preceding = preceding_items(loaded.keys, tile, loaded.before_warp);
  const Value changes = marks_where(tile, [&](u32 item) { return keys_differ(preceding[item], loaded.keys[item]); });
  const Value very_first = convert<u32>(span.number == 0 && thread_index() == 0);
  const Value within = marks_within(tile, span.count);
  return (changes | very_first) & within;
}

Binding<DeviceKeys>::Host keys_safe_from(Plan& plan, u32 tile_size, const View& keys, const View& out,
                                         Neighbour neighbour) {
  if (keys.size <= tile_size || !share_memory(keys, out)) { return {keys}; }
  constexpr u32 threads = 256;
  const View seams = plan.scratch(keys.element, tiles_covering(keys.size, tile_size));
  plan.launch("save_seams", {.block = threads}, save_seams, keys, seams, tile_size, neighbour)
      .blocks(tiles_covering(seams.size, threads));
  return {keys, seams};
}

}  // namespace ptxx::algorithms
