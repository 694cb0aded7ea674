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

template <class A, class B>
auto multiplied_wide(A&& a, B&& b) {
  using Common = ResultOf<Operation::remainder, A, B>;
  static_assert(!std::same_as<Common, i64> && !std::same_as<Common, u64>,
                "ptxx: there is no 128-bit type; write a * b and mul_hi(a, b)");
  using Wide = std::conditional_t<std::same_as<Common, u32>, u64, i64>;
  return apply<std::conditional_t<std::same_as<Common, Dynamic>, Dynamic, Wide>>(wide_product, std::forward<A>(a),
                                                                                 std::forward<B>(b));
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

/// `rotl(x, count)` rotates to the left, or to the right by a negative count.
PTXX_DETAIL_FUNCTION_2(rotl, detail::on_integers<ValueType<A>>, detail::rotated_left)
/// `rotr(x, count)` rotates to the right, or to the left by a negative count.
PTXX_DETAIL_FUNCTION_2(rotr, detail::on_integers<ValueType<A>>, detail::rotated_right)
/// `funnel_shift_left(low, high, count)` is the upper 32 bits of `high:low << count % 32`.
PTXX_DETAIL_FUNCTION_3(funnel_shift_left, detail::on_integers<u32>, detail::funnelled_left)
/// `funnel_shift_right(low, high, count)` is the lower 32 bits of `high:low >> count % 32`.
PTXX_DETAIL_FUNCTION_3(funnel_shift_right, detail::on_integers<u32>, detail::funnelled_right)
/// `bit_field_extract(x, start, length)` is `length` bits of `x` from bit `start` up, sign-extended if `x` is signed.
/// Both counts are from 0 to 255.
PTXX_DETAIL_FUNCTION_3(bit_field_extract, detail::on_integers<ValueType<A>>, detail::extracted_field)

#define PTXX_INSERT(field_kind, field_ref, start_kind, start_ref, length_kind, length_ref, x_kind, x_ref)            \
  template <x_kind X, field_kind Field, start_kind Start, length_kind Length>                                        \
    requires DeviceOperands<X, Field, Start, Length>                                                                 \
  auto bit_field_insert(X x_ref x, Field field_ref field, Start start_ref start, Length length_ref length) {         \
    return detail::on_integers<ValueType<X>>(detail::inserted_field, std::forward<X>(x), std::forward<Field>(field), \
                                             std::forward<Start>(start), std::forward<Length>(length));              \
  }

/// `bit_field_insert(x, field, start, length)` is `x`, with `length` bits from bit `start` up replaced by the lowest
/// bits of `field`.
PTXX_DETAIL_KINDS_3(PTXX_INSERT, detail::ByReference, &&)
PTXX_DETAIL_KINDS_3(PTXX_INSERT, ScalarType, )

#undef PTXX_INSERT

/// The exact product of two integers of up to 32 bits, as `u64` if their common type is unsigned and else as `i64`.
PTXX_DETAIL_FUNCTION_2(mul_wide, detail::multiplied_wide)
/// `dot_bytes(a, b, sum)` is `sum` plus the four products of the bytes of two 32-bit integers. The bytes of an `i32`
/// are signed.
PTXX_DETAIL_FUNCTION_3(dot_bytes, detail::on_integers<ValueType<C>>, detail::dot_of_bytes)

}  // namespace ptxx
