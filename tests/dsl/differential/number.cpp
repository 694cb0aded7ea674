#include "dsl/differential/number.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace ptxx::differential {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

template <class Visit>
auto with_type(Scalar type, const Visit& visit) {
  switch (type) {
    case Scalar::boolean: return visit(bool{});
    case Scalar::i8: return visit(i8{});
    case Scalar::u8: return visit(u8{});
    case Scalar::i16: return visit(i16{});
    case Scalar::u16: return visit(u16{});
    case Scalar::i32: return visit(i32{});
    case Scalar::u32: return visit(u32{});
    case Scalar::i64: return visit(i64{});
    case Scalar::u64: return visit(u64{});
    case Scalar::f16: return visit(f16{});
    case Scalar::bf16: return visit(bf16{});
    case Scalar::f32: return visit(f32{});
    default: return visit(f64{});
  }
}

template <class T>
Number number_from(T value) {
  Number number{scalar_of<T>};
  std::memcpy(&number.bits, &value, sizeof value);
  return number;
}

template <class T>
T as(Number number) {
  T value;
  std::memcpy(&value, &number.bits, sizeof value);
  return value;
}

Wide integer_of(Number number) { return static_cast<Wide>(value_of(number)); }

// The odd one of the two doubles around `nearest + error`, which rounds to fewer bits as that sum would.
f64 rounded_to_odd(f64 nearest, long double error) {
  const bool stays = error == 0 || !std::isfinite(nearest) || std::bit_cast<u64>(nearest) % 2 == 1;
  return stays ? nearest : std::nextafter(nearest, error > 0 ? HUGE_VAL : -HUGE_VAL);
}

template <class T>
T on_floats(Op op, T a, T b) {
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::negate: return -a;
    case Op::abs: return std::fabs(a);
    default: break;
  }
  if (std::isnan(a) || std::isnan(b)) { return std::numeric_limits<T>::quiet_NaN(); }
  const bool a_is_smaller = a < b || (a == b && std::signbit(a));
  return a_is_smaller == (op == Op::fminimum) ? a : b;
}

// Exact, or right in the low bits.
Wide on_integers(Op op, Wide a, Wide b, u32 width) {
  const auto product = static_cast<Wide>(static_cast<UnsignedWide>(a) * static_cast<UnsignedWide>(b));
  const bool over_wide = b < 0 || b >= width;
  switch (op) {
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return product;
    case Op::mul_hi: return product >> width;
    case Op::divide: return b == 0 ? -1 : a / b;
    case Op::remainder: return b == 0 ? -1 : a % b;
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shift_left: return over_wide ? 0 : a << b;
    case Op::shift_right: return a >> (over_wide ? width : b);
    case Op::negate: return -a;
    case Op::abs: return a < 0 ? -a : a;
    default: return ~a;
  }
}

template <class T>
Number on_bits(Op op, Number x, int count) {
  const T bits = as<T>(x);
  const auto reversed = [&](u32 step) {
    u64 result = 0;
    for (u32 at = 0; at < 8 * sizeof(T); at += step) { result = result << step | (x.bits >> at & ((1U << step) - 1)); }
    return from_bits(x.type, result);
  };
  const bool has_ceiling = bits <= T{1} << (8 * sizeof(T) - 1);
  switch (op) {
    case Op::rotl: return from_bits(x.type, std::rotl(bits, count));
    case Op::rotr: return from_bits(x.type, std::rotr(bits, count));
    case Op::popcount: return number_from(std::popcount(bits));
    case Op::countl_zero: return number_from(std::countl_zero(bits));
    case Op::countr_zero: return number_from(std::countr_zero(bits));
    case Op::countl_one: return number_from(std::countl_one(bits));
    case Op::countr_one: return number_from(std::countr_one(bits));
    case Op::bit_width: return from_bits(Scalar::i32, static_cast<u64>(std::bit_width(bits)));
    case Op::has_single_bit: return number_from(std::has_single_bit(bits));
    case Op::bit_floor: return from_bits(x.type, std::bit_floor(bits));
    case Op::bit_ceil: return from_bits(x.type, has_ceiling ? std::bit_ceil(bits) : 0);
    case Op::bit_reverse: return reversed(1);
    default: return reversed(8);
  }
}

Number bit_function(Op op, Number x, Number count) {
  const auto places = static_cast<int>(count.bits % 64);
  switch (size_of(x.type)) {
    case 1: return on_bits<u8>(op, x, places);
    case 2: return on_bits<u16>(op, x, places);
    case 4: return on_bits<u32>(op, x, places);
    default: return on_bits<u64>(op, x, places);
  }
}

