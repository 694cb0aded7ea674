// Matrices as the host sees them, and the order in which their tiles are computed.
#pragma once

#include <ptxx/dsl.hpp>
#include <ptxx/runtime.hpp>

namespace samples::matmul {

using namespace ptxx;

/// A row-major matrix in device memory.
template <class T>
struct Matrix {
  Span<T> data;
  u32 rows = 0;
  u32 columns = 0;
  /// The elements from one row to the next.
  u64 pitch = columns;

  operator Matrix<const T>() const { return {data, rows, columns, pitch}; }
};

using Input = Matrix<const bf16>;
using Output = Matrix<bf16>;

/// Asynchronous copies move aligned pieces of 16 bytes, which hold this many elements.
inline constexpr u32 piece = 8;
/// Each step of a product takes this many columns of `a` and rows of `b`: one swizzled row of 128 bytes.
inline constexpr u32 depth = 64;

template <class Length>
auto tiles_in(const Length& length, u32 tile) {
  return (length + (tile - 1)) / tile;
}

struct TilePlace {
  Value<u32> down;
  Value<u32> across;
};

/// Tiles go column by column through bands of a few rows, so that those which run together share their inputs in L2.
inline TilePlace place_of(const Value<u32>& tile, const Value<u32>& rows, const Value<u32>& columns, u32 band) {
  const Value first_row = tile / (band * columns) * band;
  const Value height = min(rows - first_row, band);
  const Value within = tile - first_row * columns;
  const Value across = within / height;
  return {first_row + within - across * height, across};
}

}  // namespace samples::matmul
