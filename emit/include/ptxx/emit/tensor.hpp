// What the host and kernels both know of tensor maps.
#pragma once

#include <ptxx/emit/scalars.hpp>

namespace ptxx {

/// The most dimensions that a tensor has.
inline constexpr u32 max_tensor_rank = 5;

/// How the 16-byte pieces of a tile's rows are permuted in shared memory, so that a column spreads over the banks.
/// The number is the length of a row. The pattern repeats after eight rows, and a tile is aligned to those.
enum class Swizzle : u8 { none, bytes_32, bytes_64, bytes_128 };

/// The length of a swizzled row, or 16 for `Swizzle::none`.
constexpr u32 swizzle_bytes(Swizzle swizzle) { return 16U << static_cast<u32>(swizzle); }

/// Where a swizzle puts the byte that would otherwise be at this address in shared memory.
template <class Address>
constexpr auto swizzled_address(const Address& address, Swizzle swizzle) {
  return address ^ ((address >> 3U) & (swizzle_bytes(swizzle) - 16));
}

/// The size of a tensor map as a kernel's parameter, and its alignment.
inline constexpr u32 tensor_map_bytes = 128;
inline constexpr u32 tensor_map_alignment = 64;

template <class T, u32 Rank>
class TensorMap;

}  // namespace ptxx
