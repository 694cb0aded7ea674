// Brings each row of a bf16 matrix to mean 0 and variance 1, then scales and shifts each column. One pass over memory.
#pragma once

#include "row.hpp"

namespace samples {

/// Added to the variance, so that a constant row gives zeros.
inline constexpr f32 variance_floor = 1e-5f;

/// A run that is aligned in its row need not be aligned among the weights. So there is a copy of them for each skew,
/// as long as all those fit in L1.
inline u32 copies_of_weights(const RowShape& shape) {
  return shape.is_aligned() || shape.length > RowShape::longest / 4 ? 1 : run_length;
}

/// A run of weights from any column: the three aligned groups of four around it, shifted. It reads four too many.
inline AnyValue unaligned_run(Global<const bf16> weights, const Piece& piece) {
  const Global<const u32> groups = (weights + piece.base / 4 * 4 + piece.offset).as<u32>();
  Items words;
  for (u32 i = 0; i < 6; i += 2) {
    for (const AnyValue& word : load(groups + i, 2)) { words.push_back(word); }
  }
  const Value skips_word = (piece.base & 2) != 0;
  for (u32 i = 0; i < 5; ++i) { words[i] = AnyValue{select(skips_word, words[i + 1], words[i])}; }
  Items pairs;
  for (u32 i = 0; i < 4; ++i) {
    pairs.emplace_back(funnel_shift_right(Value<u32>{words[i]}, Value<u32>{words[i + 1]}, piece.base % 2 * 16));
  }
  return aggregate_of(Layout::array(Scalar::u32, 4), pairs);
}

inline Floats weights_of(Piece piece, Global<const bf16> weights, const RowShape& shape) {
  // Loading early pays where the loads are slower. With whole runs it would only spill.
  const Global<const bf16> source = shape.is_aligned() ? weights : weights.never_written();
  const bool in_step = piece.length == 1 || shape.is_aligned() || copies_of_weights(shape) > 1;
  piece.packed = in_step ? AnyValue{*piece.in(source)} : unaligned_run(source, piece);
  return piece.floats();
}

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
    const Floats scale = weights_of(piece, scales, shape);
    const Floats shift = weights_of(piece, shifts, shape);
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
        scales_(copied(stream, scales)),
        shifts_(copied(stream, shifts)),
        kernel_(kernel("layer_norm", {.block = shape.block(), .min_blocks = shape.min_blocks, .contract = true},
                       [shape](Global<const bf16> in, Global<const bf16> all_scales, Global<const bf16> all_shifts,
                               Global<bf16> out, Value<u32> rows) {
                         const Row row{shape, in, rows};
                         const Value copy = row.skew() % copies_of_weights(shape) * pitch_for(shape);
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

  // The last copy is followed by room for `unaligned_run`.
  [[nodiscard]] Buffer<bf16> copied(const Stream& stream, Span<const bf16> weights) const {
    require_length("LayerNorm: an array of weights", weights.size(), shape_.length);
    const u32 copies = copies_of_weights(shape_);
    Buffer<bf16> all = stream.zeros<bf16>(copies * pitch_for(shape_) + run_length);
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
