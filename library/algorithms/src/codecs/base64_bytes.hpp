// Writing the bytes that one tile's digits complete.
#pragma once

#include "base/device_view.hpp"

namespace ptxx::algorithms::base64 {

// A tile's digits get places that count from a group whose bytes start at an aligned address. So whole runs of bytes
// are stored at once, however many line breaks came before. The block is whole warps.
class ByteWriter {
 public:
  // The places before a tile's first digit are fewer than this.
  static constexpr u32 lead_limit = 64;

  ByteWriter(const DeviceView& bytes, const Value<u64>& earlier_digits, const Value<u32>& digits);

  // The places of the tile's first digit, and after its last.
  [[nodiscard]] Value<u32> lead() const { return lead_; }
  [[nodiscard]] Value<u32> end() const { return end_; }

  // A warp calls it for the digits from a place that is a multiple of 512. Each lane has sixteen, in four words.
  void write_row(const Value<u32>& place, std::span<const AnyValue> words) const;

 private:
  Value<u32> lead_;
  Value<u32> end_;
  // Where the bytes of place 0 would go, and which bytes from there are this tile's and fit in the output.
  Global<u8> origin_;
  Value<u32> first_byte_;
  Value<u32> end_byte_;
  Shared<u8> stage_;
};

}  // namespace ptxx::algorithms::base64
