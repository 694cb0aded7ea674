// What blocks, grids and clusters have in common: three axes, numbered with x fastest.
#pragma once

#include <ptxx/dsl/intrinsics/indices.hpp>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {

// The vocabulary lists each register's three axes in order.
inline emit::Special along(emit::Special x, Axis axis) {
  return static_cast<emit::Special>(static_cast<u8>(x) + static_cast<u8>(axis));
}

inline Computed<u32> declared_extent(const BlockShape& shape, Axis axis) {
  const std::array extents{shape.x, shape.y, shape.z};
  return Computed<u32>{Builder::current().constant(Scalar::u32, static_cast<u64>(extents.at(static_cast<u8>(axis))))};
}

using PerAxis = Computed<u32> (*)(Axis, Location);

// A grid has at most 65535 blocks in y and z, so the row's number fits 32 bits.
template <class T>
Computed<T> linear(PerAxis index, PerAxis size) {
  const Handle row = convert<T>(index(Axis::z, {}) * size(Axis::y, {}) + index(Axis::y, {}));
  return Computed<T>{row * size(Axis::x, {}) + index(Axis::x, {})};
}

template <class T>
Computed<T> volume(PerAxis size) {
  return Computed<T>{convert<T>(size(Axis::x, {})) * (size(Axis::y, {}) * size(Axis::z, {}))};
}

}  // namespace ptxx::detail::plain
