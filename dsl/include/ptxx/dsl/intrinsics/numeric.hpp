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

}  // namespace detail

/// The magnitude. The most negative integer stays as it is.
template <DeviceOperand X>
auto abs(X&& x) {
  return detail::apply<detail::ResultOf<detail::Operation::negate, X>>(detail::absolute, std::forward<X>(x));
}

/// `a * b + c`, rounded once.
template <class A, class B, class C>
  requires DeviceOperands<A, B, C>
auto fma(A&& a, B&& b, C&& c) {
  using Product = Value<detail::ResultOf<detail::Operation::multiply, A, B>>;
  return detail::apply<detail::ResultOf<detail::Operation::add, Product, C>>(
      detail::fused_multiply_add, std::forward<A>(a), std::forward<B>(b), std::forward<C>(c));
}

/// The upper half of the double-width product of two integers.
template <class A, class B>
  requires DeviceOperands<A, B>
auto mul_hi(A&& a, B&& b) {
  return detail::apply<detail::ResultOf<detail::Operation::remainder, A, B>>(detail::high_product, std::forward<A>(a),
                                                                             std::forward<B>(b));
}

/// The smaller, or NaN if either is NaN. `-0.0` is smaller than `+0.0`.
template <class A, class B>
  requires DeviceOperands<A, B>
auto fminimum(A&& a, B&& b) {
  return detail::apply<detail::ResultOf<detail::Operation::min, A, B>>(detail::smaller_or_nan, std::forward<A>(a),
                                                                       std::forward<B>(b));
}

/// The larger, or NaN if either is NaN.
template <class A, class B>
  requires DeviceOperands<A, B>
auto fmaximum(A&& a, B&& b) {
  return detail::apply<detail::ResultOf<detail::Operation::max, A, B>>(detail::larger_or_nan, std::forward<A>(a),
                                                                       std::forward<B>(b));
}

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

/// Four of the eight bytes of `high:low`. Each hexadecimal digit of the selector numbers one; adding 8 to a digit
/// gives that byte's sign bit, repeated.
template <class Low, class High, class Selector>
  requires DeviceOperands<Low, High, Selector>
auto byte_permute(Low&& low, High&& high, Selector&& selector) {
  return detail::apply<u32>(detail::permuted_bytes, std::forward<Low>(low), std::forward<High>(high),
                            std::forward<Selector>(selector));
}

}  // namespace ptxx
