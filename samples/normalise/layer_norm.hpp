// Brings each row of a bf16 matrix to mean 0 and variance 1, then scales and shifts each column. One pass over memory.
#pragma once

#include "row.hpp"

namespace samples {

/// Added to the variance, so that a constant row gives zeros.
inline constexpr f32 variance_floor = 1e-5f;

inline void layer_norm_row(const RowShape& shape, const Row& row, Global<const bf16> scales, Global<const bf16> shifts,
                           Global<bf16> out) {
  const auto average = [&](const auto& term) -> Value<f32> {
    return fast::divide(row.across_threads(ops::plus, row.own_sum(term)), static_cast<f32>(shape.length));
  };
  Value mean = average([](Value<f32> x) { return x; });
  Value variance = average([&](Value<f32> x) { return (mean - x) * (mean - x); });
  Value sharpness = fast::rsqrt(variance + variance_floor);
  row.store(out, [&](const Piece& piece) {
    const Floats x = piece.floats();
    const Floats scale = piece.loaded_from(scales).floats();
    const Floats shift = piece.loaded_from(shifts).floats();
    Floats results;
    for (u32 i = 0; i < piece.length; ++i) { results.emplace_back(fma((x[i] - mean) * sharpness, scale[i], shift[i])); }
    return results;
  });
}

/// A kernel, and its own copy of the weights.
class LayerNorm {
 public:
  /// `scales` and `shifts` have one element for each column.
  LayerNorm(const Stream& stream, Span<const bf16> scales, Span<const bf16> shifts)
      : LayerNorm(stream, scales, shifts, RowShape::of(scales.size())) {}
  LayerNorm(const Stream& stream, Span<const bf16> scales, Span<const bf16> shifts, const RowShape& shape)
      : shape_(shape),
        scales_(at_every_skew(stream, scales)),
        shifts_(at_every_skew(stream, shifts)),
        kernel_(kernel("layer_norm", {.block = shape.block(), .min_blocks = shape.min_blocks, .contract = true},
                       [shape](Global<const bf16> in, Global<const bf16> all_scales, Global<const bf16> all_shifts,
                               Global<bf16> out, Value<u32> rows) {
                         const Row row{shape, in, rows};
                         const Value copy = row.skew() * pitch_for(shape);
                         layer_norm_row(shape, row, all_scales + copy, all_shifts + copy, out);
                       })) {}

  /// `out` may be `in`.
  void operator()(const Stream& stream, Span<const bf16> in, Span<bf16> out) const {
    stream.launch(kernel_, {.grid = grid_for(shape_, in, out)}, in, scales_, shifts_, out, in.size() / shape_.length);
  }

 private:
  // One more than a multiple of a run, so that each copy has the next skew.
  static u32 pitch_for(const RowShape& shape) {
    return static_cast<u32>(parts_for(shape.length, run_length)) * run_length + 1;
  }

  // A row takes the copy that has its own skew, so its weights come in aligned runs too.
  [[nodiscard]] Buffer<bf16> at_every_skew(const Stream& stream, Span<const bf16> weights) const {
    require_length("LayerNorm: an array of weights", weights.size(), shape_.length);
    const u32 copies = shape_.is_aligned() ? 1 : run_length;
    Buffer<bf16> all = stream.allocate<bf16>(copies * pitch_for(shape_));
    for (u32 skew = 0; skew < copies; ++skew) {
      stream.copy(weights, all.subspan(skew * pitch_for(shape_), shape_.length));
    }
    return all;
  }

  RowShape shape_;
  Buffer<bf16> scales_;
  Buffer<bf16> shifts_;
  Kernel<void(const bf16*, const bf16*, const bf16*, bf16*, u32)> kernel_;
};

}  // namespace samples
