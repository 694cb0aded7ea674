// The shape of a launch.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <concepts>
#include <limits>
#include <optional>

namespace ptxx {
namespace runtime {

[[noreturn]] void throw_does_not_fit(const char* place, bool negative, u64 magnitude, i64 lowest, u64 highest);

template <std::integral T>
constexpr bool is_negative([[maybe_unused]] T value) {
  if constexpr (std::is_signed_v<T>) {
    return value < 0;
  } else {
    return false;
  }
}

/// The same number in another type. Throws a `configuration` error if it does not fit.
template <std::integral To, std::integral From>
constexpr To exactly(From value, const char* place) {
  const auto converted = static_cast<To>(value);
  const bool negative = is_negative(value);
  if (static_cast<From>(converted) != value || is_negative(converted) != negative) {
    const auto bits = static_cast<u64>(+value);
    throw_does_not_fit(place, negative, negative ? 0 - bits : bits, +std::numeric_limits<To>::min(),
                       std::numeric_limits<To>::max());
  }
  return converted;
}

}  // namespace runtime

/// The size of a grid or a block: one to three integers of any type.
struct Dimensions {
  u32 x = 1;
  u32 y = 1;
  u32 z = 1;

  constexpr Dimensions() = default;
  template <std::integral X, std::integral Y = u32, std::integral Z = u32>
  constexpr Dimensions(X width, Y height = 1, Z depth = 1)
      : x(runtime::exactly<u32>(width, "a grid or block size")),
        y(runtime::exactly<u32>(height, "a grid or block size")),
        z(runtime::exactly<u32>(depth, "a grid or block size")) {}

  friend constexpr bool operator==(const Dimensions&, const Dimensions&) = default;
};

/// The size of a block or a cluster, or nothing.
class OptionalDimensions : public std::optional<Dimensions> {
 public:
  constexpr OptionalDimensions() = default;
  constexpr OptionalDimensions(Dimensions size) : optional(size) {}
  template <std::integral X, std::integral... Rest>
  constexpr OptionalDimensions(X width, Rest... rest) : optional(Dimensions{width, rest...}) {}
};

/// An amount of shared memory, from an integer of any type.
struct SharedBytes {
  u32 value = 0;

  constexpr SharedBytes() = default;
  template <std::integral Bytes>
  constexpr SharedBytes(Bytes bytes) : value(runtime::exactly<u32>(bytes, "shared_bytes")) {}
};

/// How to launch a kernel.
struct LaunchOptions {
  /// In blocks. An empty grid does nothing.
  Dimensions grid{};
  /// In threads. It may be left out for a kernel that declares its own.
  OptionalDimensions block{};
  /// Dynamic shared memory, on top of what the kernel asks for itself.
  SharedBytes shared_bytes{};
  /// Makes all blocks resident at once, for PTX that synchronises its grid and does not say so itself.
  bool cooperative = false;
  /// The blocks of each cluster, from sm_90, for a kernel that does not declare its own.
  OptionalDimensions cluster{};
};

}  // namespace ptxx
