// A sparse matrix times a vector. Several lanes share each row, and the kernel is specialised for their number.
#pragma once

#include "../launching.hpp"

namespace samples {

/// Compressed sparse rows: row `r` has the entries from `offsets[r]` up to `offsets[r + 1]`.
struct SparseMatrix {
  Span<const u32> offsets;
  Span<const u32> columns;
  Span<const f32> values;
};

/// `y = matrix * x`, with `lanes` lanes a row: a power of two up to 32.
class SparseMultiply {
 public:
  explicit SparseMultiply(u32 lanes) : lanes_(lanes), kernel_(make_kernel(lanes)) {}

  /// Every column of the matrix must be an index into `x`.
  void operator()(const Stream& stream, const SparseMatrix& matrix, Span<const f32> x, Span<f32> y) const {
    require_length("SparseMultiply: offsets", matrix.offsets.size(), y.size() + 1);
    require_length("SparseMultiply: columns", matrix.columns.size(), matrix.values.size());
    stream.launch(kernel_, {.grid = parts_for(y.size() * lanes_, threads)}, matrix.offsets, matrix.columns,
                  matrix.values, x, y, y.size());
  }

 private:
  using Compiled = Kernel<void(const u32*, const u32*, const f32*, const f32*, f32*, u32)>;
  static constexpr u32 threads = 256;

  static Compiled make_kernel(u32 lanes) {
    if (lanes == 0 || warp_size % lanes != 0) {
      throw Error(ErrorKind::configuration, "SparseMultiply: a row takes 1, 2, 4, 8, 16 or 32 lanes");
    }
    return kernel("sparse_multiply", {.block = threads},
                  [lanes](Global<const u32> offsets, Global<const u32> columns, Global<const f32> values,
                          Global<const f32> x, Global<f32> y, Value<u32> rows) {
                    Value row = block_index(Axis::x) * (threads / lanes) + thread_index() / lanes;
                    Value lane = thread_index() % lanes;
                    if_ (row >= rows) { exit_(); }

                    Var sum = 0.0f;
                    for (Value entry : range(offsets[row] + lane, offsets[row + 1], lanes)) {
                      sum = fma(values[entry], x[columns[entry]], sum);
                    }
                    for (u32 distance = lanes / 2; distance > 0; distance /= 2) {
                      sum += shuffle_xor(sum, distance, {.width = lanes});
                    }
                    if_ (lane == 0) { y[row] = sum; }
                  });
  }

  u32 lanes_;
  Compiled kernel_;
};

}  // namespace samples
