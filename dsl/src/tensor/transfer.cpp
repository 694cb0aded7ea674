// Loading and storing fragments.
#include <ptxx/dsl/control/branch.hpp>
#include <ptxx/dsl/intrinsics/indices.hpp>
#include <ptxx/dsl/values/logic.hpp>
#include <ptxx/dsl/values/operators.hpp>

#include "tensor/arrangement.hpp"

#include <algorithm>

namespace ptxx::detail {
namespace {

// The matrix with a fragment's lines as its rows.
Panels in_lines(const Panels& matrix, MatrixRole role) { return role == MatrixRole::b ? matrix.transposed() : matrix; }

bool moves_in_blocks(FragmentKind kind, const Panels& matrix) {
  return Arrangement{kind, matrix.shape()}.block_words == 1 &&
         (!in_lines(matrix, kind.role).is_transposed || size_of(kind.format) == 2);
}

// Moves some of a warp's lines, from block `first` down, in squares of up to four blocks.
void move_blocks(Opcode opcode, const Arrangement& blocks, u32 first, const Panels& lines,
                 std::span<const Handle> words) {
  const u32 count = lines.shape().rows / block_lines;
  // Each lane's part of the address, by the square's height and width.
  std::array<std::array<std::optional<AnyValue>, 2>, 2> lane_offsets;
  for (u32 down = 0; down < count; down += 2) {
    for (u32 along = 0; along < blocks.along; along += 2) {
      const u32 height = std::min(2U, count - down);
      const u32 width = std::min(2U, blocks.along - along);
      // The registers that one `mma` takes must be neighbours, or the assembler copies them.
      const u32 step_down = blocks.stacked == 1 ? width : 1;
      const u32 step_along = blocks.stacked == 1 ? 1 : height;
      std::optional<AnyValue>& lane_offset = lane_offsets.at(height - 1).at(width - 1);
      if (!lane_offset) {
        const Value below = lane_index() / (block_lines * step_down) % height;
        const Value beside = lane_index() / (block_lines * step_along) % width;
        lane_offset = lines.offset_of((lines.is_transposed ? beside : below) * block_lines + lane_index() % block_lines,
                                      (lines.is_transposed ? below : beside) * block_bytes);
      }
      std::vector<Handle> square(height * width);
      for (u32 block = 0; block < height * width; ++block) {
        square[block] =
            words[blocks.first_word(first + down + block / step_down % height, along + block / step_along % width)];
      }
      const u32 line = (lines.is_transposed ? along : down) * block_lines;
      const u32 byte = (lines.is_transposed ? down : along) * block_bytes;
      const AnyPointer row = lines.origin.as(Scalar::u8) + (*lane_offset ^ (byte % lines.panel_width)) +
                             (byte / lines.panel_width * lines.panel_stride + line * lines.panel_width);
      emit_block_access(opcode, row, square, lines.is_transposed);
    }
  }
}

void move_blocks(Opcode opcode, FragmentKind kind, const Panels& matrix, std::span<const Handle> words) {
  const Arrangement blocks{kind, matrix.shape()};
  const Panels lines = in_lines(matrix, kind.role);
  if (kind.holder == MatrixHolder::warp) { return move_blocks(opcode, blocks, 0, lines, words); }
  constexpr u32 warps = warpgroup_rows / warp_rows;
  const u32 length = lines.shape().columns;
  for (u32 slab = 0; slab < blocks.down / 2; ++slab) {
    move_blocks(opcode, blocks, 2 * slab, lines.tile({warp_rows, length}, warp_index() % warps + slab * warps, 0, {}),
                words);
  }
}

// Calls `visit(index, row, column)` for each of the thread's elements.
template <class Visit>
void for_each_element(const FragmentWords& fragment, const Visit& visit) {
  for (u32 index = 0; index < fragment.size(); ++index) {
    const Value row = fragment.coordinate(index, true, {});
    visit(index, row, fragment.coordinate(index, false, {}));
  }
}

// Calls `visit(index, pointer)` on the device, for each of the thread's elements that the matrix has.
template <class Visit>
void for_each_within(const FragmentWords& fragment, const Strided& matrix, const Visit& visit) {
  const Arrangement blocks{fragment};
  const Value first_row = fragment.coordinate(0, true, {});
  const Strided own = matrix.from(first_row, fragment.coordinate(0, false, {}), {});
  for (u32 index = 0; index < fragment.size(); ++index) {
    const std::pair<u32, u32> distance = blocks.distance_of(index);
    const AnyPointer element = own.origin + distance.first * own.row_stride + distance.second * own.column_stride;
    if_ (distance.first < own.rows && distance.second < own.columns) { visit(index, element); }
  }
}

}  // namespace

FragmentWords::FragmentWords(FragmentKind kind, const Panels& matrix, Location where)
    : FragmentWords(kind, matrix.shape()) {
  const AtLine at{where};
  if (moves_in_blocks(kind, matrix)) {
    words_.resize(Arrangement{*this}.words());
    std::ranges::generate(words_, [] { return Builder::current().fresh(Scalar::u32); });
    move_blocks(Opcode::ldmatrix, kind, matrix, words_);
    return;
  }
  words_ = FragmentWords{kind, shape_, where}.words_;
  for_each_element(*this, [&](u32 index, const Value<u32>& row, const Value<u32>& column) {
    set(index, AnyValue{*matrix.at(row, column, where)}, where);
  });
}

FragmentWords::FragmentWords(FragmentKind kind, MatrixShape shape, const Strided& matrix, Location where)
    : FragmentWords(kind, shape, where) {
  const AtLine at{where};
  for_each_within(*this, matrix, [&](u32 index, const AnyPointer& element) { set(index, AnyValue{*element}, where); });
}

void FragmentWords::store(const Panels& matrix, Location where) const {
  const AtLine at{where};
  if (matrix.shape() != shape_) {
    Builder::current().refuse(fmt::format("a fragment of {} cannot fill a matrix of {}; take a tile of the larger",
                                          describe(shape_), describe(matrix.shape())));
  }
  if (current_target() >= sm_90 && moves_in_blocks(kind_, matrix)) {
    return move_blocks(Opcode::stmatrix, kind_, matrix, words_);
  }
  for_each_element(*this, [&](u32 index, const Value<u32>& row, const Value<u32>& column) {
    *matrix.at(row, column, where) = get(index, matrix.origin.element(), where);
  });
}

void FragmentWords::store(const Strided& matrix, Location where) const {
  const AtLine at{where};
  std::vector<Handle> values(size());
  for (u32 index = 0; index < size(); ++index) { values[index] = get(index, matrix.origin.element(), where); }
  for_each_within(*this, matrix, [&](u32 index, const AnyPointer& element) { *element = values[index]; });
}

}  // namespace ptxx::detail
