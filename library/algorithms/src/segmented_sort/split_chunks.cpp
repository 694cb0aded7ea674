// The steps of a split that read the records.
#include "segmented_sort/split_level.hpp"
#include "sort/digits/scatter.hpp"

namespace ptxx::algorithms {
namespace {

// Fills `parts` for each digit, and gives thread `p` the position in the piece of the chunk's share of part `p`.
AnyValue locate_parts(const SplitLevel& level, const SplitChunk& chunk, const Shared<u8>& parts) {
  const SharedScope scope;
  const AnyPointer starts = shared(level.digit_counts.element(), level.digits());
  if_ (thread_index() < level.digits()) { starts[thread_index()] = zero_of(starts.element()); }
  sync_block();
  if_ (thread_index() < level.digits()) {
    const Value part = *level.own_part(chunk.owner);
    const AnyValue start = *level.own_count(chunk.owner.first_chunk);
    const AnyValue before = *level.own_count(chunk.number);
    parts[thread_index()] = part;
    atomic_add(starts + part, select(chunk.number == chunk.owner.first_chunk, start, start + before));
  }
  sync_block();
  return starts[thread_index() % level.digits()];
}

}  // namespace

void count_chunk(const SplitLevel& level, const SplitChunk& chunk) {
  const KeyOrder& order = level.order;
  const SharedScope scope;
  const Shared<u32> counts = shared<u32>(level.digits());
  if_ (thread_index() < level.digits()) { counts[thread_index()] = 0; }
  sync_block();
  RunningExtremes seen{order.code_type()};
  const auto tally = [&](const AnyValue& key) {
    const AnyValue code = order.encode(key);
    seen.include(code);
    atomic_add(counts + level.digit_of(code, chunk.owner.listed), 1U);
  };
  const AnyPointer keys = chunk.records.keys();
  const Value in_tiles = chunk.count / level.tile_size() * level.tile_size();
  for (const Value first : range(0U, in_tiles, level.tile_size(), {.unroll = false})) {
    for (const AnyValue& key : block::load_aligned(keys + first, {.rows = level.shape.rows})) { tally(key); }
  }
  move_each(
      chunk.count - in_tiles, [&](const Value<u32>& index) -> AnyValue { return keys[in_tiles + index]; },
      [&](const Value<u32>& /*index*/, const AnyValue& key) { tally(key); });
  const block::Extremes extremes = seen.of_block();
  if_ (thread_index() < level.digits()) {
    *level.own_count(chunk.number) = convert(counts[thread_index()], level.digit_counts.element());
  }
  if_ (thread_index() == 0) {
    atomic_min(chunk.owner.extremes, convert<u64>(extremes.lowest));
    atomic_max(chunk.owner.extremes + 1, convert<u64>(extremes.highest));
  }
}

void move_chunk(const SplitLevel& level, const SplitChunk& chunk) {
  const LongPiece& listed = chunk.owner.listed;
  const SplitShape& shape = level.shape;
  const Layout position = level.digit_counts.element();
  const AnyValue piece_count = convert(listed.piece.count, position);
  const SharedScope scope;
  const Shared<u8> parts = shared<u8>(level.digits());
  AnyVar next = locate_parts(level, chunk, parts);
  const auto part_of = [&](const AnyValue& key) -> Value<u32> {
    return convert<u32>(parts[level.digit_of(level.order.encode(key), listed)]);
  };
  const DigitScatter scatter{level.records(SplitLevel::next_home(listed.piece), listed.piece.begin),
                             {shape.rows, shape.digit_bits, position.scalar(), shape.counter_copies}};
  for (const Value first : range(0U, chunk.count, level.tile_size(), {.unroll = false})) {
    const Value count = min(chunk.count - first, level.tile_size());
    prefetch_records(records_from(chunk.records, first + count), min(chunk.count - first - count, level.tile_size()));
    const auto claim = [&](const Value<u32>& run) -> AnyValue {
      // Where segments overlap, the keys may have changed since they were counted.
      const AnyValue start = min(next, piece_count - run);
      next = start + run;
      return start;
    };
    scatter.move([&](const Rows& rows, std::size_t column) { return rows.read(chunk.records[column] + first); }, count,
                 part_of, {{}, claim});
    sync_block();
  }
}

}  // namespace ptxx::algorithms
