// `f16x2` and `bf16x2` on the device. They also have `+ - * /`, `fma`, `abs`, the minima and maxima, and `atomic_add`.
#pragma once

#include <ptxx/dsl/intrinsics/numeric.hpp>

namespace ptxx {
namespace detail {
namespace plain {

Handle packed_halves(Handle low, Handle high);
Handle low_half_of(Handle pair);
Handle high_half_of(Handle pair);

}  // namespace plain

template <class X>
auto half_of(Handle (*function)(Handle), X&& pair) {
  constexpr bool dynamic = type_of<X>.category == Category::dynamic;
  static_assert(dynamic || type_of<X>.category == Category::pair, "ptxx: this needs an f16x2 or a bf16x2");
  return apply<std::conditional_t<dynamic, Dynamic, TypeOf<type_of<X>.scalar>>>(function, std::forward<X>(pair));
}

template <class Low, class High>
auto paired(Low&& low, High&& high) {
  using Half = ResultOf<Operation::min, Low, High>;
  constexpr bool dynamic = std::same_as<Half, Dynamic>;
  static_assert(dynamic || std::same_as<Half, f16> || std::same_as<Half, bf16>,
                "ptxx: pack_halves needs two f16 or two bf16; write convert<f16>(x)");
  return apply<std::conditional_t<dynamic, Dynamic, HalfPair<Half>>>(packed_halves, std::forward<Low>(low),
                                                                     std::forward<High>(high));
}

}  // namespace detail

/// `pack_halves(low, high)` puts two `f16` or two `bf16` in one register.
PTXX_DETAIL_FUNCTION_2(pack_halves, detail::paired)

/// The half of a pair that comes first in memory.
template <DeviceOperand X>
auto low_half(X&& pair) {
  return detail::half_of(detail::low_half_of, std::forward<X>(pair));
}

/// The other half.
template <DeviceOperand X>
auto high_half(X&& pair) {
  return detail::half_of(detail::high_half_of, std::forward<X>(pair));
}

}  // namespace ptxx
