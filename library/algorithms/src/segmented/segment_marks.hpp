// Which elements start a segment, and which are in one, for a scan that visits every element once.
#pragma once

#include "segmented/device_segments.hpp"

namespace ptxx::algorithms {

// A bit for each element that begins a segment. Ranges get as many bits again, the flips, which are set where an
// element is in a segment and the one before it is not, or the other way round.
// This adds the steps that check the segments and fill in those bits for so many tiles. It adds none if the segments
// are uniform, or so few that each tile can look at them all.
std::optional<Span<u32>> mark_segments(Plan& plan, const View& data, const SegmentViews& segments, u64 tiles,
                                       u32 tile_size, u32 few_segments);

// Every result has bit `i` for this thread's item `i`, in the tile that starts at `first`. The whole block makes one.
class SegmentMarks {
 public:
  struct OfTile {
    Value<u32> heads;
    // Whether the tile has an odd number of flips up to each item, and in all.
    Value<u32> flips;
    Value<bool> odd_flips;
  };

  // `words` is what `mark_segments` gave.
  SegmentMarks(const DeviceView& data, const DeviceSegments& segments, const std::optional<Global<u32>>& words,
               Tile tile);

  // The whole block calls it.
  [[nodiscard]] OfTile of_tile(const Value<u64>& first) const;
  // The items in no segment, given the tile's flips and whether earlier tiles have an odd number.
  [[nodiscard]] Value<u32> gaps(const Value<u64>& first, const Value<u32>& flips, const Value<bool>& flipped) const;

 private:
  [[nodiscard]] Value<u32> uniform_heads(const Value<u64>& first) const;
  [[nodiscard]] Shared<u32> mark_in_shared(const Value<u64>& first) const;
  [[nodiscard]] OfTile load(const AnyPointer& words) const;

  DeviceSegments segments_;
  std::optional<Global<u32>> words_;
  Tile tile_;
  // What offsets cover.
  Var<u64> begin_;
  Var<u64> end_;
  // Of uniform segments: the heads among 32 elements that start with one.
  Var<u32> pattern_;
};

}  // namespace ptxx::algorithms
