// Where the elements of matrices in memory are.
#include <ptxx/dsl/memory/shared.hpp>
#include <ptxx/dsl/values/operators.hpp>

#include "tensor/arrangement.hpp"

#include <bit>

namespace ptxx::detail {
namespace {

AnyPointer moved_by_bytes(const AnyPointer& pointer, const Value<u32>& bytes) {
  return (pointer.as(Scalar::u8) + bytes).as(pointer.element());
}

}  // namespace

Panels Panels::allocate(Layout element, MatrixShape shape, Swizzle swizzle, Location where) {
  const std::size_t count = std::size_t{shape.rows} * shape.columns;
  return over(shared(element, count, block_lines * swizzle_bytes(swizzle), where), shape, swizzle, where);
}

Panels Panels::over(const AnyPointer& data, MatrixShape shape, Swizzle swizzle, Location where) {
  const AtLine at{where};
  const u32 size = data.element().size();
  const u32 width = swizzle_bytes(swizzle);
  const u64 line_bytes = u64{shape.columns} * size;
  if (!std::has_single_bit(size) || size > block_bytes) {
    Builder::current().refuse(fmt::format("a SharedMatrix holds elements of 1, 2, 4, 8 or 16 bytes, not {}", size));
  }
  if (shape.rows == 0 || line_bytes == 0 || line_bytes > Arena::max_bytes / shape.rows) {
    Builder::current().refuse(
        fmt::format("a SharedMatrix of {} is empty or larger than {} bytes", describe(shape), Arena::max_bytes));
  }
  if (shape.rows % block_lines != 0 || line_bytes % width != 0) {
    Builder::current().refuse(
        fmt::format("a SharedMatrix of {} needs a multiple of {} rows and, with this swizzle, of {} columns",
                    describe(shape), block_lines, width / size));
  }
  return {data, Value<u32>{0}, shape.rows, static_cast<u32>(line_bytes), width, shape.rows * width};
}

MatrixShape Panels::shape() const {
  const u32 length = line_bytes / origin.element().size();
  return is_transposed ? MatrixShape{length, lines} : MatrixShape{lines, length};
}

Panels Panels::transposed() const {
  Panels other = *this;
  other.is_transposed = !is_transposed;
  return other;
}

Panels Panels::tile(MatrixShape part, const Value<u32>& down, const Value<u32>& across, Location where) const {
  const AtLine at{where};
  check_tile(shape(), part, down.constant_bits().value_or(0), across.constant_bits().value_or(0));
  Panels cut = *this;
  cut.lines = is_transposed ? part.columns : part.rows;
  cut.line_bytes = (is_transposed ? part.rows : part.columns) * origin.element().size();
  const bool whole_panels = cut.line_bytes % panel_width == 0;
  if (cut.lines % block_lines != 0 || cut.line_bytes < block_bytes ||
      (!whole_panels && panel_width % cut.line_bytes != 0)) {
    Builder::current().refuse(
        fmt::format("a tile of {} does not suit this SharedMatrix; in memory it needs a multiple of {} rows, each a "
                    "multiple of {} bytes or a power of two from {} on",
                    describe(part), block_lines, panel_width, block_bytes));
  }
  const Value<u32>& along = is_transposed ? down : across;
  const Value first_panel = whole_panels ? Value<u32>{along * (cut.line_bytes / panel_width)}
                                         : Value<u32>{along / (panel_width / cut.line_bytes)};
  cut.origin = moved_by_bytes(moved_by_bytes(origin, (is_transposed ? across : down) * (cut.lines * panel_width)),
                              first_panel * panel_stride);
  if (!whole_panels) { cut.skew = skew ^ (along * cut.line_bytes % panel_width); }
  return cut;
}

Value<u32> Panels::offset_of(const Value<u32>& line, const Value<u32>& byte) const {
  const auto swizzle = static_cast<Swizzle>(std::countr_zero(panel_width / block_bytes));
  const Value line_start = line * panel_width;
  return byte / panel_width * panel_stride + (swizzled_address(line_start, swizzle) ^ (byte % panel_width) ^ skew);
}

AnyPointer Panels::at(const Value<u32>& row, const Value<u32>& column, Location where) const {
  const AtLine at{where};
  if (row.constant_bits() >= shape().rows || column.constant_bits() >= shape().columns) {
    Builder::current().refuse(fmt::format("this row or column is outside a matrix of {}", describe(shape())));
  }
  const u32 size = origin.element().size();
  return moved_by_bytes(origin, is_transposed ? offset_of(column, row * size) : offset_of(row, column * size));
}

Strided Strided::from(const Value<u32>& row, const Value<u32>& column, Location where) const {
  const AtLine at{where};
  return {origin + (row * row_stride + column * column_stride), rows - min(rows, row), columns - min(columns, column),
          row_stride, column_stride};
}

}  // namespace ptxx::detail
