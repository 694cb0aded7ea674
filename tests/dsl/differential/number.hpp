// The reference for the language's arithmetic: C++'s own, with the results that ptxx defines where C++ does not.
#pragma once

#include <ptxx/dsl/types/scalar.hpp>

#include <span>

namespace ptxx::differential {

/// A scalar of any type. `bits` has its bytes, and zeros above them.
struct Number {
  Scalar type = Scalar::i32;
  u64 bits = 0;
};

enum class Op : u8 {
  // Two numbers.
  add,
  subtract,
  multiply,
  divide,
  min,
  max,
  fminimum,
  fmaximum,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  // Two integers.
  remainder,
  bit_and,
  bit_or,
  bit_xor,
  mul_hi,
  shift_left,
  shift_right,
  rotl,
  rotr,
  // One number.
  negate,
  abs,
  logical_not,
  // One integer.
  complement,
  popcount,
  countl_zero,
  countr_zero,
  countl_one,
  countr_one,
  bit_width,
  has_single_bit,
  bit_floor,
  bit_ceil,
  bit_reverse,
  byteswap,
  // Three numbers of one type.
  fma,
};

constexpr bool is_between(Op op, Op first, Op last) { return op >= first && op <= last; }

/// The low bytes of `bits`, as a number of this type.
Number from_bits(Scalar type, u64 bits);
Number from_double(Scalar type, f64 value);
/// Exact for every type.
long double value_of(Number number);

/// The type of `a + b`.
Scalar arithmetic_type(Scalar a, Scalar b);
/// The type of `c ? a : b`.
Scalar choice_type(Scalar a, Scalar b);

Number converted(Number number, Scalar to);
Number applied(Op op, std::span<const Number> operands);

}  // namespace ptxx::differential
