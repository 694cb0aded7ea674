// Moves, and conversions between types.
#include "arithmetic/formats.hpp"
#include "arithmetic/lanewise.hpp"

#include <algorithm>

namespace ptxx::simulator {
namespace {

/// The low bits of a value that `type` covers, extended as `type` says, in a slot of the given width.
Slot extended(Builder& builder, Slot value, Type type, bool wide) {
  const u32 bits = emit::bits_of(type);
  if (bits == 8) {
    value = builder.apply(
        (is_signed(type) ? lanewise([](i8 a) { return a; }) : lanewise([](u8 a) { return a; })).moving(1), {value});
  } else if (bits == 16) {
    value = builder.apply(
        (is_signed(type) ? lanewise([](i16 a) { return a; }) : lanewise([](u16 a) { return a; })).moving(1), {value});
  } else if (bits == 32) {
    value = builder.resized(value, false);
  }
  return builder.resized(value, wide, is_signed(type));
}

u64 highest_of(Type type) { return low_bits(emit::bits_of(type) - (is_signed(type) ? 1 : 0)); }
u64 lowest_of(Type type) { return is_signed(type) ? ~highest_of(type) : 0; }

Slot convert_integer(Builder& builder, Slot value, Type to, Type from) {
  if (!builder.take(Modifier::sat)) {
    value = extended(builder, value, from, is_wide(to));
    return emit::bits_of(to) < 32 ? extended(builder, value, to, false) : value;
  }
  const Operation clamp = is_signed(from) ? lanewise([](i64 a, i64 low, u64 high) {
    return a < 0 ? static_cast<u64>(std::max(a, low)) : std::min(static_cast<u64>(a), high);
  })
                                          : lanewise([](u64 a, i64 /*low*/, u64 high) { return std::min(a, high); });
  return builder.apply(
      clamp, {extended(builder, value, from, true), builder.constant(lowest_of(to)), builder.constant(highest_of(to))});
}

/// Keeps a trace of the bits that do not fit, so that rounding the result to a narrower format is right.
f64 with_sticky_bit(u64 magnitude) {
  constexpr u64 lost = 0x7ff;
  return static_cast<f64>(magnitude >> 53 == 0 ? magnitude
                                               : (magnitude & ~lost) | ((magnitude & lost) != 0 ? lost + 1 : 0));
}

Slot convert_to_float(Builder& builder, Slot value, Type to, Type from) {
  const FloatOptions options = take_float_options(builder);
  const bool has_sign = from != Type::u64;
  value = extended(builder, value, from, true);
  if (to == Type::f64) {
    // Both halves are exact, so that only their sum is rounded.
    const Operation convert = has_sign ? lanewise([](i64 a) { return static_cast<f64>(a); }) : lanewise([](u64 a) {
      return static_cast<f64>(static_cast<i64>(a >> 32)) * 0x1p32 + static_cast<f64>(static_cast<i64>(a & 0xffffffff));
    });
    return close_float(builder, builder.apply(convert, {value}, options.rounding), to, options);
  }
  value =
      builder.apply(has_sign ? lanewise([](i64 a) {
                      return a < 0 ? -with_sticky_bit(0 - static_cast<u64>(a)) : with_sticky_bit(static_cast<u64>(a));
                    })
                             : lanewise([](u64 a) { return with_sticky_bit(a); }),
                    {value});
  if (to == Type::f32) {
    value = builder.apply(lanewise([](f64 a) { return static_cast<f32>(a); }), {value}, options.rounding);
  }
  return close_float(builder, value, to, options);
}

f64 rounded_to_integer(f64 value, Rounding rounding) {
  switch (rounding) {
    case Rounding::zero: return std::trunc(value);
    case Rounding::down: return std::floor(value);
    case Rounding::up: return std::ceil(value);
    default: return std::nearbyint(value);
  }
}

/// Any float as an `f64`, rounded to an integer if the instruction says so. `.ftz` concerns only `f32`.
Slot open_as_double(Builder& builder, Slot value, Type from) {
  value = open_float(builder, value, from, 0, builder.take(Modifier::ftz) && from == Type::f32);
  if (from == Type::f32) {
    value = builder.apply(lanewise([](f32 a) { return f64{a}; }), {value});
  }
  const std::optional<u32> rounding = builder.take_one_of({Modifier::rni, Modifier::rzi, Modifier::rmi, Modifier::rpi});
  if (!rounding) { return value; }
  return builder.apply(lanewise([](f64 a, u32 how) { return rounded_to_integer(a, static_cast<Rounding>(how)); }),
                       {value, builder.constant(*rounding)});
}

Slot convert_to_integer(Builder& builder, Slot value, Type to, Type from) {
  builder.ignore({Modifier::sat});
  constexpr Operation saturate = lanewise([](f64 a, i64 low, u64 high, u64 for_nan) {
    if (std::isnan(a)) { return for_nan; }
    if (a < 0) { return static_cast<u64>(a <= static_cast<f64>(low) ? low : static_cast<i64>(a)); }
    return a >= static_cast<f64>(high) ? high : static_cast<u64>(a);
  });
  const u64 top_bit = is_signed(to) ? lowest_of(to) : highest_of(to) / 2 + 1;
  return builder.apply(
      saturate, {open_as_double(builder, value, from), builder.constant(lowest_of(to)),
                 builder.constant(highest_of(to)), builder.constant(from == Type::f64 || is_wide(to) ? top_bit : 0)});
}

Slot convert_float(Builder& builder, Slot value, Type to, Type from) {
  FloatOptions options = take_float_options(builder);
  options.flushes = options.flushes && to == Type::f32;
  value = open_as_double(builder, value, from);
  if (to == Type::f32) {
    value = builder.apply(lanewise([](f64 a) { return canonical(static_cast<f32>(a)); }), {value}, options.rounding);
  }
  return close_float(builder, value, to, options);
}

/// `tf32` is an `f32` whose last 13 bits are zero.
Slot convert_to_tensor_float(Builder& builder, Slot value) {
  constexpr Operation shorten = lanewise([](f32 a, u32 rounding) {
    constexpr u32 dropped = 0x1fff;
    const u32 bits = std::bit_cast<u32>(canonical(a));
    const std::array<u32, 3> increments{dropped / 2 + (bits >> 13 & 1), 0, dropped / 2 + 1};
    return (bits + (std::isnan(a) ? 0 : increments[rounding])) & ~dropped;
  });
  return builder.apply(shorten,
                       {value, builder.constant(builder.require_one_of({Modifier::rn, Modifier::rz, Modifier::rna}))});
}

Slot convert(Builder& builder, std::size_t operand, Type to, Type from) {
  const Slot value = builder.source(operand, from);
  if (to == Type::tf32) { return convert_to_tensor_float(builder, value); }
  if (is_floating(from)) { return (is_floating(to) ? convert_float : convert_to_integer)(builder, value, to, from); }
  return (is_floating(to) ? convert_to_float : convert_integer)(builder, value, to, from);
}

void decode_convert(Builder& builder) {
  const Type to = builder.type(0);
  const Type from = builder.type(1);
  builder.require(to != Type::pred && from != Type::pred && to != Type::b128 && from != Type::b128 && !is_packed(from));
  const Slot first = convert(builder, 1, to, from);
  builder.assign(builder.operand(0), is_packed(to) ? pack_halves(builder, convert(builder, 2, to, from), first) : first,
                 to);
}

/// The width of each part of a packed value.
u32 part_bits(const Builder& builder, const Operand& parts) {
  builder.require(parts.items.size() == 2 || parts.items.size() == 4);
  return emit::bits_of(builder.type()) / static_cast<u32>(parts.items.size());
}

void decode_pack(Builder& builder, const Operand& parts) {
  constexpr Operation insert = lanewise([](u64 whole, u32 part, u32 start, u32 bits) {
                                 return (whole & low_bits(start)) | (part & low_bits(bits)) << (start % 64);
                               }).moving(3);
  constexpr Operation join = lanewise([](u32 low, u32 high) { return u64{high} << 32 | low; }).moving(3);
  const u32 bits = part_bits(builder, parts);
  Slot whole = builder.source(parts.items[0], Type::b32);
  for (u32 index = 1; index < parts.items.size(); ++index) {
    const Slot part = builder.source(parts.items[index], Type::b32);
    whole = bits == 32
                ? builder.apply(join, {whole, part})
                : builder.apply(insert, {whole, part, builder.constant(u64{index} * bits), builder.constant(bits)});
  }
  builder.assign(builder.operand(0), whole, builder.type());
}

void decode_unpack(Builder& builder, const Operand& parts) {
  constexpr Operation extract =
      lanewise([](u64 whole, u32 start, u64 mask) { return static_cast<u32>(whole >> (start % 64) & mask); }).moving(1);
  const u32 bits = part_bits(builder, parts);
  const Slot whole = builder.resized(builder.source(1, builder.type()), true);
  for (u32 index = 0; index < parts.items.size(); ++index) {
    builder.assign(
        parts.items[index],
        builder.apply(extract, {whole, builder.constant(u64{index} * bits), builder.constant(low_bits(bits))}),
        Type::b32);
  }
}

void decode_move_of_128_bits(Builder& builder, const Operand& to, const Operand& from) {
  for (const Operand* side : {&to, &from}) {
    builder.require(side->kind != Operand::Kind::vector || side->items.size() == 2);
  }
  for (u32 half = 0; half < 2; ++half) {
    const Slot value = from.kind == Operand::Kind::vector ? builder.source(from.items[half], Type::b64)
                                                          : builder.register_slot(from, half);
    builder.move(to.kind == Operand::Kind::vector ? builder.destination(to.items[half], Type::b64)
                                                  : builder.register_slot(to, half),
                 value);
  }
}

void decode_move(Builder& builder) {
  const Operand& to = builder.operand(0);
  const Operand& from = builder.operand(1);
  if (builder.type() == Type::b128) {
    decode_move_of_128_bits(builder, to, from);
  } else if (from.kind == Operand::Kind::vector) {
    decode_pack(builder, from);
  } else if (to.kind == Operand::Kind::vector) {
    decode_unpack(builder, to);
  } else {
    builder.assign(to, builder.source(from, builder.type()), builder.type());
  }
}

}  // namespace

bool decode_conversion(Builder& builder) {
  switch (builder.opcode()) {
    case Opcode::mov: decode_move(builder); return true;
    case Opcode::cvt: decode_convert(builder); return true;
    default: return false;
  }
}

}  // namespace ptxx::simulator
