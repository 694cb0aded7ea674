// Matrices that are spread over the registers of a warp, or of four.
#pragma once

#include <ptxx/dsl/tensor/formats.hpp>
#include <ptxx/dsl/tensor/matrices.hpp>

namespace ptxx {

/// A matrix's place in `sum += a * b`.
enum class MatrixRole : u8 { a, b, sum };

/// The threads that hold a matrix between them.
enum class MatrixHolder : u8 { warp, warpgroup };

namespace detail {

struct FragmentKind {
  MatrixRole role;
  Format format;
  MatrixHolder holder;
};

// The plain form of a `Fragment`.
class FragmentWords {
 public:
  FragmentWords(FragmentKind kind, MatrixShape shape, Location where);
  FragmentWords(FragmentKind kind, const Panels& matrix, Location where);
  FragmentWords(FragmentKind kind, MatrixShape shape, const Strided& matrix, Location where);
  // The same numbers in another role or format.
  FragmentWords(FragmentKind kind, const FragmentWords& other, Location where);
  // A move copies too: code that was traced before it may run again, and still names the old registers.
  FragmentWords(const FragmentWords& other) : FragmentWords(other.kind_, other, {}) {}
  FragmentWords& operator=(const FragmentWords& other);
  ~FragmentWords() = default;

  [[nodiscard]] FragmentKind kind() const { return kind_; }
  [[nodiscard]] MatrixShape shape() const { return shape_; }
  [[nodiscard]] std::span<const Handle> words() const { return words_; }
  [[nodiscard]] u32 size() const;
  [[nodiscard]] Value<u32> coordinate(u32 index, bool is_row, Location where) const;
  [[nodiscard]] Handle get(u32 index, Layout element, Location where) const;
  void set(u32 index, Handle element, Location where);
  [[nodiscard]] FragmentWords tile(MatrixShape part, u32 down, u32 across, Location where) const;
  void store(const Panels& matrix, Location where) const;
  void store(const Strided& matrix, Location where) const;

 private:
  FragmentWords(FragmentKind kind, MatrixShape shape) : kind_(kind), shape_(shape) {}
  void declare(std::span<const Handle> values);

  FragmentKind kind_;
  MatrixShape shape_;
  std::vector<Handle> words_;
};

template <class T, class Stored>
constexpr bool check_matrix_holds() {
  static_assert(std::same_as<T, std::remove_const_t<Stored>>,
                "ptxx: a fragment and its memory need one type; write converted<T>() to change an accumulator's");
  return true;
}

}  // namespace detail

/// A matrix of which each thread holds some elements in registers. Like a `Var`, it can be assigned, and a copy is a
/// new one. All its threads must load and store it together.
template <MatrixRole Role, class T, MatrixHolder Holder>
class Fragment {
  static constexpr detail::FragmentKind kind{Role, detail::format_of<T>, Holder};
  static_assert(Role == MatrixRole::sum || detail::is_operand_format(kind.format),
                "ptxx: an operand's fragment holds f16, bf16, tf32, i8, u8, e4m3 or e5m2");
  static_assert(Role != MatrixRole::sum || detail::is_sum_format(kind.format),
                "ptxx: an accumulator holds f32, i32, f16 or bf16");
  static_assert(Role != MatrixRole::b || Holder == MatrixHolder::warp,
                "ptxx: a warpgroup keeps its second operand in a SharedMatrix");

 public:
  /// Zeros.
  explicit Fragment(MatrixShape shape, Location where = Location::current()) : words_(kind, shape, where) {}
  /// Loads a whole matrix, with `ldmatrix` where that can.
  template <class Stored>
  explicit Fragment(const SharedMatrix<Stored>& matrix, Location where = Location::current())
      : words_(kind, matrix.plain(), where) {
    static_assert(detail::check_matrix_holds<T, Stored>());
  }
  /// Loads the first rows and columns of a matrix, element by element.
  template <class Stored>
  Fragment(MatrixShape shape, const MatrixView<Stored>& matrix, Location where = Location::current())
      : words_(kind, shape, matrix.plain(), where) {
    static_assert(detail::check_matrix_holds<T, Stored>());
  }
  Fragment(detail::Adopt /*tag*/, const detail::FragmentWords& words) : words_(words) {}