bool compared(Op op, long double a, long double b) {
  switch (op) {
    case Op::equal: return a == b;
    case Op::not_equal: return a != b;
    case Op::less: return a < b;
    case Op::less_equal: return a <= b;
    case Op::greater: return a > b;
    default: return a >= b;
  }
}

Number fused(Number a, Number b, Number c) {
  if (a.type == Scalar::f32) { return number_from(std::fma(as<f32>(a), as<f32>(b), as<f32>(c))); }
  if (a.type == Scalar::f64) { return number_from(std::fma(as<f64>(a), as<f64>(b), as<f64>(c))); }
  if (!is_half(a.type)) {
    const u64 product = static_cast<u64>(integer_of(a)) * static_cast<u64>(integer_of(b));
    return from_bits(arithmetic_type(a.type, a.type), product + static_cast<u64>(integer_of(c)));
  }
  // The product of halves is exact, and so is the error of the sum.
  const auto product = static_cast<f64>(value_of(a) * value_of(b));
  const auto addend = static_cast<f64>(value_of(c));
  const f64 sum = product + addend;
  const f64 part = sum - product;
  return from_double(a.type, rounded_to_odd(sum, (product - (sum - part)) + (addend - part)));
}

}  // namespace

Number from_bits(Scalar type, u64 bits) {
  return {type, type == Scalar::boolean ? bits & 1 : bits & ~u64{0} >> (64 - 8 * size_of(type))};
}

Number from_double(Scalar type, f64 value) { return converted(number_from(value), type); }

long double value_of(Number number) {
  return with_type(number.type, [&]<class T>(T) { return static_cast<long double>(as<T>(number)); });
}

Scalar arithmetic_type(Scalar a, Scalar b) {
  // As C++23's 16-bit floats.
  if (is_half(a) && (!is_float(b) || a == b)) { return a; }
  if (is_half(b) && !is_float(a)) { return b; }
  return with_type(a, [&](auto x) { return with_type(b, [&](auto y) { return scalar_of<decltype(x + y)>; }); });
}

Scalar choice_type(Scalar a, Scalar b) { return a == b ? a : arithmetic_type(a, b); }

Number converted(Number number, Scalar to) {
  const long double value = value_of(number);
  return with_type(to, [&]<class T>(T) {
    if constexpr (std::same_as<T, bool> || std::floating_point<T>) {
      return number_from(static_cast<T>(value));
    } else if constexpr (std::integral<T>) {
      using Limits = std::numeric_limits<T>;
      if (!is_float(number.type)) { return number_from(static_cast<T>(integer_of(number))); }
      if (std::isnan(value)) { return number_from(T{0}); }
      return number_from(static_cast<T>(std::fmin(std::fmax(value, Limits::min()), Limits::max())));
    } else {
      return number_from(T{rounded_to_odd(static_cast<f64>(value), value - static_cast<f64>(value))});
    }
  });
}

Number applied(Op op, std::span<const Number> operands) {
  const Number first = operands.front();
  const Number last = operands.back();
  if (op == Op::fma) { return fused(first, operands[1], last); }
  if (op == Op::logical_not) { return number_from(value_of(first) == 0); }
  if (op == Op::rotl || op == Op::rotr || op > Op::complement) { return bit_function(op, first, last); }

  const bool shifts = op == Op::shift_left || op == Op::shift_right;
  const bool picks = is_between(op, Op::min, Op::fmaximum);
  const Scalar type =
      picks ? choice_type(first.type, last.type) : arithmetic_type(first.type, (shifts ? first : last).type);
  const Number a = converted(first, type);
  const Number b = shifts ? last : converted(last, type);
  if (is_between(op, Op::equal, Op::greater_equal)) { return number_from(compared(op, value_of(a), value_of(b))); }
  if (picks && (op <= Op::max || !is_float(type))) {
    const bool smaller = op == Op::min || op == Op::fminimum;
    return (smaller ? value_of(b) < value_of(a) : value_of(a) < value_of(b)) ? b : a;
  }
  if (type == Scalar::f32) { return number_from(on_floats(op, as<f32>(a), as<f32>(b))); }
  // A double has more than twice a half's digits, so rounding twice gives what rounding once would.
  if (is_float(type)) {
    return from_double(type, on_floats(op, static_cast<f64>(value_of(a)), static_cast<f64>(value_of(b))));
  }
  return from_bits(type, static_cast<u64>(on_integers(op, integer_of(a), integer_of(b), 8 * size_of(type))));
}

}  // namespace ptxx::differential
