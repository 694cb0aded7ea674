// A fragment's elements, and new fragments made from old ones.
#include <ptxx/dsl/intrinsics/bits.hpp>
#include <ptxx/dsl/intrinsics/half_pairs.hpp>
#include <ptxx/dsl/intrinsics/indices.hpp>
#include <ptxx/dsl/values/operators.hpp>

#include "tensor/arrangement.hpp"

#include <algorithm>

namespace ptxx::detail {
namespace {

Scalar word_type_of(Format format) { return size_of(format) == sizeof(u32) ? facts_of(format).scalar : Scalar::u32; }
u32 elements_in_word(Format format) { return sizeof(u32) / size_of(format); }

// A `wgmma` goes on reading its operand, so the passes must not let it read the copy's source instead.
void move_word(FragmentKind kind, Handle to, Handle from, Effect effect) {
  Builder& builder = Builder::current();
  builder.move(to, from, effect);
  builder.code.steps[builder.position() - 1].foreign =
      kind.holder == MatrixHolder::warpgroup && kind.role == MatrixRole::a;
}

void check_element(const FragmentWords& fragment, u32 index) {
  if (index >= fragment.size()) {
    Builder::current().refuse(
        fmt::format("each thread holds {} elements of this fragment, so there is no {}", fragment.size(), index));
  }
}

Handle converted_pair(Handle low, Handle high, Scalar half) {
  Builder& builder = Builder::current();
  if (low.layout() != Scalar::f32 || builder.module.target < sm_80) {
    return member_of(packed_halves(convert_to(low, half), convert_to(high, half)), 0);
  }
  const Mnemonic both{Opcode::cvt, {Modifier::rn}, {pair_type(Layout::pair_of(half)), emit::Type::f32}};
  return builder.compute(Scalar::u32, both, {high, low});
}

std::vector<Handle> words_in_format(const FragmentWords& fragment, Format format) {
  std::vector<Handle> words;
  if (format == fragment.kind().format) {
    for (const Handle word : fragment.words()) { words.push_back(read_variable(word)); }
    return words;
  }
  const auto element = [&](u32 index) { return fragment.get(index, facts_of(fragment.kind().format).scalar, {}); };
  const Scalar scalar = facts_of(format).scalar;
  for (u32 index = 0; index < fragment.size(); index += elements_in_word(format)) {
    const Handle first = element(index);
    words.push_back(is_half(scalar) ? converted_pair(first, element(index + 1), scalar) : convert_to(first, scalar));
  }
  return words;
}

}  // namespace

FragmentWords::FragmentWords(FragmentKind kind, MatrixShape shape, Location where) : FragmentWords(kind, shape) {
  const AtLine at{where};
  declare(std::vector<Handle>(Arrangement{kind, shape}.words(), zeroed(word_type_of(kind.format))));
}

FragmentWords::FragmentWords(FragmentKind kind, const FragmentWords& other, Location where)
    : FragmentWords(kind, other.shape_) {
  const AtLine at{where};
  static_cast<void>(Arrangement{*this});
  declare(words_in_format(other, kind.format));
}

void FragmentWords::declare(std::span<const Handle> values) {
  for (const Handle value : values) {
    words_.push_back(Builder::current().fresh(word_type_of(kind_.format)));
    move_word(kind_, words_.back(), value, Effect::none);
  }
}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): each register is moved onto itself
FragmentWords& FragmentWords::operator=(const FragmentWords& other) {
  if (shape_ != other.shape_) {
    Builder::current().refuse_soon(
        fmt::format("a fragment of {} cannot be assigned one of {}", describe(shape_), describe(other.shape_)));
    return *this;
  }
  for (std::size_t word = 0; word < words_.size(); ++word) {
    move_word(kind_, words_[word], other.words_.at(word), Effect::assigns);
  }
  return *this;
}

u32 FragmentWords::size() const { return static_cast<u32>(words_.size()) * elements_in_word(kind_.format); }

Value<u32> FragmentWords::coordinate(u32 index, bool is_row, Location where) const {
  const AtLine at{where};
  check_element(*this, index);
  const Arrangement blocks{*this};
  const auto [rows, columns] = blocks.distance_of(index);
  const u32 distance = is_row ? rows : columns;
  if (is_row == (kind_.role == MatrixRole::b)) {
    return lane_index() % lanes_in_line * (blocks.block_width / lanes_in_line) + distance;
  }
  const u32 warps = kind_.holder == MatrixHolder::warp ? 1 : warpgroup_rows / warp_rows;
  return warp_index() % warps * warp_rows + lane_index() / lanes_in_line + distance;
}

Handle FragmentWords::get(u32 index, Layout element, Location where) const {
  const AtLine at{where};
  check_element(*this, index);
  const u32 count = elements_in_word(kind_.format);
  const Handle word = read_variable(words_[index / count]);
  if (count == 1) { return reinterpret_as(word, element); }
  return member_of(reinterpret_as(word, Layout::array(element, count)), index % count);
}

void FragmentWords::set(u32 index, Handle element, Location where) {
  const AtLine at{where};
  check_element(*this, index);
  const u32 count = elements_in_word(kind_.format);
  const u32 bytes = size_of(kind_.format);
  const Handle word = words_[index / count];
  const Handle value = count == 1 ? reinterpret_as(element, word.layout())
                                  : with_bytes(read_variable(word), reinterpret_as(element, integer_of_size(bytes)),
                                               index % count * bytes, bytes);
  move_word(kind_, word, value, Effect::assigns);
}

FragmentWords FragmentWords::tile(MatrixShape part, u32 down, u32 across, Location where) const {
  const AtLine at{where};
  check_tile(shape_, part, down, across);
  if (kind_.role == MatrixRole::b) { std::swap(down, across); }
  const Arrangement whole{*this};
  const Arrangement own{kind_, part};
  std::vector<Handle> values(own.words());
  for (u32 line = 0; line < own.down; ++line) {
    for (u32 along = 0; along < own.along; ++along) {
      std::copy_n(&words_[whole.first_word(down * own.down + line, across * own.along + along)], own.block_words,
                  &values[own.first_word(line, along)]);
    }
  }
  FragmentWords cut{kind_, part};
  cut.declare(values);
  return cut;
}

}  // namespace ptxx::detail
