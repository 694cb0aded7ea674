#include "permute/grouped_gather.hpp"

#include <algorithm>
#include <bit>

#include "base/carver.hpp"
#include "permute/grouping.hpp"
#include "permute/grouping_plan.hpp"
#include "permute/locality.hpp"

namespace ptxx::algorithms {
namespace {

struct GatherShape {
  u32 items;
  u32 counters;
  u32 groups;
  u32 fetch_lanes;
  u32 fetch_items;
};

// Each tile of indices is grouped by the part of the source that they point into, and stays where it is. The device
// then replaces indices by values one part at a time, so that the part stays in L2, and each tile undoes its grouping.
struct GroupedGather {
  const DeviceView& source;
  const DeviceIndices& indices;
  const DeviceView& out;
  // The grouped tiles. A cell holds an index at first, and then its value.
  AnyPointer cells;
  // For each index, its cell in its tile.
  Global<u16> slots;
  // For each group and the end, and for each tile, the first cell.
  Global<u16> starts;
  Value<u32> tiles;
  GatherShape shape;

  [[nodiscard]] Tile striped() const { return {.rows = shape.items}; }
  [[nodiscard]] Tile in_runs() const { return {.run = 4, .rows = shape.items / 4}; }
  [[nodiscard]] u32 tile_size() const { return block::tile_size(striped()); }

  void group_tiles(const Value<u32>& shift) const {
    const SharedScope scope;
    const TileGrouping grouping{shape.groups, striped(), shape.counters};
    const AnyPointer staged = shared(cells.element(), tile_size());
    for_each_tile(indices.size, striped(), [&](const Value<u64>& first, const Value<u32>& count) {
      const Items keys = indices.load_keys(first, striped(), count);
      Items groups;
      for (const AnyValue& key : keys) { groups.emplace_back(key >> shift); }
      grouping.count(groups);
      Items own_slots = grouping.take_slots(groups);
      for (u32 item = 0; item < keys.size(); ++item) {
        const Value slot = min(own_slots[item], tile_size());
        if_ (slot < tile_size()) { staged[slot] = keys[item]; }
        own_slots[item] = convert<u16>(slot);
      }
      block::store(slots + first, in_runs(), tile_size(), own_slots);
      for (const Value group : range(thread_index(), shape.groups + 1, block_size(), {.unroll = false})) {
        starts[group * tiles + convert<u32>(first / tile_size())] = convert<u16>(grouping.start(group));
      }
      sync_block();
      block::store(cells + first, in_runs(), tile_size(), block::load_aligned(staged, in_runs()));
    });
  }

  // Tickets keep all warps at the same group, however their speeds differ.
  void fetch_groups(const Global<u32>& tickets) const {
    constexpr u32 runs_per_ticket = 8;
    const u32 runs_at_once = warp_size / shape.fetch_lanes;
    const u32 step = std::max(runs_per_ticket, runs_at_once);
    const Value<u32> runs = tiles * shape.groups;
    while_ (true) {
      Var<u32> ticket = 0;
      if_ (lane_index() == 0) { ticket = atomic_add(tickets, step); }
      const Value first_run = shuffle(ticket, 0);
      if_ (first_run >= runs) { break_(); }
      const Value own = first_run + lane_index() / shape.fetch_lanes;
      for (const Value run : range(own, min(first_run + step, runs), runs_at_once, {.unroll = false})) {
        fetch_run(run);
      }
    }
  }

  // A run is one tile's share of one group.
  void fetch_run(const Value<u32>& run) const {
    constexpr u32 cells_per_sector = 8;
    const Value<u32> begin = starts[run];
    const Value<u32> end = starts[run + tiles];
    const AnyPointer tile = (cells + run % tiles * tile_size()).with(Cache::streaming);
    const Value own = begin / cells_per_sector * cells_per_sector + lane_index() % shape.fetch_lanes;
    for (const Value first : range(own, end, shape.fetch_lanes * shape.fetch_items, {.unroll = false})) {
      const auto cell = [&](u32 item) { return tile + first + item * shape.fetch_lanes; };
      std::vector<Value<bool>> in_run;
      Items items;
      for (u32 item = 0; item < shape.fetch_items; ++item) {
        in_run.emplace_back(first + item * shape.fetch_lanes - begin < end - begin);
        items.emplace_back(select(in_run[item], [&] { return AnyValue{*cell(item)}; }, zero_of(cells.element())));
      }
      for (u32 item = 0; item < shape.fetch_items; ++item) {
        items[item] = select(in_run[item], [&] { return as_cell(source.read(items[item])); }, items[item]);
      }
      for (u32 item = 0; item < shape.fetch_items; ++item) {
        if_ (in_run[item]) { *cell(item) = items[item]; }
      }
    }
  }

