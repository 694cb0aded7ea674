// Writing the bytes that one tile's digits complete.
#pragma once

#include "base/device_view.hpp"
#include "codecs/base64_grammar.hpp"

namespace ptxx::algorithms::base64 {

// A thread's share of some digits that lie together in a tile.
struct TileDigits {
  // How many the whole tile has.
  Value<u32> count;
  // Four in a word.
  Items words;
  // The one before this warp's first, in which a byte can start.
  Value<u32> before_warp;
};

// It writes whole lines of the cache, wherever the bytes start, and nothing past the end of the output.
class ByteWriter {
 public:
  // Takes shared memory for tiles of so many rows. The block is whole warps.
  ByteWriter(const DeviceView& bytes, u32 rows);

  // Each warp calls it, with a barrier between two calls.
  void write(const Progress& before, const TileDigits& digits) const;

 private:
  const DeviceView& bytes_;
  // What a warp's digits make.
  u32 warp_bytes_;
  Shared<u8> stage_;
};

}  // namespace ptxx::algorithms::base64
