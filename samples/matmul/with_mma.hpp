// The product from sm_80 on. A block computes one tile, and all its threads copy a few steps ahead of their products.
#pragma once

#include "matrix.hpp"

namespace samples::matmul {

struct MmaTuning {
  /// One block's part of the result, and one warp's.
  MatrixShape tile{128, 128};
  MatrixShape warp_tile{64, 64};
  u32 stages = 3;
  /// In rows of tiles.
  u32 band = 8;

  [[nodiscard]] u32 warps_across() const { return tile.columns / warp_tile.columns; }
  [[nodiscard]] u32 threads() const { return tile.rows / warp_tile.rows * warps_across() * warp_size; }
};

/// A matrix as a kernel's parameter.
struct Source {
  Global<const bf16> data;
  Value<u64> pitch;
  Value<u32> rows;
  Value<u32> columns;
};

/// Starts filling `to` from this row and column on, with zeros beyond the edges.
inline void copy_tile(const SharedMatrix<bf16>& to, const Source& from, const Value<u32>& first_row,
                      const Value<u32>& first_column) {
  const u32 pieces = to.shape().columns / piece;
  const MatrixShape pass{declared_block_size("copy_tile") / pieces, to.shape().columns};
  const Value row = thread_index() / pieces;
  const Value column = thread_index() % pieces * piece;
  const Global<const bf16> first = from.data + (first_row + row) * from.pitch + (first_column + column);
  const auto for_each_pass = [&](const auto& copy) {
    for (u32 index = 0; index < to.shape().rows / pass.rows; ++index) {
      copy(to.tile(pass, index, 0).at(row, column), first + index * pass.rows * from.pitch, row + index * pass.rows);
    }
  };
  // A padded copy takes several instructions, so only the edges use it.
  if_ (first_row + to.shape().rows <= from.rows && first_column + to.shape().columns <= from.columns) {
    for_each_pass([](Shared<bf16> place, Global<const bf16> source, Value<u32>) { copy_async(place, source, 16); });
  } else {
    const Value bytes = (from.columns - min(from.columns, first_column + column)) * u32{sizeof(bf16)};
    for_each_pass([&](Shared<bf16> place, Global<const bf16> source, Value<u32> own_row) {
      copy_async_padded(place, source, 16, select(first_row + own_row < from.rows, bytes, 0U));
    });
  }
}

inline WarpAccumulator<f32> multiply_tile(const MmaTuning& tuning, const Source& a, const Source& b,
                                          const TilePlace& place, const TilePlace& warp) {
  const SharedMatrix<bf16> a_stages{{tuning.stages * tuning.tile.rows, depth}};
  const SharedMatrix<bf16> b_stages{{depth, tuning.stages * tuning.tile.columns}};
  const auto a_in = [&](Value<u32> step) { return a_stages.tile({tuning.tile.rows, depth}, step % tuning.stages, 0); };
  const auto b_in = [&](Value<u32> step) {
    return b_stages.tile({depth, tuning.tile.columns}, 0, step % tuning.stages);
  };
  const Value steps = tiles_in(a.columns, depth);
  const auto fetch = [&](Value<u32> step) {
    if_ (step < steps) {
      copy_tile(a_in(step), a, place.down * tuning.tile.rows, step * depth);
      copy_tile(b_in(step), b, step * depth, place.across * tuning.tile.columns);
    }
    commit_copies();
  };

  constexpr u32 slice = 16;
  WarpAccumulator<f32> sum{tuning.warp_tile};
  for (u32 step = 0; step + 1 < tuning.stages; ++step) { fetch(step); }
  for (const Value step : range(steps)) {
    wait_for_copies(tuning.stages - 2);
    sync_block();
    const SharedMatrix<bf16> rows = a_in(step).tile({tuning.warp_tile.rows, depth}, warp.down, 0);
    const SharedMatrix<bf16> columns = b_in(step).tile({depth, tuning.warp_tile.columns}, 0, warp.across);
    for (u32 index = 0; index < depth / slice; ++index) {
      const FragmentA<bf16> left{rows.tile({tuning.warp_tile.rows, slice}, 0, index)};
      const FragmentB<bf16> right{columns.tile({slice, tuning.warp_tile.columns}, index, 0)};
      mma(sum, left, right);
      // The tensor cores have work by now.
      if (index == 0) { fetch(step + (tuning.stages - 1)); }
    }
  }
  return sum;
}

inline auto mma_kernel(const MmaTuning& tuning) {
  return kernel("matmul_mma", {.block = tuning.threads()},
                [tuning](Global<const bf16> a, Value<u64> a_pitch, Global<const bf16> b, Value<u64> b_pitch,
                         Global<bf16> c, Value<u64> c_pitch, Value<u32> m, Value<u32> n, Value<u32> k) {
                  const TilePlace place = place_of(block_index(), tiles_in(m, tuning.tile.rows),
                                                   tiles_in(n, tuning.tile.columns), tuning.band);
                  const TilePlace warp{warp_index() / tuning.warps_across(), warp_index() % tuning.warps_across()};
                  const auto sum = multiply_tile(tuning, {a, a_pitch, m, k}, {b, b_pitch, k, n}, place, warp);
                  sum.converted<bf16>().store(MatrixView{c, m, n, c_pitch}.from(
                      place.down * tuning.tile.rows + warp.down * tuning.warp_tile.rows,
                      place.across * tuning.tile.columns + warp.across * tuning.warp_tile.columns));
                });
}

/// Multiplies aligned matrices.
class MmaProduct {
 public:
  explicit MmaProduct(const MmaTuning& tuning = {}) : tuning_(tuning), kernel_(mma_kernel(tuning)) {}

  void operator()(const Stream& stream, const Input& a, const Input& b, const Output& c) const {
    const u32 tiles = tiles_in(c.rows, tuning_.tile.rows) * tiles_in(c.columns, tuning_.tile.columns);
    stream.launch(kernel_, {.grid = tiles}, a.data, a.pitch, b.data, b.pitch, c.data, c.pitch, a.rows, b.columns,
                  a.columns);
  }

 private:
  MmaTuning tuning_;
  decltype(mma_kernel({})) kernel_;
};

}  // namespace samples::matmul
