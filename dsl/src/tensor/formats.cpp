// Conversions to and from the floats that only tensor cores compute with.
#include <ptxx/dsl/intrinsics/half_pairs.hpp>
#include <ptxx/dsl/values/operators.hpp>

#include "tensor/arrangement.hpp"

namespace ptxx::detail::plain {
namespace {

// 8-bit floats are converted in pairs, for which the register of an `f16` has the right size.
emit::Type byte_pair_type(Format format) { return format == Format::e4m3_ ? emit::Type::e4m3x2 : emit::Type::e5m2x2; }

}  // namespace

Handle rounded_to_format(Handle value, Format format, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  if (format == Format::tf32_) {
    const Handle bits =
        builder.compute(Scalar::u32, {Opcode::cvt, {Modifier::rna}, {emit::Type::tf32, emit::Type::f32}}, {value});
    builder.require_support("round_to<tf32>");
    return reinterpret_as(bits, layout_of<tf32>());
  }
  const Handle pair = builder.compute(
      Scalar::f16, {Opcode::cvt, {Modifier::rn, Modifier::satfinite}, {byte_pair_type(format), emit::Type::f32}},
      {value, value});
  builder.require_support("rounding to an 8-bit float");
  return reinterpret_as(convert_to(reinterpret_as(pair, Scalar::u16), Scalar::u8), layout_of<e4m3>());
}

Handle widened_from_format(Handle value, Format format, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  if (format == Format::tf32_) {
    constexpr u32 kept_bits = 0xffffe000;
    return reinterpret_as(reinterpret_as(value, Scalar::u32) & kept_bits, Scalar::f32);
  }
  const Handle pair = reinterpret_as(convert_to(member_of(value, 0), Scalar::u16), Scalar::f16);
  const Handle halves =
      builder.compute(Scalar::u32, {Opcode::cvt, {Modifier::rn}, {emit::Type::f16x2, byte_pair_type(format)}}, {pair});
  builder.require_support("widening an 8-bit float");
  return convert_to(low_half_of(reinterpret_as(halves, layout_of<f16x2>())), Scalar::f32);
}

}  // namespace ptxx::detail::plain
