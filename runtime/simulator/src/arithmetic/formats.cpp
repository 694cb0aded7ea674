#include "arithmetic/formats.hpp"

#include "arithmetic/lanewise.hpp"

#include <algorithm>

namespace ptxx::simulator {
namespace {

constexpr u32 half_sign = 0x8000;
constexpr u32 half_nan = 0x7fff;

struct HalfFormat {
  u32 exponent_bits;
  u32 fraction_bits = 15 - exponent_bits;
  i32 lowest_exponent = 2 - (1 << (exponent_bits - 1));
  u32 infinity = half_nan >> fraction_bits << fraction_bits;
};

Slot flush(Builder& builder, Slot value, Type type) {
  if (!is_half(type)) {
    return builder.apply(by_precision(type, []<class T>(T) { return lanewise([](T a) { return flushed(a); }); }),
                         {value});
  }
  return builder.apply(
      lanewise([](u32 bits, u32 infinity) { return (bits & infinity) == 0 ? bits & half_sign : bits; }),
      {value, builder.constant(HalfFormat{half_exponent_bits(type)}.infinity)});
}

/// Zero, if the value is below the normal range when it is rounded with no limit on the exponent.
f64 vanished_if_tiny(f64 value, u32 exponent_bits) {
  constexpr i32 lift = 12;
  const f64 lifted =
      widen_half(round_to_half(std::scalbn(value, lift), exponent_bits, Rounding::nearest), exponent_bits);
  return std::abs(lifted) < std::scalbn(1.0, HalfFormat{exponent_bits}.lowest_exponent + lift)
             ? std::copysign(0.0, value)
             : value;
}

}  // namespace

f64 widen_half(u32 bits, u32 exponent_bits) {
  const auto pattern = static_cast<u16>(bits);
  return exponent_bits == 5 ? f32{f16::from_bits(pattern)} : f32{bf16::from_bits(pattern)};
}

u16 round_to_half(f64 value, u32 exponent_bits, Rounding rounding) {
  const HalfFormat format{exponent_bits};
  const u32 sign = std::signbit(value) ? half_sign : 0;
  if (std::isnan(value)) { return half_nan; }
  if (std::isinf(value) || value == 0) { return static_cast<u16>(sign | (value == 0 ? 0 : format.infinity)); }

  // Count in units of the last place. A carry out of the fraction then raises the exponent by itself.
  const i32 exponent = std::max(std::ilogb(value), format.lowest_exponent);
  const f64 units = std::scalbn(std::abs(value), static_cast<i32>(format.fraction_bits) - exponent);
  const bool goes_outward = rounding == (sign != 0 ? Rounding::down : Rounding::up);
  f64 whole = goes_outward ? std::ceil(units) : std::floor(units);
  if (rounding == Rounding::nearest) { whole = std::nearbyint(units); }
  const u32 magnitude =
      (static_cast<u32>(exponent - format.lowest_exponent) << format.fraction_bits) + static_cast<u32>(whole);
  const u32 limit = goes_outward || rounding == Rounding::nearest ? format.infinity : format.infinity - 1;
  return static_cast<u16>(sign | std::min(magnitude, limit));
}

FloatOptions take_float_options(Builder& builder) {
  return {.rounding = static_cast<Rounding>(
              builder.take_one_of({Modifier::rn, Modifier::rz, Modifier::rm, Modifier::rp}).value_or(0)),
          .flushes = builder.take(Modifier::ftz),
          .saturates = builder.take(Modifier::sat),
          .rectifies = builder.take(Modifier::relu),
          .stays_finite = builder.take(Modifier::satfinite)};
}

Slot open_float(Builder& builder, Slot value, Type type, u32 element, bool flushes) {
  if (element == 1) {
    value = builder.apply(lanewise([](u32 pair) { return pair >> 16; }).moving(1), {value});
  }
  if (flushes) { value = flush(builder, value, type); }
  if (!is_half(type)) { return value; }
  return builder.apply(lanewise([](u32 bits, u32 exponent_bits) { return widen_half(bits, exponent_bits); }),
                       {value, builder.constant(half_exponent_bits(type))});
}

Slot close_float(Builder& builder, Slot value, Type type, const FloatOptions& options) {
  if (options.saturates) {
    value = builder.apply(
        by_precision(working_type(type),
                     []<class T>(T) { return lanewise([](T a) { return a > 0 ? std::min(a, T{1}) : T{0}; }); }),
        {value});
  }
  builder.require(is_half(type) || !(options.rectifies || options.stays_finite));
  if (options.rectifies) {
    value = builder.apply(lanewise([](f64 a) { return a <= 0 ? 0.0 : a; }), {value});
  }
  if (!is_half(type)) { return options.flushes ? flush(builder, value, type) : value; }
  const Slot exponent_width = builder.constant(half_exponent_bits(type));
  if (options.flushes) {
    value = builder.apply(lanewise([](f64 a, u32 exponent_bits) { return vanished_if_tiny(a, exponent_bits); }),
                          {value, exponent_width});
  }
  constexpr Operation narrow = lanewise([](f64 a, u32 exponent_bits, u32 rounding, bool stays_finite) {
    const u16 bits = round_to_half(a, exponent_bits, static_cast<Rounding>(rounding));
    return static_cast<u16>(stays_finite && (bits & half_nan) == HalfFormat{exponent_bits}.infinity ? bits - 1 : bits);
  });
  return builder.apply(narrow, {value, exponent_width, builder.constant(static_cast<u8>(options.rounding)),
                                builder.constant(u64{options.stays_finite})});
}

Slot pack_halves(Builder& builder, Slot low, Slot high) {
  return builder.apply(lanewise([](u16 a, u16 b) { return u32{b} << 16 | a; }).moving(3), {low, high});
}

}  // namespace ptxx::simulator
