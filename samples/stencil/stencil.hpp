// One step of the heat equation on a plate whose edges are insulated: a five-point stencil.
#pragma once

#include "../launching.hpp"

namespace samples {

inline constexpr u32 strip_width = 128;
inline constexpr int strip_height = 8;

/// Each thread walks down a short column, and keeps the cells that the next row needs in registers.
inline void diffuse_kernel(Global<const f32> plate, Global<f32> out, Value<u32> width, Value<u32> height,
                           Value<f32> rate) {
  Global<const f32> in = plate.never_written();
  Value x = block_index(Axis::x) * strip_width + thread_index();
  Value top = block_index(Axis::y) * strip_height;
  if_ (x >= width) { exit_(); }

  // A cell at an edge is its own neighbour, so no heat leaves.
  Value left = max(x, 1u) - 1;
  Value right = min(x + 1, width - 1);
  const auto row = [&](Value<u32> y) { return in + mul_wide(min(y, height - 1), width); };

  Var above = row(max(top, 1u) - 1)[x];
  Var centre = row(top)[x];
  for (int step = 0; step < strip_height; ++step) {
    Value y = top + step;
    Value below = row(y + 1)[x];
    Value around = (above + below) + (row(y)[left] + row(y)[right]);
    if_ (y < height) { out[mul_wide(y, width) + x] = fma(rate, fma(-4.0f, centre, around), centre); }
    above = centre;
    centre = below;
  }
}

/// `out` must not overlap `in`. The step is stable for a `rate` of up to a quarter.
inline void diffuse(const Stream& stream, Span<const f32> in, Span<f32> out, u32 width, u32 height, f32 rate) {
  static const auto compiled = kernel("diffuse", {.block = strip_width}, diffuse_kernel);
  require_length("diffuse: in", in.size(), u64{width} * height);
  require_length("diffuse: out", out.size(), in.size());
  stream.launch(compiled, {.grid = {parts_for(width, strip_width), parts_for(height, strip_height)}}, in, out, width,
                height, rate);
}

}  // namespace samples
