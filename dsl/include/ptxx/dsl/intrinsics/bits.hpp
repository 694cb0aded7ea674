// The rest of <bit>, bit fields, and integer products. A signed operand counts as its bits.
#pragma once

#include <ptxx/dsl/intrinsics/numeric.hpp>

namespace ptxx {
namespace detail {
namespace plain {

Handle leading_ones(Handle x);
Handle trailing_ones(Handle x);
Handle significant_bits(Handle x);
Handle is_power_of_two(Handle x);
Handle power_of_two_below(Handle x);
Handle power_of_two_above(Handle x);
Handle reversed_bytes(Handle x);
Handle rotated_left(Handle x, Handle count);
Handle rotated_right(Handle x, Handle count);
Handle funnelled_left(Handle low, Handle high, Handle count);
Handle funnelled_right(Handle low, Handle high, Handle count);
Handle extracted_field(Handle x, Handle start, Handle length);
Handle inserted_field(Handle x, Handle field, Handle start, Handle length);
Handle wide_product(Handle a, Handle b);
Handle dot_of_bytes(Handle a, Handle b, Handle sum);

}  // namespace plain

// `function(operands...)`, of type `T`, where all the operands are integers.
template <class T, class Function, class... Xs>
auto on_integers(Function function, Xs&&... operands) {
  static_assert((Allowed<operation_rule(Operation::complement, type_of<Xs>, type_of<Xs>).refusal>::value && ...));
  return apply<T>(function, std::forward<Xs>(operands)...);
}

}  // namespace detail

/// The number of one bits above the highest zero.
template <DeviceOperand X>
auto countl_one(X&& x) {
  return detail::bit_count(detail::leading_ones, std::forward<X>(x));
}

/// The number of one bits below the lowest zero.
template <DeviceOperand X>
auto countr_one(X&& x) {
  return detail::bit_count(detail::trailing_ones, std::forward<X>(x));
}

/// The number of bits up to the highest one.
template <DeviceOperand X>
auto bit_width(X&& x) {
  return detail::bit_count(detail::significant_bits, std::forward<X>(x));
}

/// Whether exactly one bit is set.
template <DeviceOperand X>
auto has_single_bit(X&& x) {
  return detail::on_integers<bool>(detail::is_power_of_two, std::forward<X>(x));
}

/// The highest one bit alone, or zero.
template <DeviceOperand X>
auto bit_floor(X&& x) {
  return detail::on_integers<ValueType<X>>(detail::power_of_two_below, std::forward<X>(x));
}

/// The least power of two that is not smaller, or zero if the type cannot hold it.
template <DeviceOperand X>
auto bit_ceil(X&& x) {
  return detail::on_integers<ValueType<X>>(detail::power_of_two_above, std::forward<X>(x));
}

/// The bytes in the opposite order.
template <DeviceOperand X>
auto byteswap(X&& x) {
  return detail::on_integers<ValueType<X>>(detail::reversed_bytes, std::forward<X>(x));
}

/// Rotates to the left, or to the right by a negative count.
template <class X, class Count>
  requires DeviceOperands<X, Count>
auto rotl(X&& x, Count&& count) {
  return detail::on_integers<ValueType<X>>(detail::rotated_left, std::forward<X>(x), std::forward<Count>(count));
}

/// Rotates to the right, or to the left by a negative count.
template <class X, class Count>
  requires DeviceOperands<X, Count>
auto rotr(X&& x, Count&& count) {
  return detail::on_integers<ValueType<X>>(detail::rotated_right, std::forward<X>(x), std::forward<Count>(count));
}

/// The upper 32 bits of `high:low << count % 32`.
template <class Low, class High, class Count>
  requires DeviceOperands<Low, High, Count>
auto funnel_shift_left(Low&& low, High&& high, Count&& count) {
  return detail::on_integers<u32>(detail::funnelled_left, std::forward<Low>(low), std::forward<High>(high),
                                  std::forward<Count>(count));
}

/// The lower 32 bits of `high:low >> count % 32`.
template <class Low, class High, class Count>
  requires DeviceOperands<Low, High, Count>
auto funnel_shift_right(Low&& low, High&& high, Count&& count) {
  return detail::on_integers<u32>(detail::funnelled_right, std::forward<Low>(low), std::forward<High>(high),
                                  std::forward<Count>(count));
}

/// `length` bits of `x` from bit `start` up, sign-extended if `x` is signed. Both counts are from 0 to 255.
template <class X, class Start, class Length>
  requires DeviceOperands<X, Start, Length>
auto bit_field_extract(X&& x, Start&& start, Length&& length) {
  return detail::on_integers<ValueType<X>>(detail::extracted_field, std::forward<X>(x), std::forward<Start>(start),
                                           std::forward<Length>(length));
}

/// `x`, with `length` bits from bit `start` up replaced by the lowest bits of `field`.
template <class X, class Field, class Start, class Length>
  requires DeviceOperands<X, Field, Start, Length>
auto bit_field_insert(X&& x, Field&& field, Start&& start, Length&& length) {
  return detail::on_integers<ValueType<X>>(detail::inserted_field, std::forward<X>(x), std::forward<Field>(field),
                                           std::forward<Start>(start), std::forward<Length>(length));
}

/// The exact product of two integers of up to 32 bits, as `u64` if their common type is unsigned and else as `i64`.
template <class A, class B>
  requires DeviceOperands<A, B>
auto mul_wide(A&& a, B&& b) {
  using Common = detail::ResultOf<detail::Operation::remainder, A, B>;
  static_assert(!std::same_as<Common, i64> && !std::same_as<Common, u64>,
                "ptxx: there is no 128-bit type; write a * b and mul_hi(a, b)");
  using Wide = std::conditional_t<std::same_as<Common, u32>, u64, i64>;
  return detail::apply<std::conditional_t<std::same_as<Common, Dynamic>, Dynamic, Wide>>(
      detail::wide_product, std::forward<A>(a), std::forward<B>(b));
}

/// `sum` plus the four products of the bytes of two 32-bit integers. The bytes of an `i32` are signed.
template <class A, class B, class Sum>
  requires DeviceOperands<A, B, Sum>
auto dot_bytes(A&& a, B&& b, Sum&& sum) {
  return detail::on_integers<ValueType<Sum>>(detail::dot_of_bytes, std::forward<A>(a), std::forward<B>(b),
                                             std::forward<Sum>(sum));
}

}  // namespace ptxx
