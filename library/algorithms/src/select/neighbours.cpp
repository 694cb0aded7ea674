#include "select/neighbours.hpp"

#include "select/marks.hpp"

namespace ptxx::algorithms {
namespace {

AnyValue keys_differ(const AnyValue& a, const AnyValue& b) {
  if (a.layout().is_scalar()) { return !(a == b); }
  AnyValue differ = false;
  for (std::size_t member = 0; member < a.layout().members().size(); ++member) {
    differ = differ || keys_differ(a[member], b[member]);
  }
  return differ;
}

void save_seams(const DeviceView& keys, const DeviceView& seams, Value<u32> tile_size) {
  const Value<u64> tile = global_index();
  const Value<u64> first = tile * tile_size;
  if_ (first < keys.size()) { seams.write(tile, keys.read(max(first, 1) - 1)); }
}

}  // namespace

AnyValue read_before_warp(const DeviceView& in, const Value<u64>& first, Tile tile, const Value<u32>& count) {
  return in.read(max(first + min(warp_index() * (warp_size * tile.items()), count), 1) - 1);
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

DeviceKeys::Loaded DeviceKeys::load(Tile tile, const TileSpan& span) const {
  const auto in_keys = [&] { return read_before_warp(view, span.first, tile, span.count); };
  const auto in_seams = [&] { return seams->read(span.number); };
  const AnyValue before_warp = seams ? AnyValue{select(warp_index() == 0, in_seams, in_keys)} : in_keys();
  return {view.load(span.first, tile, span.count), before_warp};
}

Value<u32> run_heads(const DeviceKeys::Loaded& loaded, Tile tile, const TileSpan& span) {
  const Items preceding = preceding_items(loaded.keys, tile, loaded.before_warp);
  const Value changes = marks_where(tile, [&](u32 item) { return keys_differ(preceding[item], loaded.keys[item]); });
  const Value very_first = convert<u32>(span.number == 0 && thread_index() == 0);
  return (changes | very_first) & marks_within(tile, span.count);
}

Binding<DeviceKeys>::Host keys_safe_from(Plan& plan, const MarkedShape& shape, const View& keys, const View& out) {
  if (shape.tiles() <= 1 || !share_memory(keys, out)) { return {keys}; }
  constexpr u32 threads = 256;
  const View seams = plan.scratch(keys.element, shape.tiles());
  plan.launch("save_seams", {.block = threads}, save_seams, keys, seams, shape.tile_size())
      .blocks(tiles_covering(shape.tiles(), threads));
  return {keys, seams};
}

}  // namespace ptxx::algorithms
