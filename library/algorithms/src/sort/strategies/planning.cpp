// The step between the two levels.
#include <ptxx/collectives/scan.hpp>

#include "sort/counted_keys.hpp"
#include "sort/strategies/two_levels.hpp"

namespace ptxx::algorithms {
namespace {

// One first-level bucket, in the block that plans it.
class BucketPlanner {
 public:
  BucketPlanner(const KeyOrder& order, const GroupedTiles& tiles, const Ledger& ledger, const Value<u32>& runs)
      : order_(order),
        tiles_(tiles),
        ledger_(ledger),
        numbers_(1U << tiles.format().bucket_bits),
        bucket_(block_index()),
        runs_(runs),
        pieces_before_(ledger.pieces_before + bucket_ * ledger.pitch),
        tile_counts_(shared<u32>(numbers_)) {}

  struct Totals {
    Value<u32> records;
    Value<u32> pieces;
    Parent parent;
    BucketMap::OnlyCode only;
  };

  // Finds this bucket's place among all. One that can be filled in has no tiles.
  [[nodiscard]] Totals take_stock(const BucketMap& map) const {
    const Value own = min(thread_index(), numbers_ - 1);
    const Value<u64> total = select(thread_index() < numbers_, ledger_.totals[own], 0U);
    map.load(ledger_.first_map(tiles_.format().bucket_bits));
    sync_block();
    const BucketMap::OnlyCode only = map.only_code(own);
    const Value is_settled = only.exists && can_be_filled_in(order_, tiles_.layouts().has_values(), only.code);
    const Value<u32> needed = tiles_covering(convert<u32>(total >> 32), tiles_.format().pieces_per_tile());
    const Value<u32> tiles = select(is_settled, 0U, needed);
    const auto sums = block::scan(convert<u64>(tiles) << 32 | convert<u32>(total), ops::plus);

    const Shared<u64> found = shared<u64>(2);
    if_ (thread_index() < numbers_) { tile_counts_[own] = tiles; }
    if_ (thread_index() == bucket_) { store(found, {total, sums.exclusive}); }
    if_ (global_index() == 0) { *ledger_.tally(Tally::second_tiles) = convert<u32>(sums.total >> 32); }
    const BucketMap::OnlyCode own_code = map.only_code(bucket_);
    sync_block();
    const Items pair = load(found, 2);
    return {convert<u32>(pair[0]),
            convert<u32>(pair[0] >> 32),
            {convert<u32>(pair[1]), convert<u32>(pair[1] >> 32), tile_counts_[bucket_]},
            own_code};
  }

  // Writes the sum of `weight` over the runs before each, and ends with a barrier.
  void line_up(const Global<u32>& table, const std::function<Value<u32>(const Run&)>& weight) const {
    constexpr u32 per_thread = 8;
    Var passed = 0U;
    for (const Value first : range(0U, runs_, block_size() * per_thread, {.unroll = false})) {
      const Value own = first + thread_index() * per_thread;
      std::vector<Run> runs;
      runs.reserve(per_thread);
      for (u32 index = 0; index < per_thread; ++index) {
        runs.push_back(tiles_.run(own + index, bucket_, own + index < runs_));
      }
      Items weights;
      for (const Run& run : runs) { weights.emplace_back(weight(run)); }
      const auto sums = block::scan(weights, ops::plus, passed);
      if_ (own < runs_) { store(table + own, sums.exclusive); }
      passed = sums.total;
    }
    sync_block();
  }

  void line_up_pieces() const {
    line_up(pieces_before_, [&](const Run& run) { return run.pieces(tiles_.format().piece); });
  }

  void cut_into_tiles(const Totals& totals, const CodeCounts& counted) const {
    const u32 per_tile = tiles_.format().pieces_per_tile();
    for (const Value tile : range(thread_index(), totals.parent.tiles, block_size(), {.unroll = false})) {
      const Value first = tile * per_tile;
      const Value pieces = min(totals.pieces - first, per_tile);
      const Items runs = runs_holding({first, first + pieces - 1});
      const Value turn = turn_of(tile);
      ledger_.set_second_tile(turn, {totals.parent.first_tile + tile, bucket_, first, pieces, runs[0], runs[1],
                                     counted.codes, convert<u32>(counted.lowest), totals.parent.first_tile});
    }
  }

