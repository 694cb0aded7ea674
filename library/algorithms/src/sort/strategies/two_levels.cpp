// The large sort, in three moves whatever the keys' width: group each tile by bucket; gather each bucket's runs and
// group them again; gather each bucket of those and sort it in one block. Nothing is counted first or scattered.
#include <algorithm>

#include "sort/buckets/grouping.hpp"
#include "sort/digits/last_resort.hpp"
#include "sort/strategies/ledger.hpp"

namespace ptxx::algorithms {
namespace {

void survey(const KeyOrder& order, const Source& source, const Ledger& ledger, Value<u32> buckets, Value<u32> samples,
            Value<u32> seed, u32 items, u32 bucket_bits) {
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

void write_counted_part(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, const Leaf& leaf,
                        u32 most_codes) {
  const Extent part = leaf.part_of(leaf.loose_keys);
  const CodeCounts counted{leaf.code, leaf.counted_codes, counts_in(tiles, leaf.parent.first_tile)};
  counted.write(order, out.keys() + leaf.parent.begin, part.begin, part.begin + part.count, most_codes);
}

// Usually one leaf a block, with no last resort, which would cost registers. The list is taken from its end, because
// uneven buckets are listed last and their leaves may be slow.
void finish_leaves(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, const Ledger& ledger,
                   u32 items, u32 copies, u32 most_counted_codes) {
  LeafFinisher finisher{order, tiles, out, items, copies == 0};
  allow_next_kernel();
  wait_for_previous_kernel();
  const Value leaves = *ledger.tally(Tally::leaves);
  for (const Value turn : range(block_index(Axis::x), leaves, grid_size(Axis::x), {.unroll = false})) {
    const Value index = leaves - 1 - turn;
    const Leaf leaf = Leaf::load(ledger.leaves, index, order.code_type());
    if (most_counted_codes != 0) {
      if_ (leaf.counted_codes != 0) {
        write_counted_part(order, tiles, out, leaf, most_counted_codes);
        sync_block();
        continue_();
      }
    }
    const Value is_done = finisher.finish(leaf);
    if_ (!is_done && thread_index() == 0) {
      ledger.deferred_leaves[atomic_add(ledger.tally(Tally::deferred_leaves), 1U)] = index;
    }
    sync_block();
  }
}

// Takes the leaves that `finish_leaves` deferred. What even these blocks cannot hold is only copied.
void finish_large_leaves(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, const Ledger& ledger,
                         u32 items) {
  allow_next_kernel();
  wait_for_previous_kernel();
  const Value deferred = *ledger.tally(Tally::deferred_leaves);

  LeafFinisher finisher{order, tiles, out, items, order.has_shared_codes()};
  for (const Value turn : range(block_index(), deferred, grid_size(), {.unroll = false})) {
    const Value index = ledger.deferred_leaves[turn];
    const Leaf leaf = Leaf::load(ledger.leaves, index, order.code_type());
    if_ (!finisher.finish(leaf)) {
      const Extent extent = finisher.copy_unsorted(leaf);
      if_ (thread_index() == 0) {
        store(ledger.unsorted_extents + 2 * atomic_add(ledger.tally(Tally::unsorted_extents), 1U),
              {extent.begin, extent.count});
      }
    }
    sync_block();
  }
}

// Nobody needs the second level's tiles by now, so their memory is spare.
void sort_unsorted_extents(const KeyOrder& order, const Records& out, const Records& spare, const Ledger& ledger) {
  wait_for_previous_kernel();
  for (const Value turn :
       range(block_index(), *ledger.tally(Tally::unsorted_extents), grid_size(), {.unroll = false})) {
    const Items extent = load(ledger.unsorted_extents + 2 * turn, 2);
    sort_in_global_memory(order, records_from(out, extent[0]), records_from(spare, extent[0]), extent[1]);
  }
}

// A tile that is sorted in place must be written exactly where it was read, and that must be aligned.
std::optional<u32> aligning_skew(const SortJob& job, const TileFormat& format) {
  for (u32 skew = 0; skew < format.piece; ++skew) {
    const auto suits = [&](const SortColumn& column) {
      const u64 second_tile = column.out.memory.address() + u64{format.tile - skew} * column.out.element.size();
      return second_tile % bulk_alignment == 0 || !may_be_in_place(column);
    };
    if (std::ranges::all_of(job.columns, suits)) { return skew; }
  }
  return std::nullopt;
}

// The counts, and one more, must fit where a tile would have been, and in a finishing block's shared memory.
u32 most_counted_codes(const SortJob& job, const TileFormat& format) {
  if (shows_order(job.order, job.columns.has_values())) { return 0; }
  constexpr u32 word = sizeof(u32);
  const u32 key = size_of(job.order.key);
  return std::min(format.tile * std::min(key, word), capacity_of(job.tuning.finish) * std::max(key, word)) / word - 1;
}

struct TwoLevelScratch {
  HostTiles first;
  HostTiles second;
  HostLedger ledger;
  Columns<View> spare;
};

struct TwoLevelSizes {
  TileFormat format;
  u32 skew;
  u64 first_tiles;
  // The most that there can be.
  u64 second_tiles;
  u64 leaves;
};

// The first level's tiles lie in the output, and the second's in the alternate, as far as they fit.
TwoLevelScratch carve_two_levels(Carver& carver, const SortJob& job, const TwoLevelSizes& sizes) {
  const u32 tile = sizes.format.tile;
  const u64 numbers = u64{1} << sizes.format.bucket_bits;
  const auto borrowing = [&](const View& memory, u64 first_byte, u64 borrowed, u64 own) {
    const u64 skipped = first_byte - (memory.memory.address() + first_byte) % bulk_alignment;
    const AnySpan aligned =
        borrowed != 0 ? memory.memory.subspan(skipped, borrowed * tile * memory.element.size()) : AnySpan{};
    return TileMemory<View, u32>{View::of_memory(memory.element, aligned), carver.take(memory.element, own * tile),
                                 static_cast<u32>(borrowed)};
  };
  TwoLevelScratch scratch{{sizes.format}, {sizes.format}};
  for (const SortColumn& column : job.columns) {
    const u64 size = column.out.element.size();
    const u64 whole_tiles = std::max<u64>((job.size() + sizes.skew) / tile, 1) - 1;
    scratch.first.columns.push_back(borrowing(column.out, (tile - sizes.skew) * size, whole_tiles, 2));
    const u64 lent = column.alternate ? std::max<u64>(job.size() / tile, 1) - 1 : 0;
    scratch.second.columns.push_back(
        borrowing(column.alternate.value_or(column.out), bulk_alignment, lent, sizes.second_tiles - lent));
    scratch.spare.push_back(column.alternate.value_or(scratch.second.columns.back().own));
  }
  scratch.first.bounds = carver.take<u32>(sizes.first_tiles * numbers);
  scratch.second.bounds = carver.take<u32>(sizes.second_tiles * numbers);
  const u64 pitch = tiles_covering(sizes.first_tiles, 8) * 8;
  const Scalar code = KeyOrder{job.order.key}.code_type();
  scratch.ledger = {carver.take<u32>(static_cast<u32>(Tally::count)),
                    carver.take<u64>(numbers),
                    carver.take(code, (numbers + 1) * BucketMap::stored_size(sizes.format.bucket_bits)),
                    carver.take<u32>(2 * numbers * pitch),
                    carver.take<u32>(sizes.second_tiles * SecondTile::words),
                    carver.take<u32>(sizes.leaves * Leaf::words),
                    carver.take<u32>(sizes.leaves),
                    carver.take<u32>(2 * sizes.leaves),
                    static_cast<u32>(pitch),
                    sizes.skew};
  return scratch;
}

}  // namespace

bool plan_two_levels(Plan& plan, const SortJob& job) {
  // Pieces and slots are counted in 32 bits.
  constexpr u64 most_records = u64{3} << 29;
  const SortTuning& tuning = job.tuning;
  const Columns<View> inputs = job.inputs();
  const Columns<View> outputs = job.outputs();
  const TileFormat format = TileFormat::of(outputs, tuning.group.threads, tuning.group.items, tuning.bucket_bits);
  const std::optional<u32> skew = aligning_skew(job, format);
  if (!skew || job.size() > most_records) { return false; }

  const u32 capacity = capacity_of(tuning.finish);
  const PlanningShape planning{tuning.sample.items, tuning.samples_per_bucket, capacity * tuning.even_load / 100,
                               capacity * tuning.uneven_load / 100, 2 * capacity, most_counted_codes(job, format)};
  const u64 numbers = u64{1} << format.bucket_bits;
  const u64 first_tiles = tiles_covering(job.size() + *skew, format.tile);
  // Each boundary between two runs adds one piece at most.
  const u64 most_pieces = first_tiles * (format.pieces_per_tile() + numbers);
  const u64 second_tiles = most_pieces / format.pieces_per_tile() + numbers;
  const TwoLevelSizes sizes{format, *skew, first_tiles, second_tiles,
                            numbers * numbers + second_tiles + job.size() / planning.part_size};
  Carver measure;
  carve_two_levels(measure, job, sizes);
  const std::optional<View> memory = plan.optional_scratch(Scalar::u8, measure.bytes());
  if (!memory) { return false; }
  Carver carver{*memory};
  const TwoLevelScratch scratch = carve_two_levels(carver, job, sizes);

  const u32 seed = next_sample_seed();
  const u32 copies = outputs.has_values() || !job.order.is_by_whole_keys() ? 0 : tuning.counter_copies;
  const u64 likely_leaves = most_pieces * format.piece / planning.uneven_load + 2 * numbers;
  plan.launch("sort_survey", {.block = tuning.sample.threads}, survey, job.order, inputs, scratch.ledger,
              tuning.fan_out, tuning.fan_out * tuning.samples_per_bucket, seed, tuning.sample.items, format.bucket_bits)
      .blocks(1);
  plan.launch("sort_group_input", kernel_options(tuning.group), group_input, job.order, inputs, scratch.first,
              scratch.ledger, tuning.group.items, copies)
      .blocks(first_tiles);
  plan.launch("sort_plan", kernel_options(tuning.sample), plan_second_level, job.order, scratch.first, scratch.second, scratch.ledger,
              seed, planning)
      .blocks(numbers - 1);
  plan.launch("sort_group_again", kernel_options(tuning.group), group_again, job.order, scratch.first, scratch.second,
              scratch.ledger, tuning.group.items, copies, planning.most_counted_codes != 0)
      .blocks(second_tiles);
  plan.launch("sort_finish", kernel_options(tuning.finish), finish_leaves, job.order, scratch.second, outputs,
              scratch.ledger, tuning.finish.items, copies, planning.most_counted_codes)
      .blocks(likely_leaves);
  plan.launch("sort_finish_large", kernel_options(tuning.large_finish), finish_large_leaves, job.order, scratch.second,
              outputs, scratch.ledger, tuning.large_finish.items)
      .blocks(plan.device().multiprocessors);
  plan.launch("sort_extents", {.block = tuning.sample.threads}, sort_unsorted_extents, job.order, outputs,
              scratch.spare, scratch.ledger)
      .blocks(u64{2} * plan.device().multiprocessors);
  return true;
}

}  // namespace ptxx::algorithms
