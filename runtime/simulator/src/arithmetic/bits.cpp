// Logic, shifts and bit fields.
#include "arithmetic/lanewise.hpp"
#include "decode/builder.hpp"

#include <algorithm>

namespace ptxx::simulator {
namespace {

template <class T>
constexpr u32 width_of = 8 * sizeof(T);

template <class T>
Operation logic(Opcode opcode) {
  switch (opcode) {
    case Opcode::and_: return lanewise([](T a, T b) { return static_cast<T>(a & b); }).spreading(Spread::bitwise_and);
    case Opcode::or_: return lanewise([](T a, T b) { return static_cast<T>(a | b); }).spreading(Spread::bitwise_or);
    case Opcode::xor_: return lanewise([](T a, T b) { return static_cast<T>(a ^ b); }).spreading(Spread::bitwise);
    case Opcode::cnot: return lanewise([](T a) { return static_cast<T>(a == T{}); });
    default:
      return lanewise([](T a) { return static_cast<T>(a ^ static_cast<T>(~u64{0})); }).spreading(Spread::bitwise);
  }
}

template <class T>
T shifted_right(T value, u32 count) {
  if constexpr (std::is_signed_v<T>) { count = std::min(count, width_of<T> - 1); }
  return count < width_of<T> ? static_cast<T>(value >> count) : T{0};
}

template <class T>
T shifted_left(T value, u32 count) {
  return count < width_of<T> ? static_cast<T>(to_stored(value) << count) : T{0};
}

/// A shift by a constant, the usual kind, has one count for all lanes, and so becomes vector code.
template <class T, T (*Shift)(T, u32)>
Operation shift(bool by_constant) {
  Operation operation = lanewise([](T value, u32 count) { return Shift(value, count); }).moving(1);
  if (by_constant) {
    operation.apply = [](void* result, const void* const* sources) {
      const u32 count = *static_cast<const u32*>(sources[1]);
      const auto* values = static_cast<const Stored<T>*>(sources[0]);
      auto* shifted = static_cast<Stored<T>*>(result);
      PTXX_INDEPENDENT_LANES
      for (u32 lane = 0; lane < warp_size; ++lane) {
        shifted[lane] = to_stored(Shift(from_stored<T>(values[lane]), count % width_of<T>));
      }
    };
  }
  return operation;
}

void decode_shift(Builder& builder) {
  const Operand& count = builder.operand(2);
  const Type type = builder.type();
  const bool by_constant = count.kind == Operand::Kind::integer && static_cast<u64>(count.value) < emit::bits_of(type);
  builder.map(builder.opcode() == Opcode::shl
                  ? by_width(type, [&]<class T>(T) { return shift<T, shifted_left<T>>(by_constant); })
                  : by_integer(type, [&]<class T>(T) { return shift<T, shifted_right<T>>(by_constant); }));
}

/// PTX allows a field's start and length up to 255. Beyond that, GPUs wrap them for 32-bit values only.
template <class T>
u32 field_bound(u32 bound) {
  return sizeof(T) == sizeof(u64) ? std::min(bound, 0xffU) : bound & 0xff;
}

template <class T>
T extracted_field(T value, u32 start, u32 length) {
  start = field_bound<T>(start);
  length = field_bound<T>(length);
  const auto mask = static_cast<T>(low_bits(length));
  const auto field = static_cast<T>(shifted_right(value, start) & mask);
  const bool is_negative = std::is_signed_v<T> && length != 0 && (shifted_right(value, start + length - 1) & 1) != 0;
  return is_negative ? static_cast<T>(field | ~mask) : field;
}

template <class T>
T inserted_field(T field, T into, u32 start, u32 length) {
  const T mask = shifted_left(static_cast<T>(low_bits(field_bound<T>(length))), field_bound<T>(start));
  return static_cast<T>((into & ~mask) | (shifted_left(field, field_bound<T>(start)) & mask));
}

template <class T>
T reversed(T value) {
  u64 bits = __builtin_bswap64(value);
  bits = (bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f);
  bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
  bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
  return static_cast<T>(bits >> (64 - width_of<T>));
}

template <class T>
u32 highest_bit(T value, bool as_shift) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(std::cmp_less(value, 0) ? ~value : value);
  const auto zeros = static_cast<u32>(std::countl_zero(bits));
  if (bits == 0) { return ~0U; }
  return as_shift ? zeros : width_of<T> - 1 - zeros;
}

template <class T>
Operation unsigned_bit_operation(Opcode opcode) {
  switch (opcode) {
    case Opcode::popc: return lanewise([](T a) { return static_cast<u32>(std::popcount(a)); });
    case Opcode::clz: return lanewise([](T a) { return static_cast<u32>(std::countl_zero(a)); });
    case Opcode::brev: return lanewise([](T a) { return reversed(a); }).moving(1);
    default:
      return lanewise([](T a, T b, u32 start, u32 length) { return inserted_field(a, b, start, length); }).moving(3);
  }
}

u32 funnel_shift(u32 low, u32 high, u32 count, bool right, bool clamps) {
  const u32 distance = clamps ? std::min(count, 32U) : count % 32;
  return static_cast<u32>((u64{high} << 32 | low) >> (right ? distance : 32 - distance));
}

u32 look_up(u32 a, u32 b, u32 c, u32 table) {
  u32 result = 0;
  for (u32 entry = 0; entry < 8; ++entry) {
    const auto pick = [&](u32 value, u32 bit) { return (entry & bit) != 0 ? value : ~value; };
    result |= (table >> entry & 1) != 0 ? pick(a, 4) & pick(b, 2) & pick(c, 1) : 0;
  }
  return result;
}

/// `mode` is 0 for the general form, and otherwise one more than the row of the table.
u32 permuted(u32 low, u32 high, u32 selector, u32 mode) {
  static constexpr std::array<std::array<u16, 4>, 6> selectors{{{0x3210, 0x4321, 0x5432, 0x6543},
                                                                {0x5670, 0x6701, 0x7012, 0x0123},
                                                                {0x0000, 0x1111, 0x2222, 0x3333},
                                                                {0x3210, 0x3211, 0x3222, 0x3333},
                                                                {0x0000, 0x1110, 0x2210, 0x3210},
                                                                {0x1010, 0x3232, 0x1010, 0x3232}}};
  if (mode != 0) { selector = selectors[mode - 1][selector % 4]; }
  const u64 bytes = u64{high} << 32 | low;
  u32 result = 0;
  for (u32 index = 0; index < 4; ++index, selector >>= 4) {
    const auto byte = static_cast<u32>(bytes >> (8 * (selector % 8)) & 0xff);
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * index);
  }
  return result;
}

