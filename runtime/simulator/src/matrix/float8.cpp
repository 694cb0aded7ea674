// The two 8-bit floats.
#include "arithmetic/formats.hpp"
#include "matrix/handlers.hpp"

#include <algorithm>
#include <limits>

namespace ptxx::simulator {
namespace {

constexpr u32 float8_sign = 0x80;
constexpr u32 float8_nan = 0x7f;

}  // namespace

f64 widen_float8(u32 bits, Type type) {
  if (type == Type::e5m2) { return widen_half(bits << 8, 5); }
  if ((bits & float8_nan) == float8_nan) { return std::numeric_limits<f64>::quiet_NaN(); }
  // In the places of an `f16`, its bits mean a number that is smaller by the difference of the biases.
  return widen_half((bits & float8_sign) << 8 | (bits & float8_nan) << 7, 5) * 0x1p8;
}

u32 round_to_float8(f32 value, Type type) {
  if (std::isnan(value)) { return float8_nan; }
  const i32 fraction_bits = type == Type::e4m3 ? 3 : 2;
  const i32 lowest_exponent = type == Type::e4m3 ? -6 : -14;
  const f32 magnitude = std::min(std::abs(value), type == Type::e4m3 ? 448.0F : 57344.0F);
  const i32 exponent = std::max(std::ilogb(magnitude), lowest_exponent);
  const auto units = static_cast<u32>(std::nearbyint(std::scalbn(magnitude, fraction_bits - exponent)));
  return (std::signbit(value) ? float8_sign : 0) |
         ((static_cast<u32>(exponent - lowest_exponent) << fraction_bits) + units);
}

}  // namespace ptxx::simulator
