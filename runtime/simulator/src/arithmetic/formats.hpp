// The floating-point formats, and the steps that instructions on them share.
//
// Arithmetic on a 16-bit format widens to `f64`, computes there, and rounds once at the end.
#pragma once

#include "decode/builder.hpp"

#include <cmath>

namespace ptxx::simulator {

/// The NaN that a GPU computes.
inline f32 canonical(f32 value) { return std::isnan(value) ? std::bit_cast<f32>(0x7fffffffU) : value; }
inline f64 canonical(f64 value) { return value; }

template <class T>
T flushed(T value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(T{0}, value) : value;
}

/// PTX's minimum or maximum, which drops a NaN and puts -0 below +0.
template <class T>
T extreme(T a, T b, bool is_maximum) {
  if (std::isnan(a) || std::isnan(b)) { return canonical(std::isnan(a) ? b : a); }
  const bool a_is_less = a < b || (a == b && std::signbit(a));
  return a_is_less == is_maximum ? b : a;
}

/// A 16-bit format, by its number of exponent bits.
[[nodiscard]] f64 widen_half(u32 bits, u32 exponent_bits);
[[nodiscard]] u16 round_to_half(f64 value, u32 exponent_bits, Rounding rounding);

inline bool is_packed(Type type) { return type == Type::f16x2 || type == Type::bf16x2; }
inline bool is_half(Type type) { return type == Type::f16 || type == Type::bf16 || is_packed(type); }
inline u32 half_exponent_bits(Type type) { return type == Type::f16 || type == Type::f16x2 ? 5 : 8; }
/// The type that arithmetic on `type` is done in.
inline Type working_type(Type type) { return is_half(type) ? Type::f64 : type; }

/// What an instruction does to floating-point values on their way in and out.
struct FloatOptions {
  Rounding rounding = Rounding::nearest;
  bool flushes = false;
  bool saturates = false;
  bool rectifies = false;
  bool stays_finite = false;
};

FloatOptions take_float_options(Builder& builder);
/// One element of a value, in its working type.
Slot open_float(Builder& builder, Slot value, Type type, u32 element, bool flushes);
/// From the working type back to one element of `type`.
Slot close_float(Builder& builder, Slot value, Type type, const FloatOptions& options);
/// Two 16-bit values in one word.
Slot pack_halves(Builder& builder, Slot low, Slot high);

}  // namespace ptxx::simulator
