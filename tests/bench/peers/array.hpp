// Device memory and streams as the peers see them: no CUDA header and nothing of ptxx.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

struct CUstream_st;

namespace peers {

/// A `CUstream`.
using StreamHandle = CUstream_st*;

/// An element type, chosen at run time.
struct Type {
  enum class Kind : std::uint8_t { unsigned_integer, signed_integer, floating };

  Kind kind = Kind::unsigned_integer;
  std::size_t bytes = 0;

  template <class T>
  static constexpr Type of() {
    if (std::is_floating_point_v<T>) return {Kind::floating, sizeof(T)};
    return {std::is_signed_v<T> ? Kind::signed_integer : Kind::unsigned_integer, sizeof(T)};
  }

  friend constexpr bool operator==(Type, Type) = default;
};

/// Elements in device memory. A `Buffer` or a `Span` converts to one.
struct Array {
  void* data = nullptr;
  std::size_t size = 0;
  Type type;

  Array() = default;

  template <class T>
  Array(T* first, std::size_t count)
      : data(const_cast<std::remove_const_t<T>*>(first)), size(count), type(Type::of<std::remove_const_t<T>>()) {}

  template <class Range>
    requires requires(const Range& range) { range.data(); }
  Array(const Range& range) : Array(range.data(), range.size()) {}

  [[nodiscard]] std::size_t bytes() const { return size * type.bytes; }
};

}  // namespace peers
