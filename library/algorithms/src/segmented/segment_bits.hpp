// A bit for each element, which says whether a segment begins there.
#pragma once

#include "segmented/device_segments.hpp"

namespace ptxx::algorithms {

// Ranges get as many bits again, which are set after each one's last element.
struct SegmentBits {
  AnyPointer heads;
  AnyPointer ends;
};

// The words that the bits of so many elements take, if that is a multiple of 32.
u64 words_of_bits(Segments::Form form, u64 elements);

// Both functions make a bad segment a data error.
// The whole grid sets the bits of all the data, in `count` words. Each thread reads `rows` segments at once.
SegmentBits mark_all_segments(const DeviceSegments& segments, const Global<u32>& words, const Value<u64>& count,
                              u32 rows);
// The whole block sets the bits of one tile in shared memory, which belongs to the caller's scope. It reads every
// range, but only the offsets near the tile.
SegmentBits mark_segments_of_tile(const DeviceSegments& segments, const Value<u64>& first, u32 tile_size);

}  // namespace ptxx::algorithms
