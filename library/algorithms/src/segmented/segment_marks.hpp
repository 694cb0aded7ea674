// Which elements start a segment, and which are in one, for a scan that visits every element once.
#pragma once

#include "segmented/device_segments.hpp"

namespace ptxx::algorithms {

// Adds the steps that check the segments and set a bit for each element that begins one. Ranges get as many bits
// again, which are set where an element is in a segment and the one before it is not, or the other way round.
// `elements` is the data's length, rounded up to whole tiles. Uniform segments need no bits.
Span<u32> mark_segments(Plan& plan, const View& data, const SegmentViews& segments, u64 elements);

// Every result has bit `i` for this thread's item `i`, in the tile that starts at `first`.
class SegmentMarks {
 public:
  // Whether a tile's elements are in ranges, but for the flips in earlier tiles.
  struct Flips {
    Value<u32> items;
    Value<bool> whole_tile;
  };

  // `words` is what `mark_segments` gave.
  SegmentMarks(const DeviceView& data, const DeviceSegments& segments, const Global<u32>& words,
               const Value<u64>& word_count, Tile tile);

  [[nodiscard]] Value<u32> heads(const Value<u64>& first) const;
  // The whole block calls it.
  [[nodiscard]] Flips flips(const Value<u64>& first) const;
  // The items in no segment, given the tile's flips and whether earlier tiles have an odd number.
  [[nodiscard]] Value<u32> gaps(const Value<u64>& first, const Value<u32>& flips, const Value<bool>& flipped) const;

 private:
  DeviceSegments segments_;
  Global<u32> heads_;
  Global<u32> flips_;
  Tile tile_;
  // What offsets cover.
  Var<u64> begin_;
  Var<u64> end_;
  // Of uniform segments: the heads among 32 elements that start with one.
  Var<u32> pattern_;
};

}  // namespace ptxx::algorithms
