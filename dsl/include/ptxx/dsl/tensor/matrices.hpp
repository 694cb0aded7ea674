// Matrices in memory, from which fragments are loaded and to which they are stored.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>
#include <ptxx/emit/tensor.hpp>

namespace ptxx {

/// The size of a matrix, known while tracing.
struct MatrixShape {
  u32 rows = 0;
  u32 columns = 0;

  friend bool operator==(MatrixShape, MatrixShape) = default;
};

namespace detail {

// The plain form of a `SharedMatrix`. Lines are what is contiguous: its rows, or its columns if it is transposed.
struct Panels {
  AnyPointer origin;
  // How many bytes into its panel a tile begins that is narrower than one.
  AnyValue skew;
  u32 lines = 0;
  u32 line_bytes = 0;
  u32 panel_width = 0;
  u32 panel_stride = 0;
  bool is_transposed = false;

  static Panels allocate(Layout element, MatrixShape shape, Swizzle swizzle, Location where);
  static Panels over(const AnyPointer& data, MatrixShape shape, Swizzle swizzle, Location where);

  [[nodiscard]] MatrixShape shape() const;
  [[nodiscard]] Panels transposed() const;
  [[nodiscard]] Panels tile(MatrixShape part, const Value<u32>& down, const Value<u32>& across, Location where) const;
  [[nodiscard]] Value<u32> offset_of(const Value<u32>& line, const Value<u32>& byte) const;
  [[nodiscard]] AnyPointer at(const Value<u32>& row, const Value<u32>& column, Location where) const;
};

// The plain form of a `MatrixView`.
struct Strided {
  AnyPointer origin;
  AnyValue rows;
  AnyValue columns;
  AnyValue row_stride;
  AnyValue column_stride;

  [[nodiscard]] Strided transposed() const { return {origin, columns, rows, column_stride, row_stride}; }
  [[nodiscard]] Strided from(const Value<u32>& row, const Value<u32>& column, Location where) const;
};

}  // namespace detail

/// A matrix in shared memory, laid out as tensor copies write it and as tensor cores read it without bank conflicts.
/// Its columns are cut into panels as wide as the swizzle, or 16 bytes wide without one, and each panel holds all rows.
template <class T>
class SharedMatrix {
 public:
  /// Takes its memory with `shared`. Rows come in eights, and fill whole panels.
  explicit SharedMatrix(MatrixShape shape, Swizzle swizzle = Swizzle::bytes_128, Location where = Location::current())
      : panels_(detail::Panels::allocate(layout_of<T>(), shape, swizzle, where)) {}
  /// In memory of your own, which is aligned to eight rows of a panel.
  SharedMatrix(const Shared<T>& data, MatrixShape shape, Swizzle swizzle, Location where = Location::current())
      : panels_(detail::Panels::over(data, shape, swizzle, where)) {}
  SharedMatrix(detail::Adopt /*tag*/, const detail::Panels& panels) : panels_(panels) {}

  /// Its rows and columns.
  [[nodiscard]] MatrixShape shape() const { return panels_.shape(); }
  /// The same memory, with rows and columns exchanged.
  [[nodiscard]] SharedMatrix transposed() const { return {detail::Adopt{}, panels_.transposed()}; }
  /// Cuts it into tiles of this shape, and gives the one that is so many tiles down and across.
  [[nodiscard]] SharedMatrix tile(MatrixShape part, const Value<u32>& down, const Value<u32>& across,
                                  Location where = Location::current()) const {
    return {detail::Adopt{}, panels_.tile(part, down, across, where)};
  }
  /// Where an element is. Its neighbours follow it up to the next multiple of 16 bytes.
  [[nodiscard]] Shared<T> at(const Value<u32>& row, const Value<u32>& column,
                             Location where = Location::current()) const {
    return {panels_.at(row, column, where), where};
  }

  [[nodiscard]] const detail::Panels& plain() const { return panels_; }

 private:
  detail::Panels panels_;
};

/// A row-major matrix in any memory, whose size the device may choose. Fragments read zeros beyond its edges, and write
/// nothing there.
template <class T>
class MatrixView {
 public:
  /// `pitch` counts the elements from one row to the next.
  template <Space Where>
  MatrixView(const Pointer<Where, T>& data, const Value<u32>& rows, const Value<u32>& columns, const Value<u64>& pitch)
      : strided_{data, rows, columns, pitch, Value<u64>{1}} {}
  MatrixView(detail::Adopt /*tag*/, const detail::Strided& strided) : strided_(strided) {}

  /// The same memory, with rows and columns exchanged.
  [[nodiscard]] MatrixView transposed() const { return {detail::Adopt{}, strided_.transposed()}; }
  /// What lies from this row and column on, which may be nothing.
  [[nodiscard]] MatrixView from(const Value<u32>& row, const Value<u32>& column,
                                Location where = Location::current()) const {
    return {detail::Adopt{}, strided_.from(row, column, where)};
  }

  [[nodiscard]] const detail::Strided& plain() const { return strided_; }

 private:
  detail::Strided strided_;
};

}  // namespace ptxx
