// Integer arithmetic on 32 and 64 bits. It folds constants and tracks bounds only so that addresses come out well.
#include <algorithm>
#include <bit>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {
namespace {

// Adding and multiplying are the same for both signs, and negative constants read better than huge ones.
Scalar signed_like(Scalar scalar) { return integer_of_size(size_of(scalar), true); }

u64 sum_bound(u64 a, u64 b) { return a > unbounded - b ? unbounded : a + b; }
u64 product_bound(u64 a, u64 b) { return b != 0 && a > unbounded / b ? unbounded : a * b; }

Handle simple(Opcode opcode, emit::Type type, std::initializer_list<Handle> sources) {
  return Builder::current().compute(scalar_in(*sources.begin()), {opcode, {}, {type}}, sources);
}

u64 fold(Operation operation, Scalar scalar, u64 a, u64 b) {
  const bool less = is_signed(scalar) ? static_cast<i64>(a) < static_cast<i64>(b) : a < b;
  switch (operation) {
    case Operation::add: return a + b;
    case Operation::subtract: return a - b;
    case Operation::multiply: return a * b;
    case Operation::bit_and: return a & b;
    case Operation::bit_or: return a | b;
    case Operation::bit_xor: return a ^ b;
    case Operation::shift_left: return b < 64 ? a << b : 0;
    case Operation::shift_right:
      if (is_signed(scalar)) { return static_cast<u64>(static_cast<i64>(a) >> std::min<u64>(b, 63)); }
      return b < 64 ? a >> b : 0;
    case Operation::min: return less ? a : b;
    case Operation::max: return less ? b : a;
    case Operation::negate: return 0 - a;
    case Operation::complement: return ~a;
    default: return a;
  }
}

Handle add_constant(Builder& builder, Handle value, u64 constant) {
  const Scalar scalar = scalar_in(value);
  const Split split = split_offset(value);
  const Handle base = split.base.value_or(value);
  const u64 offset = wrapped(split.offset + constant, signed_like(scalar));
  if (offset == 0) { return base; }
  const Handle sum =
      simple(Opcode::add, arithmetic_type(signed_like(scalar)), {base, builder.constant(signed_like(scalar), offset)});
  builder.facts(sum).bits = offset;
  return shaped(bounded(sum, sum_bound(builder.leaf(base).bound, offset)), Shape::offset, base);
}

// `product + addend` as one instruction, if that is no more work than the addition alone.
std::optional<Handle> fuse_product(Builder& builder, Handle product, Handle addend) {
  const Leaf leaf = builder.leaf(product);
  if (leaf.shape != Shape::product) { return std::nullopt; }
  const Scalar scalar = leaf.type.scalar;
  const Handle first = builder.scalar_at(leaf.first);
  const Handle second = builder.scalar_at(leaf.second);
  if (first.layout().size() < size_of(scalar)) {
    return builder.compute(scalar, {Opcode::mad, {Modifier::wide}, {arithmetic_type(scalar_in(first))}},
                           {first, second, addend});
  }
  if (size_of(scalar) == sizeof(u64) && !builder.constant_bits(second)) { return std::nullopt; }
  return builder.compute(scalar, {Opcode::mad, {Modifier::lo}, {arithmetic_type(signed_like(scalar))}},
                         {first, second, addend});
}

Handle add_integers(Builder& builder, Handle a, Handle b) {
  if (const std::optional<u64> constant = builder.constant_bits(b)) { return add_constant(builder, a, *constant); }
  std::optional<Handle> sum = fuse_product(builder, a, b);
  if (!sum) { sum = fuse_product(builder, b, a); }
  if (!sum) { sum = simple(Opcode::add, arithmetic_type(signed_like(scalar_in(a))), {a, b}); }
  return bounded(*sum, sum_bound(builder.leaf(a).bound, builder.leaf(b).bound));
}

// A 64-bit factor as the 32-bit value that it was widened from.
std::optional<Handle> narrow_factor(Builder& builder, Handle factor, Scalar narrow) {
  const Leaf leaf = builder.leaf(factor);
  if (leaf.shape == Shape::constant && wrapped(leaf.bits, narrow) == leaf.bits) {
    return builder.constant(narrow, leaf.bits);
  }
  // Widening moves a constant outside, for the sake of addresses. A product wants it inside again.
  if (leaf.shape == Shape::offset && leaf.bound <= max_of(narrow)) {
    const std::optional<Handle> base = narrow_factor(builder, builder.scalar_at(leaf.first), narrow);
    return base ? std::optional{add_constant(builder, *base, leaf.bits)} : std::nullopt;
  }
  if (leaf.shape != Shape::widened) { return std::nullopt; }
  const Handle source = builder.scalar_at(leaf.first);
  const bool usable = is_integer(scalar_in(source)) &&
                      (is_signed(scalar_in(source)) == is_signed(narrow) || leaf.bound <= max_of(Scalar::i32));
  return usable ? std::optional{retyped(source, narrow)} : std::nullopt;
}

Handle multiply_integers(Builder& builder, Handle a, Handle b) {
  const Scalar scalar = scalar_in(a);
  if (builder.constant_bits(b) == 0) { return b; }
  if (builder.constant_bits(b) == 1) { return a; }
  const u64 bound = product_bound(builder.leaf(a).bound, builder.leaf(b).bound);
  Mnemonic mnemonic{Opcode::mul, {Modifier::lo}, {arithmetic_type(signed_like(scalar))}};
  for (const Scalar narrow : {Scalar::u32, Scalar::i32}) {
    if (a.layout().size() != sizeof(u64)) { break; }
    const std::optional<Handle> first = narrow_factor(builder, a, narrow);
    const std::optional<Handle> second = narrow_factor(builder, b, narrow);
    if (first && second) {
      mnemonic = {Opcode::mul, {Modifier::wide}, {arithmetic_type(narrow)}};
      a = *first;
      b = *second;
    }
  }
  return shaped(bounded(builder.compute(scalar, mnemonic, {a, b}), bound), Shape::product, a, b);
}

// C++ promotes `p & q` to `int`, but it can stay in predicates.
std::optional<Handle> as_predicates(Builder& builder, Opcode opcode, const Leaf& a, const Leaf& b) {
  if (a.shape != Shape::widened || b.shape != Shape::widened) { return std::nullopt; }
  const Handle first = builder.scalar_at(a.first);
  const Handle second = builder.scalar_at(b.first);
  if (first.layout() != Scalar::boolean || second.layout() != Scalar::boolean) { return std::nullopt; }
  return convert_to(combine_predicates(opcode, first, second), a.type.scalar);
}

Handle combine_bits(Builder& builder, Opcode opcode, Handle a, Handle b) {
  const Leaf left = builder.leaf(a);
  const Leaf right = builder.leaf(b);
  if (builder.constant_bits(b) == 0) { return opcode == Opcode::and_ ? b : a; }
  if (const std::optional<Handle> logical = as_predicates(builder, opcode, left, right)) { return *logical; }
  const u64 either = left.bound | right.bound;
  const u64 bound =
      opcode == Opcode::and_ ? std::min(left.bound, right.bound) : unbounded >> std::countl_zero(either | 1);
  return bounded(simple(opcode, bits_type(left.type.scalar), {a, b}), bound);
}

Handle shift_integer(Builder& builder, Operation operation, Handle value, Handle count) {
  const Leaf leaf = builder.leaf(value);
  const std::optional<u64> places = builder.constant_bits(count);
  if (places == 0) { return value; }
  const bool known = places && *places < 64 && leaf.bound != unbounded;
  if (operation == Operation::shift_left) {
    return bounded(simple(Opcode::shl, bits_type(leaf.type.scalar), {value, count}),
                   known ? product_bound(leaf.bound, u64{1} << *places) : unbounded);
  }
  return bounded(simple(Opcode::shr, arithmetic_type(leaf.type.scalar), {value, count}),
                 known ? leaf.bound >> *places : leaf.bound);
}

Handle pick_integer(Builder& builder, Operation operation, Handle a, Handle b) {
  const Scalar scalar = scalar_in(a);
  const auto [low, high] = std::minmax({builder.leaf(a).bound, builder.leaf(b).bound});
  const bool smaller = operation == Operation::min;
  return bounded(simple(smaller ? Opcode::min : Opcode::max, arithmetic_type(scalar), {a, b}),
                 smaller && (!is_signed(scalar) || high != unbounded) ? low : high);
}

}  // namespace

