// Functions that take host scalars by value and all other operands by reference, as `detail::ByReference` explains.
#pragma once

#include <ptxx/dsl/values/operand.hpp>

// Each calls `overload` with every choice of a concept and a declarator for that many parameters.
#define PTXX_DETAIL_KINDS_1(overload, ...) \
  overload(ScalarType, , __VA_ARGS__) overload(detail::ByReference, &&, __VA_ARGS__)
#define PTXX_DETAIL_KINDS_2(overload, ...)                 \
  PTXX_DETAIL_KINDS_1(overload, ScalarType, , __VA_ARGS__) \
  PTXX_DETAIL_KINDS_1(overload, detail::ByReference, &&, __VA_ARGS__)
#define PTXX_DETAIL_KINDS_3(overload, ...)                 \
  PTXX_DETAIL_KINDS_2(overload, ScalarType, , __VA_ARGS__) \
  PTXX_DETAIL_KINDS_2(overload, detail::ByReference, &&, __VA_ARGS__)

#define PTXX_DETAIL_OVERLOAD_2(kind_a, ref_a, kind_b, ref_b, name, callee, ...)       \
  template <kind_a A, kind_b B>                                                       \
    requires DeviceOperands<A, B>                                                     \
  auto name(A ref_a a, B ref_b b) {                                                   \
    return callee(__VA_ARGS__ __VA_OPT__(, ) std::forward<A>(a), std::forward<B>(b)); \
  }
#define PTXX_DETAIL_OVERLOAD_3(kind_a, ref_a, kind_b, ref_b, kind_c, ref_c, name, callee, ...)            \
  template <kind_a A, kind_b B, kind_c C>                                                                 \
    requires DeviceOperands<A, B, C>                                                                      \
  auto name(A ref_a a, B ref_b b, C ref_c c) {                                                            \
    return callee(__VA_ARGS__ __VA_OPT__(, ) std::forward<A>(a), std::forward<B>(b), std::forward<C>(c)); \
  }

// `(name, callee, leading...)` defines `name(a, b)` as `callee(leading..., a, b)`. The operands' types are `A`, `B`,
// `C`.
#define PTXX_DETAIL_FUNCTION_2(...) PTXX_DETAIL_KINDS_2(PTXX_DETAIL_OVERLOAD_2, __VA_ARGS__)
#define PTXX_DETAIL_FUNCTION_3(...) PTXX_DETAIL_KINDS_3(PTXX_DETAIL_OVERLOAD_3, __VA_ARGS__)
