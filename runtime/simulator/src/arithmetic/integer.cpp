// Integer arithmetic.
#include "arithmetic/lanewise.hpp"
#include "decode/builder.hpp"

#include <algorithm>
#include <limits>

namespace ptxx::simulator {
namespace {

__extension__ using i128 = __int128;

/// An unsigned type in which arithmetic on `T` wraps.
template <class T>
using Wrapping = Stored<T>;

template <class T>
T high_product(T a, T b) {
  if constexpr (std::is_same_v<T, u64>) {
    __extension__ using u128 = unsigned __int128;
    return static_cast<T>(u128{a} * b >> 64);
  } else {
    using Wider = std::conditional_t<sizeof(T) == 8, i128, std::conditional_t<std::is_signed_v<T>, i64, u64>>;
    return static_cast<T>(Wider{a} * b >> (8 * sizeof(T)));
  }
}

template <class T>
T negated(T value) {
  return static_cast<T>(0 - static_cast<Wrapping<T>>(value));
}

i32 saturated(i64 value) {
  return static_cast<i32>(std::clamp<i64>(value, std::numeric_limits<i32>::min(), std::numeric_limits<i32>::max()));
}

Operation sum(Type type) {
  return by_width(type, []<class T>(T) { return lanewise([](T a, T b) { return static_cast<T>(a + b); }); });
}

constexpr Operation saturating_sum = lanewise([](i32 a, i32 b) { return saturated(i64{a} + b); });

Type doubled(Type type) {
  if (emit::bits_of(type) == 16) { return is_signed(type) ? Type::s32 : Type::u32; }
  return is_signed(type) ? Type::s64 : Type::u64;
}

/// Adds or subtracts, with the carry flag as the instruction says. After a subtraction the flag is the borrow.
Slot add_with_carry(Builder& builder, Type type, Slot a, Slot b, bool subtracts, bool carries_in) {
  const Slot carry = carries_in ? carry_slot : Slot{};
  const Slot result = builder.apply(
      by_width(type,
               [&]<class T>(T) {
                 return subtracts ? lanewise([](T x, T y, bool c) { return static_cast<T>(x - y - T{c}); })
                                  : lanewise([](T x, T y, bool c) { return static_cast<T>(x + y + T{c}); });
               }),
      {a, b, carry});
  if (builder.take(Modifier::cc)) {
    const Operation carry_out = by_width(type, [&]<class T>(T) {
      return subtracts
                 ? lanewise([](T x, T y, bool c) { return c ? x <= y : x < y; })
                 : lanewise([](T x, T y, bool c) { return c ? x >= static_cast<T>(~y) : x > static_cast<T>(~y); });
    });
    builder.move(carry_slot, builder.apply(carry_out, {a, b, carry}));
  }
  return result;
}

Slot add_or_subtract(Builder& builder, Type type, Slot a, Slot b, bool subtracts, bool carries_in) {
  if (carries_in || builder.take(Modifier::cc)) { return add_with_carry(builder, type, a, b, subtracts, carries_in); }
  if (type == Type::s32 && builder.take(Modifier::sat)) {
    return builder.apply(subtracts ? lanewise([](i32 x, i32 y) { return saturated(i64{x} - y); }) : saturating_sum,
                         {a, b});
  }
  if (!subtracts) { return builder.apply(sum(type), {a, b}); }
  return builder.apply(
      by_width(type, []<class T>(T) { return lanewise([](T x, T y) { return static_cast<T>(x - y); }); }), {a, b});
}

Operation product(Type type, u32 part) {
  if (part == 0) {
    return by_width(type,
                    []<class T>(T) { return lanewise([](T a, T b) { return static_cast<T>(Wrapping<T>{a} * b); }); });
  }
  if (part == 1) {
    return by_integer(type, []<class T>(T) { return lanewise([](T a, T b) { return high_product(a, b); }); });
  }
  switch (type) {
    case Type::u16: return lanewise([](u16 a, u16 b) { return u32{a} * b; });
    case Type::s16: return lanewise([](i16 a, i16 b) { return i32{a} * b; });
    case Type::u32: return lanewise([](u32 a, u32 b) { return u64{a} * b; });
    case Type::s32: return lanewise([](i32 a, i32 b) { return i64{a} * b; });
    default: return {};
  }
}

Operation product_of_24_bits(Type type) {
  if (is_signed(type)) {
    return lanewise(
        [](i32 a, i32 b, u32 shift) { return static_cast<i32>(i64{a << 8 >> 8} * (b << 8 >> 8) >> (shift & 16)); });
  }
  return lanewise(
      [](u32 a, u32 b, u32 shift) { return static_cast<u32>(u64{a & 0xffffff} * (b & 0xffffff) >> (shift & 16)); });
}

/// The usual forms of `mad`, which are worth a step of their own.
Operation product_and_sum(Type type, u32 part) {
  if (part == 0 && emit::bits_of(type) == 32) {
    return lanewise([](u32 a, u32 b, u32 c) { return a * b + c; });
  }
  if (part == 2 && type == Type::u32) {
    return lanewise([](u32 a, u32 b, u64 c) { return u64{a} * b + c; });
  }
  return {};
}

void decode_multiply(Builder& builder) {
  const Opcode opcode = builder.opcode();
  const Type type = builder.type();
  const u32 part = builder.require_one_of({Modifier::lo, Modifier::hi, Modifier::wide});
  if (const Operation fused = product_and_sum(type, part);
      fused.apply != nullptr && opcode == Opcode::mad && !builder.take(Modifier::cc)) {
    builder.map(fused);
    return;
  }
  const Type result = part == 2 ? doubled(type) : type;
  const Slot a = builder.source(1, type);
  const Slot b = builder.source(2, type);
  Slot value = opcode == Opcode::mul24 || opcode == Opcode::mad24
                   ? builder.apply(product_of_24_bits(type), {a, b, builder.constant(u64{16} * part)})
                   : builder.apply(product(type, part), {a, b});
  if (opcode != Opcode::mul && opcode != Opcode::mul24) {
    value = add_or_subtract(builder, result, value, builder.source(3, result), false, opcode == Opcode::madc);
  }
  builder.assign(builder.operand(0), value, result);
}

/// PTX leaves division by zero open. These are the results of current GPUs.
template <class T>
Operation binary_integer(Opcode opcode) {
  constexpr auto ones = static_cast<T>(-1);
  switch (opcode) {
    case Opcode::min: return lanewise([](T a, T b) { return std::min(a, b); });
    case Opcode::max: return lanewise([](T a, T b) { return std::max(a, b); });
    case Opcode::div:
      return lanewise([](T a, T b) {
        if (b == 0) { return ones; }
        return std::is_signed_v<T> && b == ones ? negated(a) : static_cast<T>(a / b);
      });
    default:
      return lanewise([](T a, T b) {
        if (b == 0) { return ones; }
        return std::is_signed_v<T> && b == ones ? T{0} : static_cast<T>(a % b);
      });
  }
}

/// Sums the products of the parts of `a`, which have `bits` bits, and the bytes of `b` from `first` on.
u32 dot_product(u32 a, u32 b, u32 form) {
  const u32 bits = (form & 4) != 0 ? 16 : 8;
  const u32 first = (form & 8) != 0 ? 2 : 0;
  const auto part = [](u32 word, u32 index, u32 width, bool has_sign) {
    const u32 top = word << (32 - width * (index + 1));
    return has_sign ? static_cast<u32>(static_cast<i32>(top) >> (32 - width)) : top >> (32 - width);
  };
  u32 total = 0;
  for (u32 index = 0; index < 32 / bits; ++index) {
    total += part(a, index, bits, (form & 1) != 0) * part(b, (first + index) % 4, 8, (form & 2) != 0);
  }
  return total;
}

void decode_dot_product(Builder& builder) {
  u32 form = (is_signed(builder.type(0)) ? 1U : 0U) | (is_signed(builder.type(1)) ? 2U : 0U);
  if (builder.opcode() == Opcode::dp2a) { form |= 4 | 8 * builder.require_one_of({Modifier::lo, Modifier::hi}); }
  const Slot value = builder.apply(lanewise([](u32 a, u32 b, u32 c, u32 how) { return c + dot_product(a, b, how); }),
                                   {builder.source(1, Type::b32), builder.source(2, Type::b32),
                                    builder.source(3, Type::b32), builder.constant(form)});
  builder.assign(builder.operand(0), value, Type::b32);
}

void decode_binary_integer(Builder& builder) {
  const Type type = builder.type();
  Slot value = builder.apply(by_integer(type, [&]<class T>(T) { return binary_integer<T>(builder.opcode()); }),
                             {builder.source(1, type), builder.source(2, type)});
  if (type == Type::s32 && builder.take(Modifier::relu)) {
    value = builder.apply(binary_integer<i32>(Opcode::max), {value, Slot{}});
  }
  builder.assign(builder.operand(0), value, type);
}

template <class T>
Operation magnitude(Opcode opcode) {
  if (opcode == Opcode::neg) {
    return lanewise([](T a) { return negated(a); });
  }
  if (opcode == Opcode::abs) {
    return lanewise([](T a) { return std::cmp_less(a, 0) ? negated(a) : a; });
  }
  return lanewise([](T a, T b, T c) {
    return static_cast<T>(to_stored(std::max(a, b)) - to_stored(std::min(a, b)) + to_stored(c));
  });
}

}  // namespace

bool decode_integer(Builder& builder) {
  const Opcode opcode = builder.opcode();
  switch (opcode) {
    case Opcode::add:
    case Opcode::addc:
    case Opcode::sub:
    case Opcode::subc: {
      const Type type = builder.type();
      const Slot a = builder.source(1, type);
      const Slot value =
          add_or_subtract(builder, type, a, builder.source(2, type), opcode == Opcode::sub || opcode == Opcode::subc,
                          opcode == Opcode::addc || opcode == Opcode::subc);
      builder.assign(builder.operand(0), value, type);
      break;
    }
    case Opcode::mul:
    case Opcode::mad:
    case Opcode::madc:
    case Opcode::mul24:
    case Opcode::mad24: decode_multiply(builder); break;
    case Opcode::div:
    case Opcode::rem:
    case Opcode::min:
    case Opcode::max: decode_binary_integer(builder); break;
    case Opcode::neg:
    case Opcode::abs:
    case Opcode::sad: builder.map(by_integer(builder.type(), [&]<class T>(T) { return magnitude<T>(opcode); })); break;
    case Opcode::dp2a:
    case Opcode::dp4a: decode_dot_product(builder); break;
    default: return false;
  }
  return true;
}

}  // namespace ptxx::simulator