  [[nodiscard]] AnyValue as_cell(const AnyValue& value) const {
    return convert(bit_cast(convert(value, out.element()), *word_for(out.element())), cells.element());
  }

  void ungroup_tiles() const {
    const SharedScope scope;
    // A bad index has the slot past the tile.
    const AnyPointer staged = shared(cells.element(), tile_size() + 1);
    if_ (thread_index() == 0) { staged[tile_size()] = zero_of(cells.element()); }
    for_each_tile(indices.size, striped(), [&](const Value<u64>& first, const Value<u32>& count) {
      const Items grouped = block::load_aligned(cells + first, in_runs());
      const Items own_slots = block::load_aligned(slots + first, in_runs());
      sync_block();
      block::store(staged, in_runs(), tile_size(), grouped);
      sync_block();
      Items items;
      for (const AnyValue& slot : own_slots) {
        items.emplace_back(bit_cast(convert(staged[slot], *word_for(out.element())), out.element()));
      }
      out.store(first, striped(), count, items);
    });
  }
};

// `state` has the word for `exit_if_local`, and the ticket counter.
void gather_by_groups(const DeviceView& source, const DeviceView& indices, const DeviceView& out,
                      const AnyPointer& cells, Global<u16> slots, Global<u16> starts, Global<u32> state,
                      Value<u32> shift, BadIndexError error, LocalityTest test, GatherShape shape) {
  const DeviceIndices checked{indices, indices.size(), source.size(), error};
  exit_if_local(checked, {indices}, test, state);
  const Value tiles = convert<u32>(tiles_covering(indices.size(), block::tile_size({.rows = shape.items})));
  const GroupedGather gather{source, checked, out, cells, slots, starts, tiles, shape};
  if_ (global_index() == 0) { state[1] = 0; }
  gather.group_tiles(shift);
  sync_grid();
  gather.fetch_groups(state + 1);
  sync_grid();
  gather.ungroup_tiles();
}

// The largest source that is quicker to read directly. Wider values make grouping dearer, but not a miss in the cache.
u64 largest_direct_source(const PartitionTuning& tuning, u32 value_bytes) {
  const u64 quarters = value_bytes < sizeof(u32) ? 4 : (value_bytes == sizeof(u32) ? 5 : 11);
  return tuning.cached_bytes / 4 * quarters;
}

}  // namespace

std::optional<Span<u32>> plan_grouped_gather(Plan& plan, const View& source, const View& indices, const View& out,
                                             BadIndexError error) {
  const u32 element_bytes = source.widest_in_memory();
  const PartitionTuning tuning = partition_tuning(plan.device(), out.element.size());
  const u64 source_bytes = source.size * element_bytes;
  const u64 direct_bytes = largest_direct_source(tuning, out.element.size());
  if (source_bytes <= direct_bytes || !word_for(out.element) ||
      !may_repay_grouping(tuning, indices.size, source.size)) {
    return std::nullopt;
  }
  // Fewer groups make longer runs, as long as a few groups fit the cache together.
  constexpr u64 cached_groups = 4;
  const bool fewer_suffice = source_bytes / (tuning.fan_out / 2) * cached_groups <= tuning.cached_bytes;
  const u32 groups = fewer_suffice ? tuning.fan_out / 2 : tuning.fan_out;
  const auto shift = static_cast<u32>(std::bit_width((source.size - 1) / groups));
  const u32 tile_size = tuning.threads * tuning.items;
  const u64 tiles = tiles_covering(indices.size, tile_size);

  const Layout cell = integer_of_size(std::max<u32>(out.element.size(), sizeof(u32)));
  const std::optional scratch = carve_if_possible(plan, [&](Carver& carver) {
    return std::tuple{carver.take(cell, tiles * tile_size), carver.take<u16>(tiles * tile_size),
                      carver.take<u16>(tiles * (groups + 1)), carver.take<u32>(2)};
  });
  if (!scratch) { return std::nullopt; }
  const auto& [cells, slots, starts, state] = *scratch;
  const LocalityTest test{tuning, direct_bytes / element_bytes, LocalityTest::Crowds::are_quick};
  const GatherShape shape{tuning.items, tuning.counters, groups, tuning.fetch_lanes, tuning.fetch_items};
  launch_grouping(plan, "gather_by_groups", tuning, indices.size, gather_by_groups, source, indices, out, cells, slots,
                  starts, state, shift, error, test, shape);
  return state;
}

}  // namespace ptxx::algorithms
