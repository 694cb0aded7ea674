// The steps below the type rules: both operands already have one promoted type.
#pragma once

#include <ptxx/dsl/intrinsics/numeric.hpp>

#include "builder/builder.hpp"

namespace ptxx::detail::plain {

// The scalar type of a value that must be a scalar.
inline Scalar scalar_in(Handle value) {
  if (!value.layout().is_scalar()) [[unlikely]] { Builder::current().refuse(explain(Refusal::not_a_number)); }
  return value.layout().scalar();
}
// The scalars of any value, in order.
std::vector<Handle> scalars_of(Handle value);
// Records that an integer that has just been made is between zero and `bound`, if its type can hold that.
inline Handle bounded(Handle value, u64 bound) {
  Leaf& leaf = Builder::current().facts(value);
  if (bound <= max_of(leaf.type.scalar) && bound < leaf.bound) { leaf.bound = bound; }
  return value;
}
inline Handle shaped(Handle value, Shape shape, Handle first, Handle second = {}) {
  Leaf& leaf = Builder::current().facts(value);
  leaf.shape = shape;
  leaf.first = Builder::index_of(first);
  leaf.second = Builder::index_of(second);
  return value;
}
// The same register or constant as another integer type that can hold it, or of the same width.
Handle retyped(Handle value, Scalar scalar);
// Both operands in their common type, which the rules must allow for the operation.
std::pair<Handle, Handle> in_common_type(Operation operation, Handle a, Handle b);

Handle integer_operation(Operation operation, Handle a, Handle b);
Handle integer_division(Operation operation, Handle a, Handle b);
Handle float_operation(Operation operation, Handle a, Handle b);
Opcode float_opcode(Operation operation);
Handle compare_numbers(Operation operation, Handle a, Handle b);
// `&`, `|` or `^` of two `bool`s.
Handle combine_predicates(Opcode opcode, Handle a, Handle b);

// Throws if a condition that was traced from `start` on changed something, although the host had already settled it.
void check_condition(Handle condition, u32 start);

// An integer's bits as an unsigned number of the same width.
Handle unsigned_bits(Handle x);
// Marks an `i32` as a count of bits, which is small and not negative.
Handle as_count(Handle count);

// Arithmetic on `f16x2` and `bf16x2`.
emit::Type pair_type(Layout pair);
Handle pair_operation(Operation operation, Handle a, Handle b);
Handle half_by_half(Operation operation, Handle a, Handle b, Handle (*function)(Operation, Handle, Handle));
// From sm_80.
Handle pair_extreme_or_nan(Opcode opcode, Handle a, Handle b);
Handle pair_magnitudes(Handle pair);
Handle pair_multiply_add(Handle a, Handle b, Handle c);

// The number of the first leaf of the member, at any depth, that has this offset and layout. If there is none, the
// next known line throws.
std::optional<u32> first_leaf_of(Layout whole, u32 offset, Layout member);

// An integer as `base + offset`, in its own width. A constant has no base.
struct Split {
  std::optional<Handle> base;
  u64 offset = 0;
};
Split split_offset(Handle value);
// The same for an integer of up to 32 bits, whose parts must still add up to it when they are widened to 64.
Split split_for_widening(Handle value);

// The word with `bytes` bytes at `offset` replaced by the piece's lowest.
Handle with_bytes(Handle word, Handle piece, u32 offset, u32 bytes);
// A value's bytes as unsigned words of 1, 2 or 4 bytes, with zeros for padding, and the reverse.
std::vector<Handle> to_words(Handle value, u32 word_bytes);
Handle from_words(Layout layout, std::span<const Handle> words, u32 word_bytes);

}  // namespace ptxx::detail::plain
