// Values as bytes: packing scalars into words, unpacking them, and `bit_cast`.
#include <ptxx/dsl/intrinsics/half_pairs.hpp>

#include <fmt/core.h>

#include <algorithm>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {
namespace {

using emit::Operand;

// Between scalars of one size.
Handle same_bits(Handle value, Scalar to) {
  Builder& builder = Builder::current();
  const Leaf leaf = builder.leaf(value);
  const Scalar from = leaf.type.scalar;
  if (from == to || (!is_float(from) && !is_float(to))) { return convert_to(value, to); }
  if (leaf.shape == Shape::constant) { return builder.constant(to, leaf.bits); }
  if (is_half(from) && is_half(to)) { return retyped(value, to); }
  if (is_half(from)) { return builder.compute(to, {Opcode::cvt, {}, {arithmetic_type(to), memory_type(to)}}, {value}); }
  if (is_half(to)) { return builder.compute(to, {Opcode::cvt, {}, {emit::Type::u16, emit::Type::u32}}, {value}); }
  return builder.compute(to, {Opcode::mov, {}, {bits_type(to)}}, {value});
}

std::pair<Handle, Handle> halves_of(Handle wide) {
  Builder& builder = Builder::current();
  const Handle low = builder.fresh(Scalar::u32);
  const Handle high = builder.fresh(Scalar::u32);
  builder.emit(
      {Opcode::mov, {}, {emit::Type::b64}},
      {Operand::group(Operand::Kind::vector, {builder.operand(low), builder.operand(high)}), builder.in_register(wide)},
      Effect::none, true);
  return {low, high};
}

Handle joined(Scalar scalar, Handle low, Handle high) {
  Builder& builder = Builder::current();
  const Handle wide = builder.fresh(scalar);
  builder.emit({Opcode::mov, {}, {emit::Type::b64}},
               {builder.operand(wide),
                Operand::group(Operand::Kind::vector, {builder.in_register(low), builder.in_register(high)})},
               Effect::none, true);
  return wide;
}

// The narrow integer at a byte offset in a word.
Handle bytes_at(Handle word, u32 offset, Scalar scalar) {
  const u32 bytes = size_of(scalar);
  constexpr u32 sign_of = 8;
  constexpr u32 zero_byte = 4;
  const u32 filler = is_signed(scalar) ? sign_of | (offset + bytes - 1) : zero_byte;
  u32 selector = 0;
  for (u32 byte = 0; byte < sizeof(u32); ++byte) { selector |= (byte < bytes ? offset + byte : filler) << 4 * byte; }
  return retyped(retyped(permuted_bytes(word, evaluate(0U), evaluate(selector)), promoted(scalar)), scalar);
}

Scalar integer_like(Scalar scalar) { return integer_of_size(size_of(scalar), is_signed(scalar)); }

void write_scalar(std::span<Handle> words, u32 word_bytes, u32 offset, Handle scalar) {
  const u32 bytes = scalar.layout().size();
  if (bytes == sizeof(u64)) {
    const auto [low, high] = halves_of(scalar);
    write_scalar(words, word_bytes, offset, low);
    write_scalar(words, word_bytes, offset + 4, high);
    return;
  }
  const Handle bits = same_bits(scalar, integer_of_size(bytes));
  Handle& word = words[offset / word_bytes];
  if (bytes <= word_bytes) {
    word = with_bytes(word, bits, offset % word_bytes, bytes);
    return;
  }
  for (u32 done = 0; done < bytes; done += word_bytes) {
    words[(offset + done) / word_bytes] = bytes_at(bits, done, integer_of_size(word_bytes));
  }
}

Handle read_scalar(std::span<const Handle> words, u32 word_bytes, u32 offset, Scalar scalar) {
  const u32 bytes = size_of(scalar);
  if (bytes == sizeof(u64)) {
    const Handle low = read_scalar(words, word_bytes, offset, Scalar::u32);
    return joined(scalar, low, read_scalar(words, word_bytes, offset + 4, Scalar::u32));
  }
  Handle word = words[offset / word_bytes];
  if (bytes < word_bytes) {
    const Handle piece = same_bits(bytes_at(word, offset % word_bytes, integer_like(scalar)), scalar);
    if (scalar == Scalar::boolean || word_bytes != sizeof(u32)) { return piece; }
    Builder::current().facts(piece).bits = offset % word_bytes;
    return shaped(piece, Shape::piece, word);
  }
  for (u32 done = word_bytes; done < bytes; done += word_bytes) {
    word = with_bytes(word, words[(offset + done) / word_bytes], done, word_bytes);
  }
  return same_bits(retyped(word, integer_of_size(bytes)), scalar);
}

// If the leaves from `index` on are the pieces of one word in their old places, that word. They are then skipped.
std::optional<Handle> original_word(Handle value, u32& index) {
  Builder& builder = Builder::current();
  const std::span<const Layout::Leaf> leaves = value.layout().leaves();
  const u32 start = leaves[index].offset;
  const u32 word = builder.leaf(value, index).first;
  u32 next = index;
  for (u32 done = 0; done < sizeof(u32); done += size_of(leaves[next++].scalar)) {
    if (start % sizeof(u32) != 0 || next == leaves.size() || leaves[next].offset != start + done) {
      return std::nullopt;
    }
    const Leaf leaf = builder.leaf(value, next);
    if (leaf.shape != Shape::piece || leaf.first != word || leaf.bits != done ||
        size_of(leaf.type.scalar) >= sizeof(u32)) {
      return std::nullopt;
    }
  }
  index = next;
  return builder.scalar_at(word);
}

// If the leaves at `index` are two computed halves that fill a word, that word. They are then skipped. ptxas merges
// this form with the conversions that gave them.
std::optional<Handle> word_of_halves(Handle value, u32& index) {
  const std::span<const Layout::Leaf> leaves = value.layout().leaves();
  const auto [offset, scalar] = leaves[index];
  if (!is_half(scalar) || offset % sizeof(u32) != 0 || index + 1 == leaves.size() ||
      leaves[index + 1].scalar != scalar || leaves[index + 1].offset != offset + size_of(scalar)) {
    return std::nullopt;
  }
  const Handle low = Builder::part(value, scalar, index);
  const Handle high = Builder::part(value, scalar, index + 1);
  if (low.constant_bits() || high.constant_bits()) { return std::nullopt; }
  index += 2;
  return Builder::part(packed_halves(low, high), Scalar::u32, 0);
}

std::optional<Handle> whole_word(Handle value, u32& index) {
  const std::optional<Handle> original = original_word(value, index);
  return original ? original : word_of_halves(value, index);
}

}  // namespace

