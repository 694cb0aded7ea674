// What atomics, bulk reductions and `redux` make of two values.
#include "access/handlers.hpp"
#include "arithmetic/formats.hpp"
#include "arithmetic/lanewise.hpp"

namespace ptxx::simulator {
namespace {

template <class T>
u64 float_sum(u64 a, u64 b, Space space) {
  const auto x = from_stored<T>(static_cast<Stored<T>>(a));
  const auto y = from_stored<T>(static_cast<Stored<T>>(b));
  const bool flushes = sizeof(T) == sizeof(f32) && space == Space::global;
  return to_stored(canonical(flushes ? flushed(flushed(x) + flushed(y)) : x + y));
}

/// `Which` is 0 to add, 1 for the minimum and 2 for the maximum. The upper half is 0 for a single value, and stays so.
template <u32 ExponentBits, u32 Which>
u64 half_combination(u64 a, u64 b, Space /*space*/) {
  u64 result = 0;
  for (const u32 shift : {0U, 16U}) {
    const f64 x = widen_half(static_cast<u32>(a >> shift), ExponentBits);
    const f64 y = widen_half(static_cast<u32>(b >> shift), ExponentBits);
    result |= u64{round_to_half(Which == 0 ? x + y : extreme(x, y, Which == 2), ExponentBits, Rounding::nearest)}
              << shift;
  }
  return result;
}

template <u32 ExponentBits>
constexpr std::array<Combine, 3> half_combinations{half_combination<ExponentBits, 0>, half_combination<ExponentBits, 1>,
                                                   half_combination<ExponentBits, 2>};

template <class T>
Combine integer_combination(u32 which) {
  constexpr std::array<Combine, 8> combinations{
      integer_sum,
      [](u64 a, u64 b, Space) { return static_cast<T>(a) < static_cast<T>(b) ? a : b; },
      [](u64 a, u64 b, Space) { return static_cast<T>(a) < static_cast<T>(b) ? b : a; },
      [](u64 a, u64 b, Space) { return a & b; },
      [](u64 a, u64 b, Space) { return a | b; },
      [](u64 a, u64 b, Space) { return a ^ b; },
      [](u64 a, u64 b, Space) { return a >= b ? 0 : a + 1; },
      [](u64 a, u64 b, Space) { return a == 0 || a > b ? b : a - 1; }};
  return combinations[which];
}

}  // namespace

Combine combine_for(u32 reduction, Type type) {
  if (is_half(type)) {
    if (reduction >= 3) { return nullptr; }
    return half_exponent_bits(type) == 5 ? half_combinations<5>[reduction] : half_combinations<8>[reduction];
  }
  if (is_floating(type)) { return reduction != 0 ? nullptr : type == Type::f64 ? float_sum<f64> : float_sum<f32>; }
  return by_integer(type, [&]<class T>(T) { return integer_combination<T>(reduction); });
}

u32 take_reduction(Builder& builder) {
  return builder.require_one_of({Modifier::add, Modifier::min, Modifier::max, Modifier::and_, Modifier::or_,
                                 Modifier::xor_, Modifier::inc, Modifier::dec});
}

Combine take_combine(Builder& builder, Type type) {
  if (is_half(type)) {
    builder.require(builder.take(Modifier::noftz) || builder.opcode() == Opcode::cp_reduce_async_bulk);
  }
  const Combine combine = combine_for(take_reduction(builder), type);
  builder.require(combine != nullptr);
  return combine;
}

}  // namespace ptxx::simulator
