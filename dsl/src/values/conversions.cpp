// Conversions between scalar types.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "values/lowering.hpp"

namespace ptxx::detail::plain {
namespace {

// Holds every scalar exactly, so that converting through it rounds once.
using Exact = long double;

Exact number_in(const Leaf& constant) {
  switch (constant.type.scalar) {
    case Scalar::f16: return f16::from_bits(static_cast<u16>(constant.bits));
    case Scalar::bf16: return bf16::from_bits(static_cast<u16>(constant.bits));
    case Scalar::f32: return std::bit_cast<f32>(static_cast<u32>(constant.bits));
    case Scalar::f64: return std::bit_cast<f64>(constant.bits);
    case Scalar::u64: return static_cast<Exact>(constant.bits);
    default: return static_cast<Exact>(static_cast<i64>(constant.bits));
  }
}

std::optional<u64> fold_conversion(const Leaf& constant, Scalar to) {
  if (is_integer(to) && !is_float(constant.type.scalar)) { return constant.bits; }
  const Exact number = number_in(constant);
  const auto as_double = static_cast<f64>(number);
  if (to == Scalar::boolean) { return number != 0 ? 1 : 0; }
  if (to == Scalar::f64) { return std::bit_cast<u64>(as_double); }
  if (to == Scalar::f32) { return std::bit_cast<u32>(static_cast<f32>(number)); }
  if (is_half(to) && as_double == number) { return to == Scalar::f16 ? f16{as_double}.bits : bf16{as_double}.bits; }
  return std::nullopt;
}

Handle cvt(Scalar to, emit::Modifiers rounding, Handle value) {
  const emit::Type result = is_float(to) ? arithmetic_type(to) : memory_type(to);
  return Builder::current().compute(to, {Opcode::cvt, rounding, {result, arithmetic_type(scalar_in(value))}}, {value});
}

Handle widen_integer(Handle value, Scalar to) {
  Builder& builder = Builder::current();
  const Leaf leaf = builder.leaf(value);
  // Adding after widening lets the sum's constant move into an address.
  if (const Split split = split_for_widening(value); split.base && split.offset != 0) {
    return integer_operation(Operation::add, widen_integer(*split.base, to), builder.constant(to, split.offset));
  }
  const Handle wide = cvt(is_signed(leaf.type.scalar) ? Scalar::i64 : Scalar::u64, {}, value);
  return retyped(shaped(bounded(wide, leaf.bound), Shape::widened, value), to);
}

Handle convert_integer(Handle value, Scalar from, Scalar to) {
  const u64 bound = Builder::current().leaf(value).bound;
  const bool was_wide = size_of(from) == sizeof(u64);
  if (size_of(to) == sizeof(u64)) { return was_wide ? retyped(value, to) : widen_integer(value, to); }
  const bool keeps_value = bound <= max_of(to) || (size_of(from) < size_of(to) && is_signed(to));
  if (!was_wide && (size_of(to) == sizeof(u32) || keeps_value)) { return retyped(value, to); }
  return bounded(cvt(to, {}, value), bound);
}

Handle float_to_integer(Handle value, Scalar from, Scalar to) {
  const Handle result = cvt(to, {Modifier::rzi}, value);
  // The hardware gives NaN the top bit when either side has 64 bits.
  if (from != Scalar::f64 && size_of(to) != sizeof(u64)) { return result; }
  return choose(compare_numbers(Operation::equal, value, value), result, zeroed(to));
}

// An inexact result is made odd, so that rounding it again to fewer bits gives what rounding once would.
Handle to_f32_rounding_to_odd(Handle value, Scalar from) {
  const Handle truncated = cvt(Scalar::f32, {Modifier::rz}, value);
  const Handle back = cvt(from, is_float(from) ? emit::Modifiers{} : emit::Modifiers{Modifier::rzi}, truncated);
  return bit_cast<f32>(bit_cast<u32>(truncated) | convert<u32>(back != value));
}

Handle f32_to_bf16(Handle value) {
  if (Builder::current().module.target >= sm_80) { return cvt(Scalar::bf16, {Modifier::rn}, value); }
  const auto bits = bit_cast<u32>(value);
  const auto rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  return bit_cast<bf16>(convert<u16>(choose(value == value, rounded, evaluate(0x7fffU))));
}

// Half of a word widens straight from that word, since ptxas would not merge the extraction and the shift.
Handle bf16_to_f32(Handle value) {
  Builder& builder = Builder::current();
  const Leaf leaf = builder.leaf(value);
  if (leaf.shape != Shape::piece) { return bit_cast<f32>(convert<u32>(bit_cast<u16>(value)) << 16); }
  const Handle word = retyped(builder.scalar_at(leaf.first), Scalar::u32);
  return leaf.bits == 0 ? bit_cast<f32>(word << 16) : bit_cast<f32>(word & 0xffff0000U);
}

Handle convert_number(Handle value, Scalar from, Scalar to) {
  if (from == Scalar::bf16) { return convert_to(bf16_to_f32(value), to); }
  if (to == Scalar::bf16) {
    const bool exact = from == Scalar::f32 || size_of(from) < sizeof(f32);
    return f32_to_bf16(exact ? convert_to(value, Scalar::f32) : to_f32_rounding_to_odd(value, from));
  }
  if (is_integer(to)) { return is_float(from) ? float_to_integer(value, from, to) : convert_integer(value, from, to); }
  const bool widens = is_float(from) && size_of(from) < size_of(to);
  return cvt(to, widens ? emit::Modifiers{} : emit::Modifiers{Modifier::rn}, value);
}

// A double must be exact as an f32, since it was probably meant as one. Other floats may round, but not overflow.
bool host_value_fits(const Leaf& constant, Scalar to) {
  const Exact number = number_in(constant);
  if (!is_float(to)) {
    const auto most = static_cast<Exact>(max_of(to));
    return number <= most && number >= (is_signed(to) ? -most - 1 : 0);
  }
  const std::optional<u64> bits = fold_conversion(constant, to);
  if (!bits || !std::isfinite(number)) { return true; }
  const Exact stored = number_in({.type = plain_type(to), .bits = *bits});
  return constant.type.scalar == Scalar::f64 ? stored == number : std::isfinite(stored);
}

}  // namespace

Handle retyped(Handle value, Scalar scalar) {
  Builder& builder = Builder::current();
  Leaf leaf = builder.leaf(value);
  if (leaf.shape == Shape::constant) { return builder.constant(scalar, leaf.bits); }
  leaf.type = plain_type(scalar);
  if (is_integer(scalar) && leaf.bound > max_of(scalar)) {
    leaf.bound = is_signed(scalar) ? unbounded : max_of(scalar);
  }
  if (size_of(scalar) < sizeof(u32) && is_integer(scalar)) { leaf.shape = Shape::other; }
  return builder.add_leaf(leaf);
}

Handle truth_of(Handle value) {
  const Scalar scalar = scalar_in(value);
  if (scalar == Scalar::boolean) { return value; }
  Builder& builder = Builder::current();
  const Leaf leaf = builder.leaf(value);
  if (leaf.shape == Shape::widened) { return truth_of(builder.scalar_at(leaf.first)); }
  return compare_numbers(Operation::not_equal, value, zeroed(scalar));
}

Handle convert_to(Handle value, Layout layout) {
  Builder& builder = Builder::current();
  if (!layout.is_scalar() || !value.layout().is_scalar()) {
    // The same members may lie differently in memory, as a `std::tuple`'s and a struct's do.
    if (value.layout() == layout || value.layout().name() == layout.name()) { return Builder::part(value, layout, 0); }
    builder.refuse_soon(
        fmt::format("{} to {}: {}", value.layout().name(), layout.name(), explain(Refusal::different_types)));
    return zeroed(layout);
  }
  const Leaf leaf = builder.leaf(value);
  const Scalar from = leaf.type.scalar;
  const Scalar to = layout.scalar();
  if (from == to) {
    const bool is_plain =
        !leaf.type.host && leaf.type.origin == to && leaf.type.non_negative == plain_type(to).non_negative;
    return is_plain ? value : retyped(value, to);
  }
  if (leaf.shape == Shape::constant) {
    if (const std::optional<u64> bits = fold_conversion(leaf, to)) { return builder.constant(to, *bits); }
  }
  if (to == Scalar::boolean) { return truth_of(value); }
  if (from != Scalar::boolean) { return convert_number(value, from, to); }
  const Handle number = choose(value, convert_to(evaluate(1), to), zeroed(to));
  return is_integer(to) ? shaped(number, Shape::widened, value) : number;
}

Handle coerced(Handle value, Layout to, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const Leaf leaf = builder.leaf(value);
  if (value.layout() != to && value.layout().is_scalar() && to.is_scalar()) {
    const Refusal refusal = store_rule(leaf.type, plain_type(to.scalar()));
    if (refusal != Refusal::none) {
      builder.refuse_soon(fmt::format("{} to {}: {}", value.layout().name(), to.name(), explain(refusal)));
    } else if (leaf.type.host && !host_value_fits(leaf, to.scalar())) {
      builder.refuse_soon(fmt::format("the host value {} does not fit {}; write it as {} if that is meant",
                                      is_float(leaf.type.scalar) ? fmt::format("{}", static_cast<f64>(number_in(leaf)))
                                                                 : fmt::format("{:.0f}", number_in(leaf)),
                                      to.name(), to.name()));
    }
  }
  return convert_to(value, to);
}

}  // namespace ptxx::detail::plain
