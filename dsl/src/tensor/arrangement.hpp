// Which register holds which part of a fragment.
#pragma once

#include <ptxx/dsl/tensor/fragment.hpp>

#include "constructs/access.hpp"

#include <fmt/core.h>

namespace ptxx::detail {

inline constexpr u32 block_lines = 8;
inline constexpr u32 lanes_in_line = 4;
inline constexpr u32 block_bytes = 16;
// One instruction multiplies lines of this length.
inline constexpr u32 step_bytes = 2 * block_bytes;
inline constexpr u32 warp_rows = 2 * block_lines;
inline constexpr u32 warpgroup_rows = 4 * warp_rows;

struct FormatFacts {
  emit::Type type;
  // What holds one element.
  Scalar scalar;
};

FormatFacts facts_of(Format format);
inline u32 size_of(Format format) { return ptxx::size_of(facts_of(format).scalar); }

// A fragment consists of blocks of eight lines, each of which four lanes share. Lines are the columns of a second
// operand, and otherwise the rows. The counts are those of one warp.
struct Arrangement {
  // Refuses a shape that does not suit the kind.
  Arrangement(FragmentKind its_kind, MatrixShape shape);
  explicit Arrangement(const FragmentWords& fragment) : Arrangement(fragment.kind(), fragment.shape()) {}

  [[nodiscard]] u32 words() const { return down * along * block_words; }
  [[nodiscard]] u32 first_word(u32 block_down, u32 block_along) const {
    return ((block_down / stacked * along + block_along) * stacked + block_down % stacked) * block_words;
  }

  // How many rows and columns a thread's element lies beyond its first.
  [[nodiscard]] std::pair<u32, u32> distance_of(u32 element) const;

  FragmentKind kind;
  u32 down;
  u32 along;
  // How many blocks lie under each other in one instruction.
  u32 stacked;
  // The elements in a block's line, and the registers of a lane in a block.
  u32 block_width;
  u32 block_words;
};

inline std::string describe(MatrixShape shape) { return fmt::format("{} x {}", shape.rows, shape.columns); }

// Each refuses shapes that do not fit.
void check_product_shapes(std::string_view call, MatrixShape sum, MatrixShape a, MatrixShape b);
void check_tile(MatrixShape whole, MatrixShape part, u64 down, u64 across);

// `{first, second, ...}`.
emit::Operand vector_of(std::span<const Handle> words);
// The `k16` of an instruction's shape, for lines of this many elements.
Modifier depth_modifier(u32 elements);

// `ldmatrix` and `stmatrix`, which write and read these registers.
void emit_block_access(Opcode opcode, const AnyPointer& row, std::span<const Handle> words, bool transposes);

}  // namespace ptxx::detail
