#include "sort/buckets/grouping.hpp"

#include <algorithm>

namespace ptxx::algorithms {
namespace {

using block::DigitCounters;

u32 grouping_words(const KeyOrder& order, u32 numbers, u32 copies) {
  const u32 usual = DigitCounters::words_for({numbers, copies});
  return order.has_shared_codes() ? std::max(usual, DigitCounters::words_for({numbers})) : usual;
}

}  // namespace

TileGrouper::TileGrouper(const KeyOrder& order, const GroupedTiles& tiles, u32 rows, u32 copies)
    : order_(order),
      tiles_(tiles),
      copies_(copies),
      staged_(
          tiles.layouts().map([&](Layout layout) { return shared(layout, block::tile_size({.rows = rows}), 128); })),
      counter_words_(grouping_words(order, 1U << tiles.format().bucket_bits, copies)),
      counters_(shared<u32>(block::Counters::words_for(counter_words_))) {}

DigitCounters TileGrouper::counters(bool stable) const {
  return {counters_, {1U << tiles_.format().bucket_bits, stable ? 0 : copies_}};
}

void TileGrouper::prepare() const { block::Counters{counters_, counter_words_}.clear(); }

void TileGrouper::group(const BucketMap& map, const Input& input, const Value<u32>& tile, BulkStage stage,
                        const std::function<void(const Run&)>& note_run) const {
  const Value own = min(thread_index(), map.numbers() - 1);
  Var begin = 0U;
  Var end = 0U;
  Var count = 0U;
  const auto group_by = [&](const KeyOrder& order, const DigitCounters& chosen) {
    group_with(chosen, map.buckets_of(order, input.keys, input.rows), input);
    begin = chosen.begin_of(own);
    end = chosen.end_of(own);
    count = chosen.end_of(map.numbers() - 2);
  };
  if (copies_ == 0 || !order_.has_shared_codes()) {
    group_by(order_, counters(copies_ == 0));
  } else {
    // The order of floats with equal codes shows only in a tile that has a NaN or a -0.0.
    if_ (sync_block_any(order_.loses_bits(input.keys))) {
      group_by(order_, counters(true));
    } else {
      group_by(order_.for_faithful_keys(), counters(false));
    }
  }
  if_ (thread_index() < map.numbers() - 1) {
    const Run run{tile, begin, end};
    tiles_.set_run(own, run);
    if (note_run) { note_run(run); }
  }
  send(tile, count, stage);
}

// Absent items are placed too, after all others, which needs no branch and fills up the last piece.
void TileGrouper::group_with(const DigitCounters& counters, const PackedBytes& buckets, const Input& input) const {
  for (u32 row = 0; row < input.rows.count; ++row) { counters.count(buckets[row]); }
  counters.scan();
  const PackedBytes again = buckets.again();
  const Places places = place_keys(counters, [&](u32 row) { return again[row]; }, input.keys, staged_.keys());
  if (staged_.has_values()) { places.put(input.read_values(), staged_.values()); }
  if (current_target() >= sm_90) { fence_bulk_copies(); }
  sync_block();
}

void TileGrouper::send(const Value<u32>& tile, const Value<u32>& count, BulkStage stage) const {
  const u32 piece = tiles_.format().piece;
  const Value pieces = (count + (piece - 1)) / piece;
  const auto bytes_of = [&](std::size_t column) { return pieces * (piece * staged_[column].element().size()); };
  if (current_target() >= sm_90) {
    if_ (thread_index() == block_size() - 1) {
      for (std::size_t column = 0; column < staged_.size(); ++column) {
        bulk_store(tiles_.records(column, tile), staged_[column], bytes_of(column));
      }
      wait_for_bulk_stores(stage);
    }
    return;
  }
  for (std::size_t column = 0; column < staged_.size(); ++column) {
    const AnyPointer to = tiles_.records(column, tile).as<u32>();
    for (const Value word : range(thread_index() * 4, bytes_of(column) / 4, block_size() * 4)) {
      store(to + word, load(staged_[column].as<u32>() + word, 4));
    }
  }
}

}  // namespace ptxx::algorithms