u32 bit_mask(u32 start, u32 length, bool clamps) {
  return clamps ? shifted_left(static_cast<u32>(low_bits(length)), start)
                : static_cast<u32>(low_bits(length % 32) << (start % 32));
}

u32 nth_set_bit(u32 mask, u32 base, i32 offset) {
  if (offset == 0) { return base < 32 && (mask >> base & 1) != 0 ? base : ~0U; }
  i64 left = std::abs(i64{offset});
  for (u32 position = base; position < 32; position += offset > 0 ? 1 : ~0U) {
    if ((mask >> position & 1) != 0 && --left == 0) { return position; }
  }
  return ~0U;
}

template <class T>
Operation extension() {
  return lanewise([](T value, u32 bits, bool clamps) {
           return extracted_field(value, 0, clamps ? std::min(bits, 32U) : bits % 32);
         })
      .moving(1);
}

}  // namespace

bool decode_bits(Builder& builder) {
  const Opcode opcode = builder.opcode();
  const auto take_clamp = [&] { return builder.require_one_of({Modifier::wrap, Modifier::clamp}); };
  switch (opcode) {
    case Opcode::and_:
    case Opcode::or_:
    case Opcode::xor_:
    case Opcode::not_:
    case Opcode::cnot:
      builder.map(builder.type() == Type::pred ? logic<bool>(opcode) : by_width(builder.type(), [&]<class T>(T) {
        return logic<T>(opcode);
      }));
      break;
    case Opcode::shl:
    case Opcode::shr: decode_shift(builder); break;
    case Opcode::popc:
    case Opcode::clz:
    case Opcode::brev:
    case Opcode::bfi:
      builder.map(is_wide(builder.type()) ? unsigned_bit_operation<u64>(opcode) : unsigned_bit_operation<u32>(opcode));
      break;
    case Opcode::bfe:
      builder.map(by_integer(builder.type(), []<class T>(T) {
        return lanewise([](T a, u32 start, u32 length) { return extracted_field(a, start, length); }).moving(1);
      }));
      break;
    case Opcode::bfind:
      builder.map(
          by_integer(builder.type(),
                     []<class T>(T) { return lanewise([](T a, bool as_shift) { return highest_bit(a, as_shift); }); }),
          {u64{builder.take(Modifier::shiftamt)}});
      break;
    case Opcode::shf:
      builder.map(lanewise([](u32 a, u32 b, u32 c, bool right, bool clamps) {
                    return funnel_shift(a, b, c, right, clamps);
                  }).moving(3),
                  {builder.require_one_of({Modifier::l, Modifier::r}), take_clamp()});
      break;
    case Opcode::lop3:
      builder.map(lanewise([](u32 a, u32 b, u32 c, u32 table) { return look_up(a, b, c, table); }));
      break;
    case Opcode::prmt: {
      const auto mode = builder.take_one_of(
          {Modifier::f4e, Modifier::b4e, Modifier::rc8, Modifier::ecl, Modifier::ecr, Modifier::rc16});
      builder.map(lanewise([](u32 a, u32 b, u32 c, u32 how) { return permuted(a, b, c, how); }).moving(3),
                  {mode ? *mode + 1 : 0});
      break;
    }
    case Opcode::bmsk:
      builder.map(lanewise([](u32 a, u32 b, bool clamps) { return bit_mask(a, b, clamps); }), {take_clamp()});
      break;
    case Opcode::szext:
      builder.map(is_signed(builder.type()) ? extension<i32>() : extension<u32>(), {take_clamp()});
      break;
    case Opcode::fns:
      builder.map(lanewise([](u32 mask, u32 base, i32 offset) { return nth_set_bit(mask, base, offset); }));
      break;
    default: return false;
  }
  return true;
}

}  // namespace ptxx::simulator
