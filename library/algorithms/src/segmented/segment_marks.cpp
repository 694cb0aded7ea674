#include "segmented/segment_marks.hpp"

#include <ptxx/collectives/scan.hpp>

#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

// The bits of the elements from `position` up to `limit`, as many as a word holds.
Value<u32> marks_before(const Value<u64>& limit, const Value<u64>& position) {
  return ~(~0U << convert<u32>(min(limit - min(limit, position), mark_bits)));
}

}  // namespace

SegmentMarks::SegmentMarks(const DeviceSegments& segments, const Value<u64>& data_size,
                           const std::optional<SegmentBits>& all, Tile tile)
    : segments_(segments), all_(all), tile_(tile) {
  // With no elements, there is no tile to check the segments.
  if (!all_ && segments_.form() != Segments::Form::uniform) {
    for (const Value segment : grid_stride(select(data_size == 0, segments_.count(), 0U), {.unroll = false})) {
      static_cast<void>(segments_.checked_bounds(segment));
    }
  }
  if (segments_.form() == Segments::Form::offsets) {
    begin_ = segments_.boundary(0);
    end_ = segments_.boundary(segments_.count());
  } else if (segments_.form() == Segments::Form::uniform) {
    for (const Value head : range(0U, mark_bits, segments_.uniform_length(), {.unroll = false})) {
      pattern_ |= 1U << convert<u32>(head);
    }
  }
}

SegmentMarks::OfTile SegmentMarks::of_tile(const Value<u64>& first) const {
  if (segments_.form() == Segments::Form::uniform) { return {uniform_heads(first), 0U, false}; }
  if (all_) { return load({all_->heads + first / mark_bits, all_->ends + first / mark_bits}); }
  const SharedScope scope;
  return load(mark_segments_of_tile(segments_, first, block::tile_size(tile_)));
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

SegmentMarks::OfTile SegmentMarks::load(const SegmentBits& bits) const {
  const Value heads = load_marks(bits.heads, tile_);
  if (segments_.form() != Segments::Form::ranges) { return {heads, 0U, false}; }
  // Each bit becomes the parity of this thread's flips up to it.
  AnyValue parities = heads ^ load_marks(bits.ends, tile_);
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
