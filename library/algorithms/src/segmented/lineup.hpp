// Segments laid end to end, and shared out among blocks so that their shape does not matter.
#pragma once

#include "base/mailboxes.hpp"
#include "segmented/device_segments.hpp"

namespace ptxx::algorithms {

// Ranges need the running total of their lengths to be lined up. This adds the launch that finds it, and checks them.
std::optional<Span<u64>> line_up(Plan& plan, const View& data, const SegmentViews& segments);

// Each element and each segment's end is one step, and every block gets about the same number of steps. A stretch
// begins at a multiple of the tile size or at the start of a segment, so long segments are read in whole tiles and
// short ones are not split.
struct Stretch {
  // The order in which the block started.
  Value<u32> number;
  // Its elements.
  Value<u64> begin;
  Value<u64> end;
  // The segments that end in it.
  Value<u64> first_segment;
  Value<u64> end_segment;
  // The stretch in which the first of those begins.
  Value<u32> first_holder;
};

// Offsets and uniform segments lie end to end in the data already. Ranges are read as if they did.
class Lineup {
 public:
  // `totals` is what `line_up` gave.
  Lineup(const DeviceView& data, const DeviceSegments& segments, const std::optional<Global<u64>>& totals)
      : data_(data), segments_(segments.within(data.size())), totals_(totals), count_(segments_.count()) {}

  [[nodiscard]] Value<u64> count() const { return count_; }
  [[nodiscard]] bool is_gathered() const { return totals_.has_value(); }
  // As in `DeviceSegments`, for positions in the lineup.
  [[nodiscard]] Value<u64> boundary(const Value<u64>& index) const;
  [[nodiscard]] DeviceSegments::Bounds checked_bounds(const Value<u64>& segment) const;

  // The whole block calls it, and its size is a power of two. Even with bad offsets, each segment ends in one stretch.
  [[nodiscard]] Stretch take_stretch(const DeviceWorkspace& workspace, u32 tile_size) const;

  // How far a segment's elements are from their place in the lineup.
  [[nodiscard]] Value<u64> shift(const Value<u64>& segment) const;
  // Loads a tile of ranges, whose elements are in `segment` and at most `later` more.
  [[nodiscard]] Items gather(const Value<u64>& first, Tile tile, const Value<u32>& count, const Value<u64>& segment,
                             const Value<u32>& later) const;

 private:
  [[nodiscard]] Value<bool> are_adjacent(const Value<u64>& segment, const Value<u32>& later) const;
  [[nodiscard]] Items read_pieces(const Value<u64>& first, Tile tile, const Value<u32>& count,
                                  const Value<u64>& segment, const Value<u32>& later) const;
  [[nodiscard]] Items read_scattered(const Value<u64>& first, Tile tile, const Value<u32>& count,
                                     const Value<u64>& segment, const Value<u32>& later) const;

  const DeviceView& data_;
  DeviceSegments segments_;
  std::optional<Global<u64>> totals_;
  Value<u64> count_;
};

}  // namespace ptxx::algorithms