Handle with_bytes(Handle word, Handle piece, u32 offset, u32 bytes) {
  if (offset == 0 && word.constant_bits() == 0) { return piece; }
  u32 selector = 0x3210;
  for (u32 byte = 0; byte < bytes; ++byte) {
    const u32 shift = 4 * (offset + byte);
    selector = (selector & ~(0xfU << shift)) | (4 + byte) << shift;
  }
  return permuted_bytes(word, piece, evaluate(selector));
}

std::vector<Handle> to_words(Handle value, u32 word_bytes) {
  const Scalar word_type = integer_of_size(word_bytes);
  std::vector<Handle> words((value.layout().size() + word_bytes - 1) / word_bytes, zeroed(word_type));
  for (u32 index = 0; index < value.layout().leaves().size();) {
    const Layout::Leaf leaf = value.layout().leaves()[index];
    if (const std::optional<Handle> word = word_bytes == sizeof(u32) ? whole_word(value, index) : std::nullopt) {
      words[leaf.offset / word_bytes] = *word;
    } else {
      write_scalar(words, word_bytes, leaf.offset, Builder::part(value, leaf.scalar, index++));
    }
  }
  for (Handle& word : words) { word = retyped(word, word_type); }
  return words;
}

Handle from_words(Layout layout, std::span<const Handle> words, u32 word_bytes) {
  std::vector<Handle> scalars;
  for (const Layout::Leaf& leaf : layout.leaves()) {
    scalars.push_back(read_scalar(words, word_bytes, leaf.offset, leaf.scalar));
  }
  return Builder::current().gather(layout, scalars);
}

Handle reinterpret_as(Handle value, Layout to) {
  if (value.layout().size() != to.size()) {
    Builder::current().refuse_soon(fmt::format("bit_cast needs types of one size, and has {} and {}; write convert",
                                               value.layout().name(), to.name()));
    return zeroed(to);
  }
  if (value.layout().is_scalar() && to.is_scalar()) { return same_bits(value, to.scalar()); }
  return value.layout() == to ? value : from_words(to, to_words(value, sizeof(u32)), sizeof(u32));
}

}  // namespace ptxx::detail::plain
