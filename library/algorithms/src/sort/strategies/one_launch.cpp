// One level of buckets in one launch, since for small inputs launches are most of the time.
#include <algorithm>

#include "sort/buckets/grouping.hpp"
#include "sort/buckets/leaves.hpp"
#include "sort/digits/last_resort.hpp"
#include "sort/job.hpp"

namespace ptxx::algorithms {
namespace {

// What is fixed in the text of `sort_in_one_launch`.
struct OneLaunchShape {
  u32 sample_items;
  u32 group_items;
  u32 finish_items;
  u32 counter_copies;
};

// The list of leaves starts with their number, in the room of one.
void sort_in_one_launch(const KeyOrder& order, const Source& source, const Records& out, const GroupedTiles& tiles,
                        const Records& spare, Global<u32> list, Value<u32> buckets, Value<u32> samples, Value<u32> seed,
                        OneLaunchShape shape) {
  const Value count = convert<u32>(length_of(source));
  if_ (count == 0) { exit_(); }
  const u32 tile_size = tiles.format().tile;
  const Value<u32> tile_count = tiles_covering(count, tile_size);
  const auto count_in = [&](const Value<u32>& tile) -> Value<u32> { return min(count - tile * tile_size, tile_size); };
  const Global<u32> leaves = list + Leaf::words;
  if_ (block_index() < tile_count) {
    for (const DeviceView& column : source) {
      prefetch_tile(column, block_index() * tile_size, count_in(block_index()));
    }
  }

  // Every block draws the same sample and makes the same map, which is quicker than passing one round.
  const BucketMap map{order.code_type(), tiles.format().bucket_bits};
  LeafFinisher finisher{order, tiles, out, shape.finish_items, order.has_shared_codes()};
  {
    const SharedScope scope;
    const Sample sample{order.code_type(), shape.sample_items, samples};
    sample.draw(order, source.keys(), count, seed);
    // Uneven buckets may be slow to sort, which matters less if they are small.
    const Value chosen = map.choose(sample, {buckets, buckets + buckets / 2});
    if_ (block_index() == grid_size() - 1) {
      const auto reserve = [&](const Value<u32>& total) -> Value<u32> {
        *list = total;
        return 0U;
      };
      list_leaves(map, chosen, sample, count, {0U, 0U, tile_count},
                  {leaves, reserve, block::tile_size({.rows = shape.finish_items})});
    }
  }
  {
    const SharedScope scope;
    const TileGrouper grouper{order, tiles, shape.group_items, shape.counter_copies};
    for (const Value tile : range(block_index(), tile_count, grid_size(), {.unroll = false})) {
      const Rows rows = Rows::of_warps(shape.group_items, count_in(tile));
      const auto read = [&](std::size_t column) {
        return rows.read(source[column], tile * tile_size, out[column].element());
      };
      const Items keys = read(0);
      sync_block();
      grouper.prepare();
      sync_block();
      grouper.group(map, {rows, keys, [&] { return read(1); }}, tile, BulkStage::written);
    }
  }
  sync_grid();
  if (current_target() >= sm_90) { fence_bulk_copies(Space::global); }

  for (const Value index : range(block_index(), *list, grid_size(), {.unroll = false})) {
    const Leaf leaf = Leaf::load(leaves, index, order.code_type());
    if_ (!finisher.finish(leaf)) {
      const Extent extent = finisher.copy_unsorted(leaf);
      sort_in_global_memory(order, records_from(out, extent.begin), records_from(spare, extent.begin), extent.count);
    }
    sync_block();
  }
}

}  // namespace

bool plan_one_launch(Plan& plan, const SortJob& job) {
  const SortTuning& tuning = job.tuning;
  const u32 threads = tuning.finish.threads;
  const Columns<View> outputs = job.outputs();
  const TileFormat format = TileFormat::of(outputs, threads, tuning.group.items, tuning.bucket_bits);
  const u64 tiles = tiles_covering(job.size(), format.tile);
  if (tiles > threads) { return false; }
  const u64 most_leaves = (1U << format.bucket_bits) + job.size() / capacity_of(tuning.finish);

  struct Scratch {
    HostTiles tiles;
    Columns<View> spare;
    Span<u32> list;
  };
  const std::optional scratch = carve_if_possible(plan, [&](Carver& carver) {
    const auto tile_memory = [&](const View& column) {
      const View own = carver.take(column.element, tiles * format.tile);
      return TileMemory<View, u32>{own, own, 0};
    };
    return Scratch{{format, outputs.map(tile_memory), carver.take<u32>(tiles << format.bucket_bits)},
                   take_spares(carver, job.columns, job.size()),
                   carver.take<u32>((1 + most_leaves) * Leaf::words)};
  });
  if (!scratch) { return false; }
  const bool stable = shows_order(job.order, outputs.has_values());
  const OneLaunchShape shape{tuning.sample.items, tuning.group.items, tuning.finish.items,
                             stable ? 0 : tuning.counter_copies};
  plan.launch("sort_in_one_launch", kernel_options(tuning.finish), sort_in_one_launch, job.order, job.inputs(), outputs,
              scratch->tiles, scratch->spare, scratch->list, tuning.fan_out, tuning.fan_out * tuning.samples_per_bucket,
              next_sample_seed(), shape)
      .resident_blocks(std::max<u64>(tiles, 2 * tuning.fan_out) + 1);
  return true;
}

}  // namespace ptxx::algorithms
