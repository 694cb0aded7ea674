#include "segmented/segment_marks.hpp"

#include <ptxx/collectives/scan.hpp>

#include "segmented/headed_tile.hpp"

namespace ptxx::algorithms {
namespace {

// The bits of the elements from `position` up to `limit`, as many as a word holds.
Value<u32> marks_before(const Value<u64>& limit, const Value<u64>& position) {
  return ~(~0U << convert<u32>(min(limit - min(limit, position), mark_bits)));
}

struct Parities {
  Value<u32> up_to_items;
  Value<bool> of_tile;
};

// Each bit becomes the parity of itself and those below it.
Value<u32> running_parities(AnyValue bits, u32 count) {
  for (u32 distance = 1; distance < count; distance *= 2) { bits = bits ^ bits << distance; }
  return bits;
}

// Whether a tile has an odd number of marks up to each item. One scan of a word serves all rows, each in the bit of its
// run's first item.
Parities parities_in_tile(const Value<u32>& marks, Tile tile) {
  const u32 whole_run = ~0U >> (mark_bits - tile.run);
  u32 firsts = 0;
  for (u32 item = 0; item < tile.items(); item += tile.run) { firsts |= 1U << item; }
  const Value in_thread = running_parities(marks, tile.items());
  const Value<u32> before_runs = in_thread << 1 & firsts;
  const Value<u32> of_runs = (in_thread >> (tile.run - 1) & firsts) ^ before_runs;
  const auto lanes = warp::scan(of_runs, ops::bit_xor);
  const Value<u32> earlier_rows = running_parities(lanes.total, tile.items()) << 1 & firsts;
  const Value<u32> of_warp = select(lane_index() == warp_size - 1, popcount(lanes.total) & 1U, 0U);
  const auto warps = block::scan(of_warp, ops::bit_xor);
  return {in_thread ^ (before_runs ^ lanes.exclusive ^ earlier_rows) * whole_run ^ -warps.exclusive, warps.total != 0};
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
  const Parities flips = parities_in_tile(heads ^ load_marks(bits.ends, tile_), tile_);
  return {heads, flips.up_to_items, flips.of_tile};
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