  /// The size of the whole matrix.
  [[nodiscard]] MatrixShape shape() const { return words_.shape(); }
  /// How many elements each thread holds.
  [[nodiscard]] u32 size() const { return words_.size(); }
  /// Where this thread's element is in the matrix.
  [[nodiscard]] Value<u32> row(u32 index, Location where = Location::current()) const {
    return words_.coordinate(index, true, where);
  }
  [[nodiscard]] Value<u32> column(u32 index, Location where = Location::current()) const {
    return words_.coordinate(index, false, where);
  }
  /// One of this thread's elements.
  [[nodiscard]] Value<T> get(u32 index, Location where = Location::current()) const {
    return {detail::Adopt{}, words_.get(index, layout_of<T>(), where)};
  }
  /// Assigns one of them.
  void set(u32 index, const Value<T>& element, Location where = Location::current()) {
    words_.set(index, element, where);
  }

  /// Cuts it into tiles of this shape, and copies the one that is so many tiles down and across.
  [[nodiscard]] Fragment tile(MatrixShape part, u32 down, u32 across, Location where = Location::current()) const {
    return {detail::Adopt{}, words_.tile(part, down, across, where)};
  }
  /// An accumulator with each element converted.
  template <class U>
  [[nodiscard]] Fragment<Role, U, Holder> converted(Location where = Location::current()) const {
    static_assert(Role == MatrixRole::sum, "ptxx: only an accumulator can be converted");
    return {detail::Adopt{}, {{Role, detail::format_of<U>, Holder}, words_, where}};
  }
  /// An accumulator, converted to `f16` or `bf16`, as the first operand of another product.
  template <class U>
  [[nodiscard]] Fragment<MatrixRole::a, U, Holder> as_operand(Location where = Location::current()) const {
    static_assert(Role == MatrixRole::sum && sizeof(U) == 2,
                  "ptxx: only an accumulator becomes an operand in place, and only one of f16 or bf16");
    return {detail::Adopt{}, {{MatrixRole::a, detail::format_of<U>, Holder}, words_, where}};
  }

  /// Fills a matrix of the same shape, with `stmatrix` where that can.
  template <class Stored>
  void store(const SharedMatrix<Stored>& matrix, Location where = Location::current()) const {
    static_assert(detail::check_matrix_holds<T, Stored>());
    words_.store(matrix.plain(), where);
  }
  /// Fills the first rows and columns of a matrix, element by element.
  template <class Stored>
  void store(const MatrixView<Stored>& matrix, Location where = Location::current()) const {
    static_assert(!std::is_const_v<Stored>, "ptxx: this memory is read-only; drop the const");
    static_assert(detail::check_matrix_holds<T, Stored>());
    words_.store(matrix.plain(), where);
  }

  [[nodiscard]] const detail::FragmentWords& plain() const { return words_; }

 private:
  detail::FragmentWords words_;
};

/// A warp's first operand: a multiple of 16 rows, each a multiple of 32 bytes.
template <class T>
using FragmentA = Fragment<MatrixRole::a, T, MatrixHolder::warp>;
/// A warp's second operand: a multiple of 8 columns, each a multiple of 32 bytes.
template <class T>
using FragmentB = Fragment<MatrixRole::b, T, MatrixHolder::warp>;
/// A warp's sums: a multiple of 16 rows and of 8 columns.
template <class T>
using WarpAccumulator = Fragment<MatrixRole::sum, T, MatrixHolder::warp>;
/// The same for a warpgroup, whose rows are a multiple of 64.
template <class T>
using WarpgroupFragmentA = Fragment<MatrixRole::a, T, MatrixHolder::warpgroup>;
template <class T>
using WarpgroupAccumulator = Fragment<MatrixRole::sum, T, MatrixHolder::warpgroup>;

}  // namespace ptxx
