// The kernels that make the first map, and group the tiles of both levels.
#include "sort/buckets/grouping.hpp"
#include "sort/counted_keys.hpp"
#include "sort/strategies/two_levels.hpp"

namespace ptxx::algorithms {
namespace {

// Starts the copies of a second-level tile's runs, of which the first and the last may be cut.
void gather_runs(const Gather& gather, const GroupedTiles& first_tiles, const Ledger& ledger, const SecondTile& tile,
                 const Records& slots) {
  const u32 piece = first_tiles.format().piece;
  const u32 threads = declared_block_size("a sort");
  for (const Value first : range(tile.first_run + warp_index(), tile.last_run + 1, threads, {.unroll = false})) {
    // A warp starts its bulk copies one by one, so neighbouring runs go to different warps.
    const Value own = first + lane_index() * (threads / warp_size);
    const Value before = ledger.pieces_before[tile.bucket * ledger.pitch + min(own, tile.last_run)];
    const Run whole = first_tiles.run(own, tile.bucket, own <= tile.last_run);
    const Value skipped = max(tile.first_piece, before) - before;
    const Value slot = (before + skipped - tile.first_piece) * piece;
    const Value start = (whole.begin / piece + skipped) * piece;
    const Value begin = min(max(whole.begin, start), whole.end);
    const Run run{own, begin, min(whole.end, start + tile.pieces * piece - slot)};
    for (std::size_t column = 0; column < slots.size(); ++column) { gather.copy(column, slots[column], run, slot); }
    gather.mark(run, slot);
  }
}

}  // namespace

void survey_keys(const KeyOrder& order, const Source& source, const Ledger& ledger, Value<u32> buckets,
                 Value<u32> samples, Value<u32> seed, u32 items, u32 bucket_bits) {
  allow_next_kernel();
  const Value count = convert<u32>(length_of(source));
  const BucketMap map{order.code_type(), bucket_bits};
  if_ (thread_index() < map.numbers()) { ledger.totals[thread_index()] = 0; }
  if_ (thread_index() < static_cast<u32>(Tally::count)) {
    ledger.tallies[thread_index()] = select(thread_index() == static_cast<u32>(Tally::records), count, 0U);
  }
  if_ (count == 0) {
    map.choose_one();
    sync_block();
  } else {
    const Sample sample{order.code_type(), items, samples};
    sample.draw(order, source.keys(), count, seed);
    map.choose(sample, {buckets, buckets + buckets / 4});
  }
  map.store(ledger.first_map(bucket_bits));
}

void group_input(const KeyOrder& order, const Source& source, const GroupedTiles& all_tiles, const Ledger& ledger,
                 u32 items, u32 copies) {
  allow_next_kernel();
  const TileFormat& format = all_tiles.format();
  const Value records = convert<u32>(length_of(source));
  const Value tile = block_index();
  const Value first = min(max(tile * format.tile, ledger.skew) - ledger.skew, records);
  const Value count = min((tile + 1) * format.tile - ledger.skew, records) - first;
  const Rows rows = Rows::of_warps(items, count);
  const Columns<Layout> layouts = all_tiles.layouts();
  const auto read = [&](const Rows& which, std::size_t column) {
    return which.read(source[column].with(Cache::streaming), first, layouts[column]);
  };
  // The survey only reads the input, so this need not wait for it.
  const Items keys = read(rows, 0);
  if (source.has_values()) { prefetch_tile(source.values(), first, count); }
  const TileGrouper grouper{order, ledger.cut_to(all_tiles, records), items, copies};
  grouper.prepare();
  wait_for_previous_kernel();
  if_ (count == 0) { exit_(); }

  const BucketMap map{order.code_type(), format.bucket_bits};
  map.load(ledger.first_map(format.bucket_bits));
  sync_block();
  grouper.group(map, {rows, keys, [&] { return read(rows.again(), 1); }}, tile, BulkStage::read, [&](const Run& run) {
    const Value total = convert<u64>(run.pieces(format.piece)) << 32 | run.length();
    if_ (total != 0) { atomic_add(ledger.totals + thread_index(), total); }
  });
}

void group_again(const KeyOrder& order, const GroupedTiles& all_first_tiles, const GroupedTiles& second_tiles,
                 const Ledger& ledger, u32 items, u32 copies, bool may_count) {
  allow_next_kernel();
  const TileFormat& format = second_tiles.format();
  const TileGrouper grouper{order, second_tiles, items, copies};
  grouper.prepare();
  wait_for_previous_kernel();
  const SecondTile tile = ledger.second_tile(block_index());
  const GroupedTiles first_tiles = ledger.cut_to(all_first_tiles, *ledger.tally(Tally::records));
  const Value tile_count = *ledger.tally(Tally::second_tiles);
  Gather gather{first_tiles, items, Gather::Arrangement::by_warps};
  gather.begin();
  if_ (block_index() >= tile_count) { exit_(); }

  gather_runs(gather, first_tiles, ledger, tile, grouper.staged());
  const BucketMap map{order.code_type(), format.bucket_bits};
  if_ (!may_count || tile.counted_codes == 0) { map.load(ledger.map_of(tile.bucket, format.bucket_bits)); }
  u32 record_bytes = 0;
  for (const Layout layout : second_tiles.layouts()) { record_bytes += layout.size(); }
  gather.wait(tile.pieces * format.piece * record_bytes);

  const Rows rows = gather.rows(tile.pieces * format.piece);
  const Items keys = rows.read(grouper.staged().keys());
  if (may_count) {
    if_ (tile.counted_codes != 0) {
      const CodeCounts counted{tile.lowest_code, tile.counted_codes, counts_in(second_tiles, tile.counting_tile)};
      counted.add(order, keys, rows.again(), grouper.staged().keys().as<u32>());
      exit_();
    }
  }
  const auto read_values = [&] {
    const Items values = rows.again().read(grouper.staged().values());
    sync_block();
    return values;
  };
  grouper.group(map, {rows, keys, read_values}, tile.number, BulkStage::read);
}

}  // namespace ptxx::algorithms
