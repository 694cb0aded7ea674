// The softmax of each row of a bf16 matrix, computed in f32, in one pass over memory.
#pragma once

#include "row.hpp"

#include <numbers>

namespace samples {

inline void softmax_row(const Row& row, Global<bf16> out) {
  constexpr f32 log2_e = std::numbers::log2e_v<f32>;
  Value own_top = row.own_maximum();
  Value own_sum = row.own_sum([&](Value<f32> x) { return fast::exp(x - own_top); });

  Value top = row.across_threads(ops::maximum, own_top);
  Value log2_sum = fast::log2(row.across_threads(ops::plus, own_sum * fast::exp(own_top - top)));
  row.store(out, [&](const Piece& piece) {
    Floats results;
    for (Value x : piece.floats()) { results.emplace_back(fast::exp2(fma(x - top, log2_e, -log2_sum))); }
    return results;
  });
}

/// A kernel for rows of one length.
class Softmax {
 public:
  explicit Softmax(u32 length) : Softmax(RowShape::of(length)) {}
  explicit Softmax(const RowShape& shape)
      : shape_(shape),
        kernel_(kernel("softmax", {.block = shape.block(), .min_blocks = shape.min_blocks},
                       [shape](Global<const bf16> in, Global<bf16> out, Value<u32> rows) {
                         softmax_row(Row{shape, in, rows}, out);
                       })) {}

  /// `out` may be `in`.
  void operator()(const Stream& stream, Span<const bf16> in, Span<bf16> out) const {
    stream.launch(kernel_, {.grid = grid_for(shape_, in, out)}, in, out, in.size() / shape_.length);
  }

 private:
  RowShape shape_;
  Kernel<void(const bf16*, bf16*, u32)> kernel_;
};

}  // namespace samples
