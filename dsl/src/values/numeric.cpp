#include <limits>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {
namespace {

Handle extreme_or_nan(Operation operation, Handle first, Handle second) {
  Builder& builder = Builder::current();
  const Opcode opcode = operation == Operation::min ? Opcode::min : Opcode::max;
  if (first.layout().paired()) {
    return builder.module.target >= sm_80 ? pair_extreme_or_nan(opcode, first, second)
                                          : half_by_half(operation, first, second, extreme_or_nan);
  }
  const auto [a, b] = in_common_type(operation, first, second);
  const Scalar scalar = scalar_in(a);
  if (!is_float(scalar)) { return operate(operation, a, b); }
  if (is_half(scalar)) {
    const Handle left = convert_to(a, Scalar::f32);
    return convert_to(extreme_or_nan(operation, left, convert_to(b, Scalar::f32)), scalar);
  }
  const emit::Type type = arithmetic_type(scalar);
  if (scalar == Scalar::f32 && builder.module.target >= sm_80) {
    return builder.compute(scalar, {opcode, {Modifier::keep_nan}, {type}}, {a, b});
  }
  const Handle unordered = builder.compute(Scalar::boolean, {Opcode::setp, {Modifier::nan}, {type}}, {a, b});
  const Handle nan = convert_to(evaluate(std::numeric_limits<f32>::quiet_NaN()), scalar);
  return choose(unordered, nan, builder.compute(scalar, {opcode, {}, {type}}, {a, b}));
}

// The high bits of a register that a narrow integer leaves unused.
int spare_bits(Handle x) { return x.layout().size() < sizeof(u32) ? 32 - 8 * static_cast<int>(x.layout().size()) : 0; }

Handle counted(Opcode opcode, Handle bits) {
  return bounded(Builder::current().compute(Scalar::i32, {opcode, {}, {bits_type(scalar_in(bits))}}, {bits}), 64);
}

}  // namespace

Handle unsigned_bits(Handle x) {
  if (is_float(scalar_in(x))) { Builder::current().refuse_soon(std::string{explain(Refusal::needs_integers)}); }
  return convert_to(x, integer_of_size(x.layout().size()));
}

Handle as_count(Handle count) {
  Builder& builder = Builder::current();
  Leaf leaf = builder.leaf(count);
  leaf.type.origin = Scalar::u8;
  leaf.type.non_negative = true;
  return builder.add_leaf(leaf);
}

Handle absolute(Handle x) {
  if (x.layout().paired()) { return pair_magnitudes(x); }
  const Handle value = +x;
  const Scalar scalar = scalar_in(value);
  if (is_half(scalar)) { return bit_cast(convert<u16>(bit_cast<u16>(value) & 0x7fff), scalar); }
  if (plain_type(scalar).non_negative) { return value; }
  return Builder::current().compute(scalar, {Opcode::abs, {}, {arithmetic_type(scalar)}}, {value});
}

Handle fused_multiply_add(Handle a, Handle b, Handle c) {
  if (a.layout().paired()) { return pair_multiply_add(a, b, c); }
  const auto [first, second] = in_common_type(Operation::multiply, a, b);
  const auto [left, addend] = in_common_type(Operation::add, first, c);
  const Scalar scalar = scalar_in(left);
  const Handle right = convert_to(second, scalar);
  if (!is_float(scalar)) { return left * right + addend; }
  Builder& builder = Builder::current();
  if (scalar != Scalar::bf16 || builder.module.target >= sm_80) {
    return builder.compute(scalar, {Opcode::fma, {Modifier::rn}, {arithmetic_type(scalar)}}, {left, right, addend});
  }
  // The two directed roundings differ only if the sum is inexact. The odd one then rounds to bf16 as the sum would.
  const std::array<Handle, 3> wide{convert<f32>(left), convert<f32>(right), convert<f32>(addend)};
  const auto rounded = [&](Modifier rounding) {
    return builder.compute(Scalar::f32, {Opcode::fma, {rounding}, {emit::Type::f32}}, {wide[0], wide[1], wide[2]});
  };
  const Handle down = rounded(Modifier::rm);
  return convert_to(choose(bit_cast<u32>(down) & 1, down, rounded(Modifier::rp)), scalar);
}

Handle high_product(Handle a, Handle b) {
  const auto [left, right] = in_common_type(Operation::remainder, a, b);
  const Scalar scalar = scalar_in(left);
  return Builder::current().compute(scalar, {Opcode::mul, {Modifier::hi}, {arithmetic_type(scalar)}}, {left, right});
}

Handle smaller_or_nan(Handle a, Handle b) { return extreme_or_nan(Operation::min, a, b); }

Handle larger_or_nan(Handle a, Handle b) { return extreme_or_nan(Operation::max, a, b); }

Handle count_ones(Handle x) { return as_count(counted(Opcode::popc, unsigned_bits(x))); }

Handle leading_zeros(Handle x) { return as_count(counted(Opcode::clz, unsigned_bits(x)) - spare_bits(x)); }

Handle trailing_zeros(Handle x) { return leading_zeros(reversed_bits(x)); }

Handle reversed_bits(Handle x) {
  const Handle bits = unsigned_bits(x);
  const Scalar whole = x.layout().size() == sizeof(u64) ? Scalar::u64 : Scalar::u32;
  const Handle reversed = Builder::current().compute(whole, {Opcode::brev, {}, {bits_type(whole)}}, {bits});
  return convert_to(reversed >> spare_bits(x), x.layout());
}

Handle permuted_bytes(Handle low, Handle high, Handle selector) {
  const std::array words{coerced(low, Scalar::u32, {}), coerced(high, Scalar::u32, {}),
                         coerced(selector, Scalar::u32, {})};
  return Builder::current().compute(Scalar::u32, {Opcode::prmt, {}, {emit::Type::b32}}, {words[0], words[1], words[2]});
}

}  // namespace ptxx::detail::plain
