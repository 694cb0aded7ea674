#include <ptxx/emit/scalars.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace ptxx {
namespace {

template <int ExponentBits>
struct Float16Format {
  static constexpr int fraction_bits = 15 - ExponentBits;
  static constexpr int lowest_exponent = 2 - (1 << (ExponentBits - 1));
  static constexpr int infinity = ((1 << ExponentBits) - 1) << fraction_bits;
  static constexpr int nan = 0x7fff;
  static constexpr int sign = 0x8000;
};

}  // namespace

template <int ExponentBits>
Float16<ExponentBits>::Float16(double value) noexcept : bits(Float16Format<ExponentBits>::nan) {
  using Format = Float16Format<ExponentBits>;
  if (std::isnan(value)) { return; }
  const double magnitude = std::min(std::abs(value), std::numeric_limits<double>::max());
  const int exponent = std::max(std::ilogb(magnitude), Format::lowest_exponent);
  // The leading one, or a carry out of the fraction, adds itself to the exponent field.
  const int significand = static_cast<int>(std::nearbyint(std::ldexp(magnitude, Format::fraction_bits - exponent)));
  const int pattern = ((exponent - Format::lowest_exponent) << Format::fraction_bits) + significand;
  bits = static_cast<u16>(std::min(pattern, Format::infinity) | (std::signbit(value) ? Format::sign : 0));
}

template <int ExponentBits>
Float16<ExponentBits>::operator float() const noexcept {
  using Format = Float16Format<ExponentBits>;
  const int pattern = bits & ~Format::sign;
  const float sign = (bits & Format::sign) != 0 ? -1.0F : 1.0F;
  if (pattern > Format::infinity) { return std::copysign(std::numeric_limits<float>::quiet_NaN(), sign); }
  if (pattern == Format::infinity) { return sign * std::numeric_limits<float>::infinity(); }
  const int steps = std::max((pattern >> Format::fraction_bits) - 1, 0);
  const int significand = pattern - (steps << Format::fraction_bits);
  return sign * std::ldexp(static_cast<float>(significand), steps + Format::lowest_exponent - Format::fraction_bits);
}

template struct Float16<5>;
template struct Float16<8>;

}  // namespace ptxx
