// `c = a * b` for row-major `bf16` matrices of any size, with sums in `f32`.
#pragma once

#include "with_mma.hpp"
#include "with_wgmma.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace samples::matmul {

inline void copy_rows(const Stream& stream, const Input& from, const Output& to) {
  constexpr u32 threads = 256;
  constexpr u32 items = 8;
  static const auto copy = kernel(
      "copy_rows", {.block = threads},
      [](Global<const bf16> in, Value<u64> in_pitch, Global<bf16> out, Value<u64> out_pitch, Value<u32> columns) {
        const Value row = block_index(Axis::x);
        const Value first = block_index(Axis::y) * (threads * items) + thread_index();
        Items held;
        for (u32 i = 0; i < items; ++i) { held.push_back(in[row * in_pitch + min(first + i * threads, columns - 1)]); }
        for (u32 i = 0; i < items; ++i) {
          if_ (first + i * threads < columns) { out[row * out_pitch + first + i * threads] = held[i]; }
        }
      });
  stream.launch(copy, {.grid = {from.rows, tiles_in(from.columns, threads * items)}}, from.data, from.pitch, to.data,
                to.pitch, from.columns);
}

/// Asynchronous copies need each row to start at a multiple of 16 bytes.
inline bool is_aligned(const Input& matrix) {
  return matrix.data.address() % (piece * sizeof(bf16)) == 0 && matrix.pitch % piece == 0;
}

inline void check_matrix(std::string_view name, const Input& matrix) {
  constexpr u32 longest = 1 << 26;
  const bool is_empty = matrix.rows == 0 || matrix.columns == 0;
  if (matrix.rows > longest || matrix.columns > longest || matrix.pitch < matrix.columns ||
      (!is_empty && (matrix.data.size() < matrix.columns ||
                     (matrix.data.size() - matrix.columns) / matrix.pitch < matrix.rows - 1))) {
    throw Error(ErrorKind::length,
                fmt::format("multiply: {} is {} x {} with a pitch of {}, in {} elements; it must fit them, with no "
                            "side above 2^26",
                            name, matrix.rows, matrix.columns, matrix.pitch, matrix.data.size()));
  }
}

/// `product` is a `WgmmaProduct` or an `MmaProduct`. `c` must not overlap the others. A matrix that is not aligned
/// goes through a padded copy.
template <class Product>
void multiply(const Stream& stream, const Input& a, const Input& b, const Output& c, const Product& product) {
  check_matrix("a", a);
  check_matrix("b", b);
  check_matrix("c", c);
  if (a.columns != b.rows || a.rows != c.rows || b.columns != c.columns) {
    throw Error(ErrorKind::length, fmt::format("multiply: {} x {} times {} x {} does not give {} x {}", a.rows,
                                               a.columns, b.rows, b.columns, c.rows, c.columns));
  }
  if (c.rows == 0 || c.columns == 0) { return; }
  if (a.columns == 0) {
    // No tensor map is empty. The other kernel reads nothing then, and writes zeros wherever `c` is.
    static const MmaProduct zeros;
    return zeros(stream, a, b, c);
  }
  std::vector<Buffer<bf16>> scratch;
  const auto padded_like = [&](const Input& matrix) {
    const u64 pitch = tiles_in(matrix.columns, depth) * depth;
    return Output{scratch.emplace_back(stream.allocate<bf16>(matrix.rows * pitch)), matrix.rows, matrix.columns, pitch};
  };
  const auto aligned = [&](const Input& matrix) -> Input {
    if (is_aligned(matrix)) { return matrix; }
    const Output copy = padded_like(matrix);
    copy_rows(stream, matrix, copy);
    return copy;
  };
  // A tensor store writes whole pieces, so it would overrun a row that ends inside one.
  if (is_aligned(c) && c.columns % piece == 0) { return product(stream, aligned(a), aligned(b), c); }
  const Output result = padded_like(c);
  product(stream, aligned(a), aligned(b),
          Output{result.data, c.rows, tiles_in(c.columns, piece) * piece, result.pitch});
  copy_rows(stream, result, c);
}

/// Large tiles are the quickest for their area, but too few of them leave multiprocessors idle.
inline const WgmmaProduct& best_wgmma_product(const Device& device, const Output& c) {
  struct Choice {
    WgmmaProduct product;
    f64 tile_time;
  };
  static const std::array<Choice, 6> choices{{
      {WgmmaProduct{}, 1},
      {WgmmaProduct{{.tile = {128, 192}, .stages = 5, .cluster = 1, .band = 16, .outgoing = 1}}, 0.78},
      {WgmmaProduct{{.tile = {128, 128}, .stages = 6}}, 0.54},
      {WgmmaProduct{{.tile = {128, 128}, .stages = 6, .cluster = 1, .band = 16}}, 0.6},
      {WgmmaProduct{{.tile = {64, 128}, .consumers = 1, .stages = 8, .cluster = 1, .band = 16}}, 0.4},
      {WgmmaProduct{{.tile = {64, 64}, .consumers = 1, .stages = 8, .cluster = 1, .band = 16, .outgoing = 1}}, 0.3},
  }};
  const auto time_of = [&](const Choice& choice) {
    return choice.tile_time * tiles_in(choice.product.blocks_for(c), device.properties().multiprocessors);
  };
  return std::ranges::min_element(choices, {}, time_of)->product;
}

/// `multiply` with the best kernel that the device has.
inline void multiply(const Stream& stream, const Input& a, const Input& b, const Output& c) {
  if (has_wgmma(stream.device().compute_capability())) {
    return multiply(stream, a, b, c, best_wgmma_product(stream.device(), c));
  }
  static const MmaProduct with_mma;
  multiply(stream, a, b, c, with_mma);
}

}  // namespace samples::matmul
