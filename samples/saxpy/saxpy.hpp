// The smallest useful kernel: one element a thread.
#pragma once

#include "../launching.hpp"

namespace samples {

inline void saxpy_kernel(Value<f32> a, Global<const f32> x, Global<f32> y, Value<u64> n) {
  Value i = mul_wide(block_index(Axis::x), block_size()) + thread_index();
  if_ (i < n) { y[i] = fma(a, x[i], y[i]); }
}

/// `y = a * x + y`
inline void saxpy(const Stream& stream, f32 a, Span<const f32> x, Span<f32> y) {
  constexpr u32 threads = 256;
  static const auto compiled = kernel("saxpy", {.block = threads}, saxpy_kernel);
  require_length("saxpy: y", y.size(), x.size());
  stream.launch(compiled, {.grid = parts_for(x.size(), threads)}, a, x, y, x.size());
}

}  // namespace samples
