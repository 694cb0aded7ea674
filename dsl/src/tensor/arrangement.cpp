#include "tensor/arrangement.hpp"

#include <bit>

namespace ptxx::detail {

FormatFacts facts_of(Format format) {
  using emit::Type;
  constexpr auto facts = std::to_array<FormatFacts>({
      {Type::e4m3, Scalar::u8},
      {Type::e5m2, Scalar::u8},
      {Type::s8, Scalar::i8},
      {Type::u8, Scalar::u8},
      {Type::tf32, Scalar::u32},
      {Type::bf16, Scalar::bf16},
      {Type::f16, Scalar::f16},
      {Type::f32, Scalar::f32},
      {Type::s32, Scalar::i32},
  });
  return facts.at(static_cast<u8>(format));
}

Arrangement::Arrangement(FragmentKind its_kind, MatrixShape shape)
    : kind(its_kind),
      stacked(kind.role == MatrixRole::b ? 1 : 2),
      block_width(kind.role == MatrixRole::sum ? block_lines : block_bytes / size_of(kind.format)),
      block_words(block_width * size_of(kind.format) / block_bytes) {
  const u32 warps = kind.holder == MatrixHolder::warp ? 1 : warpgroup_rows / warp_rows;
  const auto lined = [&](MatrixShape own) {
    return kind.role == MatrixRole::b ? MatrixShape{own.columns, own.rows} : own;
  };
  const MatrixShape unit{warps * stacked * block_lines, (kind.role == MatrixRole::sum ? 1 : 2) * block_width};
  const auto [lines, length] = lined(shape);
  if (lines == 0 || length == 0 || lines % unit.rows != 0 || length % unit.columns != 0) {
    Builder::current().refuse(fmt::format("this fragment cannot be {}; it is made of whole tiles of {}",
                                          describe(shape), describe(lined(unit))));
  }
  down = lines / warps / block_lines;
  along = length / block_width;
  constexpr u32 max_registers = 255;
  if (u64{down} * along * block_words > max_registers) {
    Builder::current().refuse(
        fmt::format("a fragment of {} needs more than a thread's {} registers", describe(shape), max_registers));
  }
}

std::pair<u32, u32> Arrangement::distance_of(u32 element) const {
  const u32 own_width = block_width / lanes_in_line;
  const u32 block = element / own_width;
  const u32 stack = block / stacked;
  const u32 stack_lines = kind.holder == MatrixHolder::warp ? stacked * block_lines : warpgroup_rows;
  const u32 line = stack / along * stack_lines + block % stacked * block_lines;
  const u32 within_line = stack % along * block_width + element % own_width;
  return kind.role == MatrixRole::b ? std::pair{within_line, line} : std::pair{line, within_line};
}

void check_product_shapes(std::string_view call, MatrixShape sum, MatrixShape a, MatrixShape b) {
  if (a.columns != b.rows || sum != MatrixShape{a.rows, b.columns}) {
    Builder::current().refuse(fmt::format("{} cannot multiply {} by {} into {}; it needs M x K, K x N and M x N", call,
                                          describe(a), describe(b), describe(sum)));
  }
}

void check_tile(MatrixShape whole, MatrixShape part, u64 down, u64 across) {
  if (part.rows == 0 || part.columns == 0 || down >= whole.rows / part.rows || across >= whole.columns / part.columns) {
    Builder::current().refuse(
        fmt::format("a matrix of {} has no tile ({}, {}) of {}", describe(whole), down, across, describe(part)));
  }
}

emit::Operand vector_of(std::span<const Handle> words) {
  emit::Operand vector{.kind = emit::Operand::Kind::vector};
  for (const Handle word : words) { vector.items.push_back(Builder::current().in_register(word)); }
  return vector;
}

Modifier depth_modifier(u32 elements) {
  return static_cast<Modifier>(static_cast<int>(Modifier::k4) + std::countr_zero(elements / 4));
}

}  // namespace ptxx::detail
