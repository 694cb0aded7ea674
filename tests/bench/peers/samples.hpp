// The samples in CUDA C++, line for line, and a GPU interpreter for the row filter.
#pragma once

#include "peers.hpp"
#include "row_filter/action.hpp"

namespace peers::samples {

using u32 = std::uint32_t;

/// In place. All arrays are f32 unless it says otherwise.
Peer saxpy(float a, Array x, Array y);
Peer transpose(Array in, Array out, u32 rows, u32 columns);
Peer diffuse(Array in, Array out, u32 width, u32 height, float rate);
/// Four numbers a body in, and three out.
Peer accelerate(Array bodies, Array out);
/// `offsets` and `columns` are u32. `lanes` is 4 or 32.
Peer sparse_multiply(Array offsets, Array columns, Array values, Array x, Array y, u32 lanes);
/// u32.
Peer mandelbrot(Array counts, u32 width, u32 height, float left, float top, float step);

using ::samples::Action;

struct Step {
  Action action;
  /// u8, u32, i32, f32 or f64.
  Array column;
  double number;
};

/// Sets one bit of `mask` (u32) for each row that passes the postfix steps.
Peer interpret_filter(const std::vector<Step>& steps, std::uint64_t rows, Array mask);

}  // namespace peers::samples
