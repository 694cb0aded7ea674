// The PTX types and the ranges of the scalar types.
#pragma once

#include <ptxx/dsl/types/scalar.hpp>

#include "builder/code.hpp"

namespace ptxx::detail {

struct ScalarFacts {
  emit::Type arithmetic;
  emit::Type in_register;
  emit::Type in_memory;
  emit::Type bits;
  Family family;
  // For an integer, its largest value.
  u64 most;
};

inline constexpr auto scalar_facts = [] {
  using emit::Type;
  constexpr u64 ones = ~u64{0};
  return std::to_array<ScalarFacts>({
      {Type::pred, Type::pred, Type::u8, Type::pred, Family::predicate, 1},
      {Type::s32, Type::s32, Type::s8, Type::b32, Family::word, ones >> 57},
      {Type::u32, Type::u32, Type::u8, Type::b32, Family::word, ones >> 56},
      {Type::s32, Type::s32, Type::s16, Type::b32, Family::word, ones >> 49},
      {Type::u32, Type::u32, Type::u16, Type::b32, Family::word, ones >> 48},
      {Type::s32, Type::s32, Type::s32, Type::b32, Family::word, ones >> 33},
      {Type::u32, Type::u32, Type::u32, Type::b32, Family::word, ones >> 32},
      {Type::s64, Type::s64, Type::s64, Type::b64, Family::double_word, ones >> 1},
      {Type::u64, Type::u64, Type::u64, Type::b64, Family::double_word, ones},
      {Type::f16, Type::b16, Type::b16, Type::b16, Family::half, ones >> 48},
      {Type::bf16, Type::b16, Type::b16, Type::b16, Family::half, ones >> 48},
      {Type::f32, Type::f32, Type::f32, Type::b32, Family::single, ones >> 32},
      {Type::f64, Type::f64, Type::f64, Type::b64, Family::double_precision, ones},
  });
}();

// NOLINTNEXTLINE(cppcoreguidelines-pro-bounds-constant-array-index): there is a row for each enumerator
constexpr const ScalarFacts& facts_of(Scalar scalar) { return scalar_facts[static_cast<u8>(scalar)]; }

// The type of arithmetic on a scalar, that of moving it between registers, and that of it in memory.
constexpr emit::Type arithmetic_type(Scalar scalar) { return facts_of(scalar).arithmetic; }
constexpr emit::Type register_type(Scalar scalar) { return facts_of(scalar).in_register; }
constexpr emit::Type memory_type(Scalar scalar) { return facts_of(scalar).in_memory; }
// `.b32` or `.b64` for an integer, `.b16` for a half and `.pred` for a `bool`.
constexpr emit::Type bits_type(Scalar scalar) { return facts_of(scalar).bits; }
constexpr Family family_of(Scalar scalar) { return facts_of(scalar).family; }

// The largest value of an integer type.
constexpr u64 max_of(Scalar scalar) { return facts_of(scalar).most; }

template <std::unsigned_integral Offset>
constexpr Offset aligned_up(Offset offset, u32 alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

// The low bytes of `bits` that the type holds, extended according to its sign.
constexpr u64 wrapped(u64 bits, Scalar scalar) {
  const u32 spare = 64 - 8 * size_of(scalar);
  return is_signed(scalar) ? static_cast<u64>(static_cast<i64>(bits << spare) >> spare) : bits << spare >> spare;
}

}  // namespace ptxx::detail
