// Line breaks move every later byte, so decoding is a scan: each tile learns how many digits came before it.
#pragma once

#include <ptxx/algorithms/codecs/digits.hpp>

#include "scan/chain.hpp"

namespace ptxx::algorithms::base64 {

// In characters.
inline constexpr u32 largest_tile = 1 << 16;

// The kernel. With a `shortening`, the first tile lacks so many characters, and ends at the text's first aligned
// address.
void decode_tiles(const TiledView& text, const DeviceView& bytes, const DeviceView& count,
                  const std::optional<Value<u32>>& shortening, const DeviceWorkspace& workspace, Tile tile,
                  Base64Options options, ChainStrategy strategy);

}  // namespace ptxx::algorithms::base64
