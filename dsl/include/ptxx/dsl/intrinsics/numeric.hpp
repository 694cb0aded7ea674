// Small numeric functions that are one or two instructions.
#pragma once

#include <ptxx/dsl/values/operators.hpp>

namespace ptxx {
namespace detail {
namespace plain {

Handle absolute(Handle x);
Handle fused_multiply_add(Handle a, Handle b, Handle c);
Handle high_product(Handle a, Handle b);
Handle smaller_or_nan(Handle a, Handle b);
Handle larger_or_nan(Handle a, Handle b);
Handle count_ones(Handle x);
Handle leading_zeros(Handle x);
Handle trailing_zeros(Handle x);
Handle reversed_bits(Handle x);
Handle permuted_bytes(Handle low, Handle high, Handle selector);

}  // namespace plain

// The type of an operation's result, once the rules allow it.
template <Operation Which, class A, class B>
struct Checked {
  static constexpr Typing typing = operation_rule(Which, type_of<A>, type_of<B>);
  static_assert(Allowed<typing.refusal>::value);
  using type = ResultType<typing.result>;
};

template <Operation Which, class A, class B = A>
using ResultOf = typename Checked<Which, A, B>::type;

// `function(a, b)`, under the rules of an operation and with its type.
template <Operation Like, class A, class B>
auto apply_like(Handle (*function)(Handle, Handle), A&& a, B&& b) {
  return apply<ResultOf<Like, A, B>>(function, std::forward<A>(a), std::forward<B>(b));
}

template <class A, class B, class C>
using FusedResult = ResultOf<Operation::add, Value<ResultOf<Operation::multiply, A, B>>, C>;

}  // namespace detail

/// The magnitude. The most negative integer stays as it is.
template <DeviceOperand X>
auto abs(X&& x) {
  return detail::apply<detail::ResultOf<detail::Operation::negate, X>>(detail::absolute, std::forward<X>(x));
}

/// `fma(a, b, c)` is `a * b + c`, rounded once.
PTXX_DETAIL_FUNCTION_3(fma, (detail::apply<detail::FusedResult<A, B, C>>), detail::fused_multiply_add)
/// The upper half of the double-width product of two integers.
PTXX_DETAIL_FUNCTION_2(mul_hi, detail::apply_like<detail::Operation::remainder>, detail::high_product)
/// The smaller of two numbers, or NaN if either is NaN. `-0.0` is smaller than `+0.0`.
PTXX_DETAIL_FUNCTION_2(fminimum, detail::apply_like<detail::Operation::min>, detail::smaller_or_nan)
/// The larger, or NaN if either is NaN.
PTXX_DETAIL_FUNCTION_2(fmaximum, detail::apply_like<detail::Operation::max>, detail::larger_or_nan)

namespace detail {

// A count of bits is an `int`, as in <bit>, but one that is known not to be negative.
template <DeviceOperand X>
auto bit_count(Handle (*function)(Handle), X&& x) {
  static_assert(Allowed<operation_rule(Operation::complement, type_of<X>, type_of<X>).refusal>::value);
  constexpr OperandType type{.scalar = Scalar::i32, .origin = Scalar::u8, .non_negative = true};
  return apply<i32, type>(function, std::forward<X>(x));
}

}  // namespace detail

/// The number of one bits.
template <DeviceOperand X>
auto popcount(X&& x) {
  return detail::bit_count(detail::count_ones, std::forward<X>(x));
}

/// The number of zero bits above the highest one.
template <DeviceOperand X>
auto countl_zero(X&& x) {
  return detail::bit_count(detail::leading_zeros, std::forward<X>(x));
}

/// The number of zero bits below the lowest one.
template <DeviceOperand X>
auto countr_zero(X&& x) {
  return detail::bit_count(detail::trailing_zeros, std::forward<X>(x));
}

/// An integer's bits in the opposite order.
template <DeviceOperand X>
auto bit_reverse(X&& x) {
  return detail::apply<ValueType<X>>(detail::reversed_bits, std::forward<X>(x));
}

/// `byte_permute(low, high, selector)` gives four of the eight bytes of `high:low`. Each of the selector's four lowest
/// hexadecimal digits numbers one; adding 8 to a digit gives that byte's sign bit, repeated.
PTXX_DETAIL_FUNCTION_3(byte_permute, detail::apply<u32>, detail::permuted_bytes)

}  // namespace ptxx
