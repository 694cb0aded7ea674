// Transposes a matrix through shared memory, so that both its reads and its writes are coalesced.
#pragma once

#include "../launching.hpp"

namespace samples {

inline constexpr u32 tile_side = 32;
inline constexpr u32 tile_rows_at_once = 8;

inline void transpose_kernel(Global<const f32> in, Global<f32> out, Value<u32> rows, Value<u32> columns) {
  // The spare element puts each of a column's elements in a bank of its own.
  auto tile = shared<std::array<f32, tile_side + 1>>(tile_side);
  Value x = thread_index(Axis::x);
  Value left = block_index(Axis::x) * tile_side;
  Value top = block_index(Axis::y) * tile_side;

  for (u32 step = 0; step < tile_side; step += tile_rows_at_once) {
    Value y = thread_index(Axis::y) + step;
    if_ (top + y < rows && left + x < columns) { tile[y][x] = in[mul_wide(top + y, columns) + (left + x)]; }
  }
  sync_block();
  for (u32 step = 0; step < tile_side; step += tile_rows_at_once) {
    Value y = thread_index(Axis::y) + step;
    if_ (left + y < columns && top + x < rows) { out[mul_wide(left + y, rows) + (top + x)] = tile[x][y]; }
  }
}

/// `in` has `rows` rows of `columns` elements. `out` must not overlap it.
inline void transpose(const Stream& stream, Span<const f32> in, Span<f32> out, u32 rows, u32 columns) {
  static const auto compiled = kernel("transpose", {.block = {{tile_side, tile_rows_at_once}}}, transpose_kernel);
  require_length("transpose: in", in.size(), u64{rows} * columns);
  require_length("transpose: out", out.size(), in.size());
  stream.launch(compiled, {.grid = {parts_for(columns, tile_side), parts_for(rows, tile_side)}}, in, out, rows,
                columns);
}

}  // namespace samples