  // Neighbouring keys cost one access to memory between them, so they are taken four at a time.
  void draw(const Sample& sample, const Totals& totals, const Value<u32>& seed) const {
    constexpr u32 together = 4;
    const Value groups = sample.size() / together;
    const Rows rows = Rows::of_block((sample.items() + together - 1) / together, groups);
    Items pieces;
    for (u32 row = 0; row < rows.count; ++row) {
      pieces.emplace_back(
          jittered_position(min(rows.position(row), groups - 1), groups, totals.pieces, seed + bucket_));
    }
    const Items tiles = runs_holding(pieces);
    std::vector<Items> keys(rows.count);
    for (u32 row = 0; row < rows.count; ++row) {
      const Run run = tiles_.run(tiles[row], bucket_);
      const Value start = min(first_record(run, pieces[row]), max(run.end, run.begin + together) - together);
      const AnyPointer tile = tiles_.records(0, run.tile);
      for (u32 index = 0; index < together; ++index) { keys[row].emplace_back(tile[min(start + index, run.end - 1)]); }
    }
    for (u32 row = 0; row < rows.count; ++row) {
      for (AnyValue& key : keys[row]) { key = order_.encode(key); }
      if_ (rows.has(row)) { store(sample.codes() + rows.position(row) * together, keys[row]); }
    }
    sync_block();
  }

  // A bucket of one code may be most of the input. If it must be moved, each of its tiles becomes a leaf.
  void list_tiles_as_leaves(const Totals& totals, const Value<u32>& first_leaf) const {
    const Global<u32> records_before = pieces_before_ + numbers_ * ledger_.pitch;
    line_up(records_before, [](const Run& run) { return run.length(); });
    for (const Value tile : range(thread_index(), totals.parent.tiles, block_size(), {.unroll = false})) {
      const Value piece = tile * tiles_.format().pieces_per_tile();
      const Run run = tiles_.run(runs_holding({piece}).front(), bucket_);
      const Value begin = totals.parent.begin + records_before[run.tile] + (first_record(run, piece) - run.begin);
      Leaf{{begin, totals.parent.first_tile + tile, 1U}, 0U, 0U, 1U, totals.only.code}.store(ledger_.leaves,
                                                                                             first_leaf + tile);
    }
  }

 private:
  [[nodiscard]] Items runs_holding(const Items& pieces) const {
    return partition_points(pieces, runs_ - 1, [&](const AnyValue& piece, const Value<u32>& run) {
      return pieces_before_[run + 1] <= piece;
    });
  }

  // The run's first record in one of the bucket's pieces.
  [[nodiscard]] Value<u32> first_record(const Run& run, const Value<u32>& piece) const {
    const u32 size = tiles_.format().piece;
    return max((run.begin / size + piece - pieces_before_[run.tile]) * size, run.begin);
  }

  // All buckets advance in step, round by round. Blocks that run together then read the same first-level tiles, and
  // share the sectors in which one run ends and the next begins.
  [[nodiscard]] Value<u32> turn_of(const Value<u32>& tile) const {
    constexpr u32 rounds = 1024;
    const Value own_tiles = tile_counts_[bucket_];
    const Value round = ((tile + 1) * rounds - 1) / own_tiles;
    Var turn = tile - round * own_tiles / rounds;
    for (const Value first : range(0U, numbers_, 8U, {.unroll = false})) {
      const Items counts = load(tile_counts_ + first, 8);
      for (u32 index = 0; index < counts.size(); ++index) {
        turn += select(first + index < bucket_, round + 1, round) * counts[index] / rounds;
      }
    }
    return turn;
  }

