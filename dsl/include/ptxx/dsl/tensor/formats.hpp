// The types of number that tensor cores multiply and add.
#pragma once

#include <ptxx/dsl/values/value.hpp>

namespace ptxx {

/// An `f32` of which tensor cores ignore the last 13 bits.
struct TensorFloat {
  f32 value;
};

/// An 8-bit float with `ExponentBits` of exponent.
template <int ExponentBits>
struct Float8 {
  u8 bits;
};

/// What tensor cores multiply in place of an `f32`.
using tf32 = TensorFloat;
/// It reaches 448, and has no infinity.
using e4m3 = Float8<4>;
/// The upper half of an `f16`.
using e5m2 = Float8<5>;

/// A type that has no arithmetic but that of tensor cores.
template <class T>
concept TensorOnlyFloat = std::same_as<T, tf32> || std::same_as<T, e4m3> || std::same_as<T, e5m2>;

namespace detail {

// The operands' formats come first.
enum class Format : u8 { e4m3_, e5m2_, i8_, u8_, tf32_, bf16_, f16_, f32_, i32_, none };

template <class T>
inline constexpr Format format_of = std::same_as<T, e4m3>   ? Format::e4m3_
                                    : std::same_as<T, e5m2> ? Format::e5m2_
                                    : std::same_as<T, i8>   ? Format::i8_
                                    : std::same_as<T, u8>   ? Format::u8_
                                    : std::same_as<T, tf32> ? Format::tf32_
                                    : std::same_as<T, bf16> ? Format::bf16_
                                    : std::same_as<T, f16>  ? Format::f16_
                                    : std::same_as<T, f32>  ? Format::f32_
                                    : std::same_as<T, i32>  ? Format::i32_
                                                            : Format::none;

constexpr bool is_operand_format(Format format) { return format <= Format::f16_; }
constexpr bool is_sum_format(Format format) { return format >= Format::bf16_ && format != Format::none; }
constexpr bool is_byte_float(Format format) { return format <= Format::e5m2_; }
constexpr bool is_byte_integer(Format format) { return format == Format::i8_ || format == Format::u8_; }

template <Format Sum, Format A, Format B>
constexpr bool check_product() {
  static_assert(is_operand_format(A) && is_operand_format(B),
                "ptxx: tensor cores multiply f16, bf16, tf32, i8, u8, e4m3 or e5m2; keep f32 as tf32");
  static_assert(A == B || (is_byte_float(A) && is_byte_float(B)) || (is_byte_integer(A) && is_byte_integer(B)),
                "ptxx: both matrices need one type, though i8 goes with u8, and e4m3 with e5m2");
  static_assert(Sum == (is_byte_integer(A) ? Format::i32_ : Format::f32_) ||
                    (Sum == Format::f16_ && (A == Format::f16_ || is_byte_float(A))),
                "ptxx: integers add up in i32, and floats in f32; f16 and 8-bit floats may also add up in f16");
  return true;
}

namespace plain {

Handle rounded_to_format(Handle value, Format format, Location where);
Handle widened_from_format(Handle value, Format format, Location where);

}  // namespace plain
}  // namespace detail

/// The nearest `tf32`, from sm_80, with ties away from zero; or the nearest finite `e4m3` or `e5m2`, from sm_89, with
/// ties to even.
template <TensorOnlyFloat T>
Value<T> round_to(const Value<f32>& x, Location where = Location::current()) {
  return {detail::Adopt{}, detail::rounded_to_format(x, detail::format_of<T>, where)};
}

/// The number that tensor cores take it for. 8-bit floats need sm_89.
template <TensorOnlyFloat T>
Value<f32> to_f32(const Value<T>& x, Location where = Location::current()) {
  return {detail::Adopt{}, detail::widened_from_format(x, detail::format_of<T>, where)};
}

}  // namespace ptxx
