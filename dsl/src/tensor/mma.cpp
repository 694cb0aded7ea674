#include <ptxx/dsl/tensor/mma.hpp>

#include "tensor/arrangement.hpp"

namespace ptxx::detail {
namespace {

// One instruction, for two blocks of sums.
void emit_mma(std::span<const Handle> sums, std::span<const Handle> a, std::span<const Handle> b,
              const emit::Types& types, u32 depth) {
  Builder& builder = Builder::current();
  const emit::Modifiers modifiers{Modifier::sync,        Modifier::aligned, Modifier::m16n8,
                                  depth_modifier(depth), Modifier::row,     Modifier::col};
  builder.emit({Opcode::mma, modifiers, types}, {vector_of(sums), vector_of(a), vector_of(b), vector_of(sums)},
               Effect::writes, true);
  builder.require_support(fmt::format("mma of {}", emit::spelling(types[1])));
}

}  // namespace

void emit_block_access(Opcode opcode, const AnyPointer& row, std::span<const Handle> words, bool transposes) {
  Builder& builder = Builder::current();
  const std::string_view name = emit::spelling(opcode);
  if (row.space() != Space::shared) { builder.refuse(fmt::format("{} needs shared memory", name)); }
  constexpr std::array counts{Modifier::x1, Modifier::x2, Modifier::x4};
  emit::Modifiers modifiers{Modifier::sync, Modifier::aligned, Modifier::m8n8, counts.at(words.size() / 2)};
  if (transposes) { modifiers.push_back(Modifier::trans); }
  modifiers.push_back(Modifier::shared);
  const Mnemonic mnemonic{opcode, modifiers, {emit::Type::b16}};
  if (opcode == Opcode::ldmatrix) {
    builder.emit(mnemonic, {vector_of(words), address_operand(row.address())}, Effect::exchanges, true);
  } else {
    check_writable(row.address());
    builder.emit(mnemonic, {address_operand(row.address()), vector_of(words)}, Effect::writes);
  }
  builder.require_support(name);
}

Handle plain::load_blocks(const AnyPointer& row, u32 count, Transpose transpose, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  std::vector<Handle> words;
  while (words.size() < count) { words.push_back(builder.fresh(Scalar::u32)); }
  emit_block_access(Opcode::ldmatrix, row, words, transpose == Transpose::yes);
  return builder.gather(Layout::array(Scalar::u32, count), words);
}

void plain::store_blocks(const AnyPointer& row, Handle words, Transpose transpose, Location where) {
  const AtLine at{where};
  emit_block_access(Opcode::stmatrix, row, scalars_of(words), transpose == Transpose::yes);
}

void plain::multiply_in_warp(const FragmentWords& sum, const FragmentWords& a, const FragmentWords& b, Location where) {
  const AtLine at{where};
  check_product_shapes("mma", sum.shape(), a.shape(), b.shape());
  const Arrangement sums{sum};
  const Arrangement left{a};
  const Arrangement right{b};
  const emit::Type sum_type = facts_of(sum.kind().format).type;
  const emit::Types types{sum_type, facts_of(a.kind().format).type, facts_of(b.kind().format).type, sum_type};
  // sm_75 has only the instruction of half the depth.
  const u32 blocks = current_target() < sm_80 && a.kind().format == Format::f16_ ? 1 : 2;
  for (u32 along = 0; along < left.along; along += blocks) {
    for (u32 down = 0; down < sums.down; down += 2) {
      for (u32 across = 0; across < sums.along; ++across) {
        emit_mma(sum.words().subspan(sums.first_word(down, across), 2 * sums.block_words),
                 a.words().subspan(left.first_word(down, along), 2 * blocks),
                 b.words().subspan(right.first_word(across, along), blocks), types, blocks * left.block_width);
      }
    }
  }
}

}  // namespace ptxx::detail
