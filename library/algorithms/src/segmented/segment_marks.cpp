#include "segmented/segment_marks.hpp"

#include <ptxx/collectives/scan.hpp>

#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 marking_threads = 256;
constexpr Tile marking_tile{.rows = 4};

// Neighbouring lanes that flip bits of one word share an atomic operation.
void flip_bits(const Global<u32>& words, const Value<u64>& position, const Value<bool>& active) {
  const Value<u64> word = position / mark_bits;
  const Value previous = shuffle_up(word, 1);
  const Value starts = ballot(word != previous);
  const Value<u32> bit = convert<u32>(active) << convert<u32>(position) % mark_bits;
  const Value<u32> bits = scan_lanes_from_heads(bit, starts, ops::bit_xor);
  const Value is_last = (funnel_shift_right(starts, 1U, 1U) >> lane_index() & 1) != 0;
  if_ (is_last && bits != 0) { atomic_xor(words + word, bits); }
}

void mark_segments_kernel(const DeviceView& data, const DeviceSegments& given, const Global<u32>& words,
                          const Value<u64>& word_count) {
  const DeviceSegments segments = given.within(data.size());
  const Value count = segments.count();
  const Value<u64> first = block_index(Axis::x) * u64{block::tile_size(marking_tile)};
  if_ (first >= count) { exit_(); }
  const auto segment_in = [&](u32 row) -> Value<u64> { return first + block::position_in_tile(marking_tile, row); };
  std::vector<DeviceSegments::Bounds> rows;
  for (u32 row = 0; row < marking_tile.rows; ++row) {
    rows.push_back(segments.bounds(min(segment_in(row), count - 1)));
  }
  for (u32 row = 0; row < marking_tile.rows; ++row) {
    const DeviceSegments::Bounds& bounds = rows[row];
    const Value exists = segment_in(row) < count;
    // Reporting is a branch, which would keep the loads above from being in flight together.
    if_ (exists && bounds.begin == bounds.end) { static_cast<void>(segments.checked_bounds(segment_in(row))); }
    const Value active = exists && bounds.begin < bounds.end;
    flip_bits(words, bounds.begin, active);
    if (segments.form() == Segments::Form::ranges) {
      flip_bits(words + word_count / 2, bounds.begin, active);
      flip_bits(words + word_count / 2, bounds.end, active && bounds.end < data.size());
    }
  }
}

// The bits of the elements from `position` up to `limit`, as many as a word holds.
Value<u32> marks_before(const Value<u64>& limit, const Value<u64>& position) {
  return ~(~0U << convert<u32>(min(limit - min(limit, position), mark_bits)));
}

}  // namespace

Span<u32> mark_segments(Plan& plan, const View& data, const SegmentViews& segments, u64 elements) {
  if (segments.form == Segments::Form::uniform) { return {}; }
  const Span<u32> words = plan.scratch<u32>(elements / mark_bits * (segments.form == Segments::Form::ranges ? 2 : 1));
  plan.clear(words);
  plan.launch("mark_segments", {.block = marking_threads}, mark_segments_kernel, data, segments, words, words.size())
      .blocks(tiles_covering(segments.count, marking_threads * marking_tile.items()));
  return words;
}

SegmentMarks::SegmentMarks(const DeviceView& data, const DeviceSegments& segments, const Global<u32>& words,
                           const Value<u64>& word_count, Tile tile)
    : segments_(segments.within(data.size())), heads_(words), flips_(words + word_count / 2), tile_(tile) {
  if (segments_.form() == Segments::Form::offsets) {
    if_ (segments_.count() != 0) {
      begin_ = segments_.boundary(0);
      end_ = segments_.boundary(segments_.count());
    }
  } else if (segments_.form() == Segments::Form::uniform) {
    for (const Value head : range(0U, mark_bits, segments_.uniform_length(), {.unroll = false})) {
      pattern_ |= 1U << convert<u32>(head);
    }
  }
}

Value<u32> SegmentMarks::heads(const Value<u64>& first) const {
  if (segments_.form() != Segments::Form::uniform) { return load_marks(heads_ + first / mark_bits, tile_); }
  // One wide division serves the tile. Within it, a segment that is longer than a tile may as well be that long.
  const u32 size = block::tile_size(tile_);
  const Value length = segments_.uniform_length();
  const Value period = convert<u32>(min(length, size + mark_bits));
  const Value first_head = convert<u32>(min(length - 1 - (first + length - 1) % length, period - 1));
  return marks_of_items(tile_, [&](const Value<u32>& position) -> Value<u32> {
    return pattern_ << (first_head + period * size - position) % period;
  });
}

SegmentMarks::Flips SegmentMarks::flips(const Value<u64>& first) const {
  if (segments_.form() != Segments::Form::ranges) { return {0U, false}; }
  // Each bit becomes the parity of this thread's flips up to it.
  AnyValue parities = load_marks(flips_ + first / mark_bits, tile_);
  for (u32 distance = 1; distance < tile_.items(); distance *= 2) { parities = parities ^ parities << distance; }
  const auto parity_before = [&](u32 item) -> Value<u32> {
    return item == 0 ? Value<u32>{0} : Value<u32>{parities >> (item - 1) & 1U};
  };
  Items runs;
  for (u32 item = 0; item < tile_.items(); item += tile_.run) {
    runs.emplace_back(parity_before(item + tile_.run) ^ parity_before(item));
  }
  const RowScan rows = block::scan_rows(runs, ops::bit_xor);
  AnyValue inside = parities;
  for (u32 row = 0; row < tile_.rows; ++row) {
    const u32 item = row * tile_.run;
    inside = inside ^ (rows.before[row].value ^ parity_before(item)) * ((~0U >> (mark_bits - tile_.run)) << item);
  }
  return {inside, rows.total != 0};
}

Value<u32> SegmentMarks::gaps(const Value<u64>& first, const Value<u32>& flips, const Value<bool>& flipped) const {
  if (segments_.form() == Segments::Form::uniform) { return 0; }
  if (segments_.form() == Segments::Form::ranges) { return select(flipped, flips, ~flips); }
  Var<u32> outside = 0;
  if_ (first < begin_ || first + block::tile_size(tile_) > end_) {
    outside = marks_of_items(tile_, [&](const Value<u32>& position) -> Value<u32> {
      const Value early = marks_before(begin_, first + position);
      return early | ~marks_before(end_, first + position);
    });
  }
  return outside;
}

}  // namespace ptxx::algorithms
