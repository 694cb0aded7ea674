// CUB's radix sorts of 16-bit floats, whose arrays hold their bits as `u16`.
#pragma once

#include "peers.hpp"

namespace peers {

enum class HalfFormat : std::uint8_t { f16, bf16 };

Peer radix_sort_halves(HalfFormat format, Array in, Array out, Bits bits);
/// The values are `u32`.
Peer radix_sort_half_pairs(HalfFormat format, Array keys, Array values, Array out_keys, Array out_values, Bits bits);

}  // namespace peers
