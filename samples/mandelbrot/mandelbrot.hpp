// For each pixel, how soon its point is seen to be outside the Mandelbrot set.
#pragma once

#include "../launching.hpp"

namespace samples {

/// The count of a point that never escapes.
inline constexpr u32 most_iterations = 256;

/// The point of the top left pixel, and the distance to the next.
struct View {
  f32 left, top, step;
};

/// A view that shows the whole set, if the picture is at least three quarters as high as wide.
inline View whole_set(u32 width, u32 height) {
  const f32 step = 3.2f / static_cast<f32>(width);
  return {-2.2f, -0.5f * step * static_cast<f32>(height), step};
}

inline void mandelbrot_kernel(Global<u32> counts, Value<u32> width, Value<u32> height, Value<View> view) {
  Value column = block_index(Axis::x) * block_size(Axis::x) + thread_index(Axis::x);
  Value row = block_index(Axis::y) * block_size(Axis::y) + thread_index(Axis::y);
  if_ (column >= width || row >= height) { exit_(); }

  auto [left, top, step] = view;
  Value real = fma(convert<f32>(column), step, left);
  Value imaginary = fma(convert<f32>(row), step, top);
  Var x = 0.0f;
  Var y = 0.0f;
  Var count = 0u;
  while_ (count < most_iterations && fma(x, x, y * y) < 4.0f) {
    Value next = fma(x, x, fma(-y, y, real));
    y = fma(x + x, y, imaginary);
    x = next;
    ++count;
  }
  counts[mul_wide(row, width) + column] = count;
}

inline void mandelbrot(const Stream& stream, Span<u32> counts, u32 width, u32 height, View view) {
  // Pixels that lie close together escape together, so a warp takes a patch rather than a line.
  constexpr u32 across = 8;
  constexpr u32 down = 16;
  static const auto compiled = kernel("mandelbrot", {.block = {{across, down}}}, mandelbrot_kernel);
  require_length("mandelbrot: counts", counts.size(), u64{width} * height);
  stream.launch(compiled, {.grid = {parts_for(width, across), parts_for(height, down)}}, counts, width, height, view);
}

}  // namespace samples
