// The scalar types that host and device code share.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ptxx {

using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;

/// A 16-bit float with `ExponentBits` of exponent, as the host stores it.
template <int ExponentBits>
struct Float16 {
  u16 bits;

  Float16() = default;
  /// Rounds to nearest, ties to even.
  explicit Float16(double value) noexcept;
  /// Exact.
  operator float() const noexcept;  // NOLINT(google-explicit-constructor): widening loses nothing

  /// The number with this bit pattern.
  static constexpr Float16 from_bits(u16 pattern) noexcept { return __builtin_bit_cast(Float16, pattern); }
};

/// IEEE 754 binary16.
using f16 = Float16<5>;
/// The upper half of an `f32`.
using bf16 = Float16<8>;

extern template struct Float16<5>;
extern template struct Float16<8>;

}  // namespace ptxx
