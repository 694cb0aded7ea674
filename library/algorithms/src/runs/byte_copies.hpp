// How one thread copies bytes at any alignment, without touching any that lie outside their ranges.
#pragma once

#include "base/device_view.hpp"

namespace ptxx::algorithms {

struct ByteRange {
  Value<u64> from;
  Value<u64> to;
  Value<u64> bytes;
};

inline constexpr u32 chunk_bytes = max_access_bytes;

// The part of a range whose destination lies in one aligned stretch of `chunk_bytes`.
struct Chunk {
  ByteRange range;
  // Among the range's chunks.
  Value<u64> index;
  Value<bool> exists;
};

inline Value<u64> chunks_in(const ByteRange& range) {
  return tiles_covering(Value<u64>{range.to % chunk_bytes + range.bytes}, chunk_bytes);
}

void copy_chunks(const std::vector<Chunk>& chunks);

inline constexpr u32 most_short_bytes = 128;

// For ranges of up to so many bytes. The whole warp calls it.
void copy_short_ranges(const std::vector<ByteRange>& ranges);

}  // namespace ptxx::algorithms