  KeyOrder order_;
  GroupedTiles tiles_;
  Ledger ledger_;
  u32 numbers_;
  Value<u32> bucket_;
  Value<u32> runs_;
  Global<u32> pieces_before_;
  Shared<u32> tile_counts_;
};

void list_fills(const LeafList& list, const BucketPlanner::Totals& totals) {
  const Value<u32> parts = tiles_covering(totals.records, list.part_size);
  const Value first = list.take(parts);
  for (const Value part : range(thread_index(), parts, block_size(), {.unroll = false})) {
    const Value offset = part * list.part_size;
    const Value keys = min(totals.records - offset, list.part_size);
    Leaf{{totals.parent.begin + offset, 0U, 0U}, 0U, 0U, 1U, totals.only.code, keys}.store(list.leaves, first + part);
  }
}

// The codes of this block's bucket, or none unless each has enough keys on average to repay counting them.
CodeCounts codes_to_count(const BucketMap& map, const BucketPlanner::Totals& totals, const GroupedTiles& second_tiles,
                          u32 most_codes) {
  constexpr u32 fewest_keys_per_code = 16;
  const Global<u32> counts = counts_in(second_tiles, totals.parent.first_tile);
  if (most_codes == 0) { return {0U, 0U, counts}; }
  const block::Extremes bounds = map.bounds_of(block_index(), most_codes);
  const AnyValue span = bounds.highest - bounds.lowest;
  const Value are_few = span < min(totals.records / fewest_keys_per_code, most_codes);
  return {bounds.lowest, select(are_few, convert<u32>(span) + 1, 0U), counts};
}

void list_counted(const LeafList& list, const BucketPlanner::Totals& totals, const CodeCounts& counted) {
  const Value<u32> parts = min(tiles_covering(totals.records, list.part_size), Leaf::most_parts);
  const Value first = list.take(parts);
  for (const Value part : range(thread_index(), parts, block_size(), {.unroll = false})) {
    Leaf{totals.parent, 0U, part, parts, counted.lowest, totals.records, counted.codes}.store(list.leaves,
                                                                                              first + part);
  }
}

}  // namespace

void plan_second_level(const KeyOrder& order, const GroupedTiles& all_tiles, const GroupedTiles& second_tiles,
                       const Ledger& ledger, Value<u32> seed, PlanningShape shape) {
  allow_next_kernel();
  wait_for_previous_kernel();
  const TileFormat& format = all_tiles.format();
  const Value records = *ledger.tally(Tally::records);
  const BucketPlanner planner{order, ledger.cut_to(all_tiles, records), ledger,
                              tiles_covering(records + ledger.skew, format.tile)};
  const BucketMap map{order.code_type(), format.bucket_bits};
  const BucketPlanner::Totals totals = planner.take_stock(map);
  if_ (totals.records == 0) { exit_(); }
  const auto reserve = [&](const Value<u32>& count) { return atomic_add(ledger.tally(Tally::leaves), count); };
  const LeafList list{ledger.leaves, reserve, shape.part_size};
  if_ (totals.parent.tiles == 0) {
    list_fills(list, totals);
    exit_();
  }

  const CodeCounts counted = codes_to_count(map, totals, second_tiles, shape.most_counted_codes);
  planner.line_up_pieces();
  planner.cut_into_tiles(totals, counted);
  if (shape.most_counted_codes != 0) {
    if_ (counted.codes != 0) {
      counted.clear();
      list_counted(list, totals, counted);
      exit_();
    }
  }
  const AnyPointer stored_map = ledger.map_of(block_index(), format.bucket_bits);
  if (order.has_shared_codes() || all_tiles.layouts().has_values()) {
    if_ (totals.only.exists) {
      map.choose_one();
      planner.list_tiles_as_leaves(totals, list.take(totals.parent.tiles));
      map.store(stored_map);
      exit_();
    }
  }

  const Value slots = totals.pieces * format.piece;
  const BucketMap::Wanted wanted{slots / shape.even_load + 2, slots / shape.uneven_load + 2};
  const Sample sample{order.code_type(), shape.sample_items, wanted.uneven * shape.samples_per_bucket};
  planner.draw(sample, totals, seed);
  const Value buckets = map.choose(sample, wanted);
  map.store(stored_map);
  list_leaves(map, buckets, sample, totals.records, totals.parent, list);
}

}  // namespace ptxx::algorithms
