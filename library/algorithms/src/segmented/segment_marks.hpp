// Which elements start a segment, and which are in one, for a scan that visits every element once.
#pragma once

#include "segmented/segment_bits.hpp"

namespace ptxx::algorithms {

// Every result has bit `i` for this thread's item `i`, in the tile that starts at `first`. The whole block makes one.
class SegmentMarks {
 public:
  struct OfTile {
    Value<u32> heads;
    // A flip is where an element is in a range and the one before it is not, or the other way round.
    // Whether the tile has an odd number of flips up to each item, and in all.
    Value<u32> flips;
    Value<bool> odd_flips;
  };

  // Without `all`, each tile finds its own bits. Uniform segments need none.
  SegmentMarks(const DeviceSegments& segments, const Value<u64>& data_size, const std::optional<SegmentBits>& all,
               Tile tile);

  // The whole block calls it.
  [[nodiscard]] OfTile of_tile(const Value<u64>& first) const;
  // The items in no segment, given the tile's flips and whether earlier tiles have an odd number.
  [[nodiscard]] Value<u32> gaps(const Value<u64>& first, const Value<u32>& flips, const Value<bool>& flipped) const;

 private:
  [[nodiscard]] Value<u32> uniform_heads(const Value<u64>& first) const;
  [[nodiscard]] OfTile load(const SegmentBits& bits) const;

  DeviceSegments segments_;
  std::optional<SegmentBits> all_;
  Tile tile_;
  // What offsets cover.
  AnyValue begin_;
  AnyValue end_;
  // Of uniform segments: the heads among 32 elements that start with one.
  Var<u32> pattern_;
};

}  // namespace ptxx::algorithms
