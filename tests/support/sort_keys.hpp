// Keys of any scalar type as their bits, and the order that a sort must give them.
#pragma once

#include <ptxx/collectives/sort/key_order.hpp>

#include "support/inputs.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

namespace ptxx::inline testing {

using KeyBits = std::vector<u64>;

inline constexpr std::array all_key_types{Scalar::boolean, Scalar::i8,  Scalar::u8,  Scalar::i16, Scalar::u16,
                                          Scalar::i32,     Scalar::u32, Scalar::i64, Scalar::u64, Scalar::f16,
                                          Scalar::bf16,    Scalar::f32, Scalar::f64};

/// How test keys are spread. Each is hard for some step of a sort.
enum class Spread : u8 {
  uniform,
  narrow,    ///< 12 bits.
  few,       ///< Five values.
  zipf,      ///< Frequent and rare values, all over the range.
  piled,     ///< As many values in each doubling of the distance from either end of the range.
  clusters,  ///< Equal high bits over differing low ones, with zeros between.
  pairs,     ///< Most values occur twice, or differ only in their lowest bits.
  extremes,  ///< Zeros, NaNs and the ends of the range among other keys.
  ascending,
  descending,
  periodic,
  constant,
};

inline constexpr std::array all_spreads{Spread::uniform,   Spread::narrow,     Spread::few,      Spread::zipf,
                                        Spread::piled,     Spread::clusters,   Spread::pairs,    Spread::extremes,
                                        Spread::ascending, Spread::descending, Spread::periodic, Spread::constant};

inline KeyBits make_keys(Scalar type, Spread spread, std::size_t count, u64 seed) {
  const u32 width = 8 * size_of(type);
  const u64 ones = type == Scalar::boolean ? 1 : ~u64{0} >> (64 - width);
  const u64 sign = ones / 2 + 1;
  const u64 step = ones / (count + 1) + 1;
  Random random{seed};
  const auto scattered = [&](u64 value) { return Random{seed + value}.bits(); };
  const auto key = [&](u64 index) -> u64 {
    switch (spread) {
      case Spread::uniform: return random.bits();
      case Spread::narrow: return random.below(4096);
      case Spread::few: return scattered(random.below(5));
      case Spread::zipf: return scattered(static_cast<u64>(std::exp2(16 * random.fraction())));
      case Spread::piled: return (index % 4 == 0 ? ones : 0) ^ (random.bits() & ones) >> random.below(width);
      case Spread::clusters: return scattered(random.below(count / 40 + 2)) << width / 2 | random.below(700);
      case Spread::pairs: return scattered(random.below(count / 2 + 1)) ^ random.below(3);
      case Spread::extremes:
        return std::array{
            u64{0}, sign, ones, ones - 5, sign - 1, sign - 3, u64{1}, random.bits(), random.bits()}[random.below(9)];
      case Spread::ascending: return index * step;
      case Spread::descending: return ones - index * step;
      case Spread::periodic: return index % 97 * (ones / 97);
      default: return scattered(0);
    }
  };
  KeyBits keys(count);
  for (std::size_t index = 0; index < count; ++index) keys[index] = key(index) & ones;
  return keys;
}

/// The number that a key's bits stand for. A `long double` holds every one exactly.
inline long double number_of(Scalar type, u64 bits) {
  const u32 spare = 64 - 8 * size_of(type);
  switch (type) {
    case Scalar::f16: return static_cast<f32>(std::bit_cast<f16>(static_cast<u16>(bits)));
    case Scalar::bf16: return static_cast<f32>(std::bit_cast<bf16>(static_cast<u16>(bits)));
    case Scalar::f32: return std::bit_cast<f32>(static_cast<u32>(bits));
    case Scalar::f64: return std::bit_cast<f64>(bits);
    default:
      return is_signed(type) ? static_cast<long double>(static_cast<i64>(bits << spare) >> spare)
                             : static_cast<long double>(bits);
  }
}

/// What a sort compares: the number, or the selected bits of the documented encoding.
inline long double compared_part(Scalar type, u64 bits, const SortOptions& options) {
  const long double number = number_of(type, bits);
  const i64 width = i64{8} * size_of(type);
  const i64 length = options.end_bit.value_or(width) - options.begin_bit.value;
  if (length == width) return number;
  if (length == 0) return 0;
  const u64 sign = u64{1} << (width - 1);
  u64 code = is_signed(type) ? bits ^ sign : bits;
  if (is_float(type)) code = std::isnan(number) ? ~u64{0} : number < 0 ? ~bits : bits | sign;
  return static_cast<long double>(code >> options.begin_bit.value & ((u64{1} << length) - 1));
}

/// The positions of the keys, in the order of `std::stable_sort`.
inline std::vector<u32> stable_order(Scalar type, const KeyBits& keys, const SortOptions& options) {
  std::vector<long double> parts;
  parts.reserve(keys.size());
  for (const u64 key : keys) parts.push_back(compared_part(type, key, options));
  std::vector<u32> order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  const long double* part = parts.data();
  std::stable_sort(order.data(), order.data() + order.size(), [&](u32 first, u32 second) {
    const long double a = part[options.descending ? second : first];
    const long double b = part[options.descending ? first : second];
    return a < b || (__builtin_isnan(b) && !__builtin_isnan(a));
  });
  return order;
}

/// The keys as they lie in memory.
inline std::vector<u8> packed_keys(Scalar type, const KeyBits& keys) {
  const u32 size = size_of(type);
  std::vector<u8> bytes(keys.size() * size);
  for (std::size_t index = 0; index < keys.size(); ++index) std::memcpy(&bytes[index * size], &keys[index], size);
  return bytes;
}

/// Elements of `size` bytes, in the given order.
inline std::vector<u8> reordered(const std::vector<u8>& bytes, u32 size, const std::vector<u32>& order) {
  std::vector<u8> result(order.size() * size);
  for (std::size_t place = 0; place < order.size(); ++place)
    std::memcpy(&result[place * size], &bytes[std::size_t{order[place]} * size], size);
  return result;
}

/// The first element in which two arrays differ, or -1.
inline i64 first_difference(const std::vector<u8>& a, const std::vector<u8>& b, u32 size) {
  if (a == b) return -1;
  return (std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin()) / size;
}

}  // namespace ptxx::inline testing
