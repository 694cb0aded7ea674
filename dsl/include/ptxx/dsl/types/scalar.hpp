// The scalar types as values, and their C++ spellings.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <concepts>
#include <string_view>
#include <type_traits>

namespace ptxx {

// GCC takes these scoped enumerators to shadow the types that they name.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
/// A scalar type, chosen at run time.
enum class Scalar : u8 { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64 };
#pragma GCC diagnostic pop

/// `f16`, `bf16`, `f32` or `f64`.
constexpr bool is_float(Scalar scalar) { return scalar >= Scalar::f16; }
/// False for `boolean`.
constexpr bool is_integer(Scalar scalar) { return scalar != Scalar::boolean && !is_float(scalar); }
/// True only for integers.
constexpr bool is_signed(Scalar scalar) { return is_integer(scalar) && static_cast<int>(scalar) % 2 == 1; }
/// `f16` or `bf16`.
constexpr bool is_half(Scalar scalar) { return scalar == Scalar::f16 || scalar == Scalar::bf16; }

/// Bytes in memory.
constexpr u32 size_of(Scalar scalar) {
  if (is_integer(scalar)) { return 1U << ((static_cast<u32>(scalar) - 1) / 2); }
  if (is_half(scalar)) { return 2; }
  if (scalar == Scalar::boolean) { return 1; }
  return scalar == Scalar::f32 ? 4 : 8;
}

/// The integer type of 1, 2, 4 or 8 bytes.
constexpr Scalar integer_of_size(std::size_t bytes, bool with_sign = false) {
  return static_cast<Scalar>(2 * __builtin_ctzll(bytes) + (with_sign ? 1 : 2));
}

/// "bool", "i8", "f32" and so on.
std::string_view name_of(Scalar scalar);

/// Any C++ spelling of a scalar type.
template <class T>
concept ScalarType = (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, f16> || std::same_as<T, bf16>) &&
                     sizeof(T) <= sizeof(u64);

/// The `Scalar` that `T` spells.
template <ScalarType T>
inline constexpr Scalar scalar_of = [] {
  if constexpr (std::is_enum_v<T>) {
    return scalar_of<std::underlying_type_t<T>>;
  } else if constexpr (std::same_as<T, bool>) {
    return Scalar::boolean;
  } else if constexpr (std::is_integral_v<T>) {
    return integer_of_size(sizeof(T), std::is_signed_v<T>);
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == sizeof(f32) ? Scalar::f32 : Scalar::f64;
  } else {
    return std::same_as<T, f16> ? Scalar::f16 : Scalar::bf16;
  }
}();

/// Two 16-bit floats, which the device keeps in one register and works on at once.
template <class Half>
struct alignas(4) HalfPair {
  Half low;
  Half high;
};

using f16x2 = HalfPair<f16>;
using bf16x2 = HalfPair<bf16>;

/// `f16x2` or `bf16x2`.
template <class T>
concept PairType = std::same_as<T, f16x2> || std::same_as<T, bf16x2>;

namespace detail {

template <int Index, class First, class... Rest>
struct TypeAt : TypeAt<Index - 1, Rest...> {};

template <class First, class... Rest>
struct TypeAt<0, First, Rest...> : std::type_identity<First> {};

}  // namespace detail

/// The usual C++ spelling of a `Scalar`.
template <Scalar S>
using TypeOf =
    typename detail::TypeAt<static_cast<int>(S), bool, i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64>::type;

}  // namespace ptxx