Split split_offset(Handle value) {
  Builder& builder = Builder::current();
  const Leaf leaf = builder.leaf(value);
  if (leaf.shape == Shape::constant) { return {std::nullopt, leaf.bits}; }
  if (leaf.shape != Shape::offset) { return {value, 0}; }
  const Handle base = builder.scalar_at(leaf.first);
  return {base.layout() == leaf.type.scalar ? base : retyped(base, leaf.type.scalar), leaf.bits};
}

Split split_for_widening(Handle value) {
  const Split split = split_offset(value);
  if (!split.base || split.offset == 0) { return split; }
  const u64 offset = wrapped(split.offset, Scalar::u32);
  const u64 bound = Builder::current().leaf(*split.base).bound;
  const bool never_wraps = bound != unbounded && bound + offset <= max_of(scalar_in(value));
  return never_wraps ? Split{split.base, offset} : Split{value, 0};
}

Handle integer_operation(Operation operation, Handle a, Handle b) {
  if (operation == Operation::divide || operation == Operation::remainder) { return integer_division(operation, a, b); }
  Builder& builder = Builder::current();
  const Scalar scalar = scalar_in(a);
  const std::optional<u64> left = builder.constant_bits(a);
  const std::optional<u64> right = builder.constant_bits(b);
  if (left && right) { return builder.constant(scalar, fold(operation, scalar, *left, *right)); }
  if (left && operation != Operation::subtract && !is_shift(operation)) { std::swap(a, b); }
  switch (operation) {
    case Operation::add: return add_integers(builder, a, b);
    case Operation::subtract:
      return right ? add_constant(builder, a, 0 - *right)
                   : simple(Opcode::sub, arithmetic_type(signed_like(scalar)), {a, b});
    case Operation::multiply: return multiply_integers(builder, a, b);
    case Operation::bit_and: return combine_bits(builder, Opcode::and_, a, b);
    case Operation::bit_or: return combine_bits(builder, Opcode::or_, a, b);
    case Operation::bit_xor: return combine_bits(builder, Opcode::xor_, a, b);
    case Operation::shift_left:
    case Operation::shift_right: return shift_integer(builder, operation, a, b);
    case Operation::min:
    case Operation::max: return pick_integer(builder, operation, a, b);
    case Operation::negate: return simple(Opcode::neg, arithmetic_type(signed_like(scalar)), {a});
    case Operation::complement: return simple(Opcode::not_, bits_type(scalar), {a});
    default: return a;
  }
}

}  // namespace ptxx::detail::plain
