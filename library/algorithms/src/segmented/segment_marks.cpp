#include "segmented/segment_marks.hpp"

#include <ptxx/collectives/scan.hpp>

#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 marking_threads = 256;
constexpr Tile marking_tile{.rows = 4};

// Each tile's heads are followed by its flips, if there are any.
u32 words_in_tile(Segments::Form form, u32 tile_size) {
  return tile_size / mark_bits * (form == Segments::Form::ranges ? 2 : 1);
}

// Neighbouring lanes that flip bits of one word share an atomic operation.
void flip_bits(const Global<u32>& words, const Value<u64>& word, const Value<u64>& position,
               const Value<bool>& active) {
  const Value previous = shuffle_up(word, 1);
  const Value starts = ballot(word != previous);
  const Value<u32> bit = convert<u32>(active) << convert<u32>(position) % mark_bits;
  const Value<u32> bits = scan_lanes_from_heads(bit, starts, ops::bit_xor);
  const Value is_last = (funnel_shift_right(starts, 1U, 1U) >> lane_index() & 1) != 0;
  if_ (is_last && bits != 0) { atomic_xor(words + word, bits); }
}

void mark_segments_kernel(const DeviceView& data, const DeviceSegments& given, const Global<u32>& words,
                          u32 tile_size) {
  const DeviceSegments segments = given.within(data.size());
  const Value count = segments.count();
  const Value<u64> first = block_index(Axis::x) * u64{block::tile_size(marking_tile)};
  if_ (first >= count) { exit_(); }
  const auto segment_in = [&](u32 row) -> Value<u64> { return first + block::position_in_tile(marking_tile, row); };
  const auto word_of = [&](const Value<u64>& position) -> Value<u64> {
    const u32 flip_words = words_in_tile(segments.form(), tile_size) - tile_size / mark_bits;
    return position / mark_bits + position / tile_size * flip_words;
  };
  std::vector<DeviceSegments::Bounds> rows;
  rows.reserve(marking_tile.rows);
  for (u32 row = 0; row < marking_tile.rows; ++row) {
    rows.push_back(segments.bounds(min(segment_in(row), count - 1)));
  }
  for (u32 row = 0; row < marking_tile.rows; ++row) {
    const DeviceSegments::Bounds& bounds = rows[row];
    const Value exists = segment_in(row) < count;
    // Reporting is a branch, which would keep the loads above from being in flight together.
    if_ (exists && bounds.begin == bounds.end) { static_cast<void>(segments.checked_bounds(segment_in(row))); }
    const Value active = exists && bounds.begin < bounds.end;
    flip_bits(words, word_of(bounds.begin), bounds.begin, active);
    if (segments.form() == Segments::Form::ranges) {
      const Global<u32> flips = words + tile_size / mark_bits;
      flip_bits(flips, word_of(bounds.begin), bounds.begin, active);
      flip_bits(flips, word_of(bounds.end), bounds.end, active && bounds.end < data.size());
    }
  }
}

// The bits of the elements from `position` up to `limit`, as many as a word holds.
Value<u32> marks_before(const Value<u64>& limit, const Value<u64>& position) {
  return ~(~0U << convert<u32>(min(limit - min(limit, position), mark_bits)));
}

}  // namespace

std::optional<Span<u32>> mark_segments(Plan& plan, const View& data, const SegmentViews& segments, u64 tiles,
                                       u32 tile_size, u32 few_segments) {
  if (segments.form == Segments::Form::uniform || segments.count <= few_segments) { return std::nullopt; }
  const Span<u32> words = plan.scratch<u32>(tiles * words_in_tile(segments.form, tile_size));
  plan.clear(words);
  plan.launch("mark_segments", {.block = marking_threads}, mark_segments_kernel, data, segments, words, tile_size)
      .blocks(tiles_covering(segments.count, marking_threads * marking_tile.items()));
  return words;
}

SegmentMarks::SegmentMarks(const DeviceView& data, const DeviceSegments& segments,
                           const std::optional<Global<u32>>& words, Tile tile)
    : segments_(segments.within(data.size())), words_(words), tile_(tile) {
  // With no elements, there is no tile to check the segments.
  if (!words_ && segments_.form() != Segments::Form::uniform) {
    for (const Value segment : grid_stride(select(data.size() == 0, segments_.count(), 0U), {.unroll = false})) {
      static_cast<void>(segments_.checked_bounds(segment));
    }
  }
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

SegmentMarks::OfTile SegmentMarks::of_tile(const Value<u64>& first) const {
  const u32 size = block::tile_size(tile_);
  if (segments_.form() == Segments::Form::uniform) { return {uniform_heads(first), 0U, false}; }
  if (words_) { return load(*words_ + first / size * words_in_tile(segments_.form(), size)); }
  const SharedScope scope;
  return load(mark_in_shared(first));
}

Shared<u32> SegmentMarks::mark_in_shared(const Value<u64>& first) const {
  const u32 size = block::tile_size(tile_);
  const u32 word_count = words_in_tile(segments_.form(), size);
  const Shared<u32> words = shared<u32>(word_count);
  for (const Value word : range(thread_index(), word_count, block_size(), {.unroll = false})) { words[word] = 0; }
  sync_block();
  const auto flip = [&](const Shared<u32>& bits, const Value<u64>& element) {
    const Value position = convert<u32>(element - first);
    if_ (element - first < size) { atomic_xor(bits + position / mark_bits, 1U << position % mark_bits); }
  };
  for (const Value segment : range(thread_index(), segments_.count(), block_size(), {.unroll = false})) {
    const DeviceSegments::Bounds bounds = segments_.checked_bounds(segment);
    if_ (bounds.begin == bounds.end) { continue_(); }
    flip(words, bounds.begin);
    if (segments_.form() == Segments::Form::ranges) {
      flip(words + size / mark_bits, bounds.begin);
      flip(words + size / mark_bits, bounds.end);
    }
  }
  sync_block();
  return words;
}

Value<u32> SegmentMarks::uniform_heads(const Value<u64>& first) const {
  // One wide division serves the tile. Within it, a segment that is longer than a tile may as well be that long.
  const u32 size = block::tile_size(tile_);
  const Value length = segments_.uniform_length();
  const Value period = convert<u32>(min(length, size + mark_bits));
  const Value first_head = convert<u32>(min(length - 1 - (first + length - 1) % length, period - 1));
  return marks_of_items(tile_, [&](const Value<u32>& position) -> Value<u32> {
    return pattern_ << (first_head + period * size - position) % period;
  });
}

SegmentMarks::OfTile SegmentMarks::load(const AnyPointer& words) const {
  const Value heads = load_marks(words, tile_);
  if (segments_.form() != Segments::Form::ranges) { return {heads, 0U, false}; }
  // Each bit becomes the parity of this thread's flips up to it.
  AnyValue parities = load_marks(words + block::tile_size(tile_) / mark_bits, tile_);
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
  return {heads, inside, rows.total != 0};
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
