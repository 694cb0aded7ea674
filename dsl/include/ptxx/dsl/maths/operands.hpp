// The type rule of the maths functions, and the path from typed operands to their bodies in the library.
#pragma once

#include <ptxx/dsl/values/operators.hpp>

namespace ptxx::detail::maths {

// As in <cmath>, an integer counts as an `f64` and the wider float wins.
constexpr Typing float_rule(OperandType a, OperandType b) {
  Typing typing = operation_rule(Operation::add, a, b);
  if (typing.refusal != Refusal::none || typing.result.category != Category::scalar) { return typing; }
  if (!is_float(a.scalar) || !is_float(b.scalar)) {
    typing.common = Scalar::f64;
    typing.result = plain_type(Scalar::f64);
  }
  return typing;
}

// The widest operand on the device goes first, so that a host double is judged alike wherever it stands.
constexpr Typing float_rule(std::span<const OperandType> operands) {
  OperandType widest = operands.front();
  for (const OperandType operand : operands) {
    if (!operand.host && (widest.host || operand.scalar > widest.scalar)) { widest = operand; }
  }
  Typing typing = float_rule(widest, widest);
  for (const OperandType operand : operands) {
    if (typing.refusal == Refusal::none) { typing = float_rule(typing.result, operand); }
  }
  return typing;
}

template <class... Xs>
struct CommonFloat {
  static constexpr Typing typing = float_rule(std::array{type_of<Xs>...});
  static_assert(Allowed<typing.refusal>::value);
  using type = ResultType<typing.result>;
};

template <class... Xs>
using FloatOf = typename CommonFloat<Xs...>::type;

// An `f32` or `f64` inside the library.
class Real;

// Converts the operands to the type that the body computes in, and its result back.
struct Unary {
  Real (*body)(Real);
  Handle operator()(Handle x) const;
};

struct Binary {
  Real (*body)(Real, Real);
  Handle operator()(Handle x, Handle y) const;
};

// `function(operands...)`, in the float type that the operands share.
template <class Function, class... Xs>
auto apply_to_floats(Function function, Xs&&... operands) {
  constexpr OperandType type = CommonFloat<Xs...>::typing.result;
  return detail::apply<FloatOf<Xs...>, type>(function, std::forward<Xs>(operands)...);
}

// The same for a result of another type.
template <class T, class X>
auto inspect_float(Handle (*function)(Handle), X&& operand) {
  static_assert(Allowed<float_rule(type_of<X>, type_of<X>).refusal>::value);
  return detail::apply<T>(function, std::forward<X>(operand));
}

}  // namespace ptxx::detail::maths
