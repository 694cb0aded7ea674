// Makes an operation on whole rows from a function of one lane's values.
#pragma once

#include "code/step.hpp"

#include <ptxx/emit/vocabulary.hpp>

#include <type_traits>
#include <utility>

namespace ptxx::simulator {

/// What a lane of a row is, for a value of type `T`.
template <class T>
using Stored = std::conditional_t<sizeof(T) == sizeof(u64), u64, u32>;

template <class T>
constexpr T from_stored(Stored<T> bits) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(bits);
  } else if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else {
    return static_cast<T>(bits);
  }
}

template <class T>
constexpr Stored<T> to_stored(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Stored<T>>(value);
  } else {
    return static_cast<Stored<T>>(value);  // NOLINT(bugprone-signed-char-misuse): narrow values are sign-extended
  }
}

template <class Function, class Result, class... Sources>
struct Lanewise {
  template <std::size_t... Indices>
  static void apply(void* result, const void* const* sources) {
    auto* results = static_cast<Stored<Result>*>(result);
    const std::array rows{sources[Indices]...};
    PTXX_INDEPENDENT_LANES
    for (u32 lane = 0; lane < warp_size; ++lane) {
      results[lane] =
          to_stored(Function{}(from_stored<Sources>(static_cast<const Stored<Sources>*>(rows[Indices])[lane])...));
    }
  }

  template <std::size_t... Indices>
  static constexpr Operation describe(std::index_sequence<Indices...> /*indices*/) {
    return {.apply = apply<Indices...>,
            .arity = sizeof...(Sources),
            .result_bits = std::is_same_v<Result, bool> ? 1 : 8 * sizeof(Result),
            .wide_sources = static_cast<u8>(((u32{sizeof(Sources) == sizeof(u64)} << Indices) | ...))};
  }
};

template <class Function, class Result, class... Sources>
constexpr Operation lanewise_of(Result (Function::* /*call*/)(Sources...) const) {
  return Lanewise<Function, Result, Sources...>::describe(std::index_sequence_for<Sources...>{});
}

/// The operation that applies a lambda, which captures nothing, to each lane.
template <class Function>
constexpr Operation lanewise(Function /*function*/) {
  return lanewise_of(&Function::operator());
}

/// Calls `make` with a zero of the unsigned type as wide as `type`. Gives an empty result for any but 16, 32 and 64
/// bits.
auto by_width(emit::Type type, auto make) {
  switch (emit::bits_of(type)) {
    case 16: return make(u16{});
    case 32: return make(u32{});
    case 64: return make(u64{});
    default: return decltype(make(u32{})){};
  }
}

/// Likewise, with a signed type if `type` is.
auto by_integer(emit::Type type, auto make) {
  switch (type) {
    case emit::Type::s16: return make(i16{});
    case emit::Type::s32: return make(i32{});
    case emit::Type::s64: return make(i64{});
    default: return by_width(type, make);
  }
}

/// Calls `make` with a zero of `f64` if `type` is that, and otherwise of `f32`.
auto by_precision(emit::Type type, auto make) { return type == emit::Type::f64 ? make(f64{}) : make(f32{}); }

}  // namespace ptxx::simulator
