// Sizes and seeded values that are the same with every compiler and standard library.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <concepts>
#include <vector>

namespace ptxx::inline testing {

/// Lengths up to `largest`: zero, primes, and both sides of the sizes of vectors, warps, blocks and tiles.
std::vector<std::size_t> awkward_sizes(std::size_t largest = 20'000);

/// A seeded source of random numbers.
class Random {
 public:
  explicit Random(u64 seed) : state_(seed) {}

  /// 64 random bits.
  u64 bits();
  /// In [0, bound).
  u64 below(u64 bound) { return bits() % bound; }
  /// In [0, 1).
  double fraction();
  /// Overwrites memory with random bytes.
  void fill(void* bytes, std::size_t count);

  /// In [low, high].
  template <class T>
  T between(T low, T high) {
    if constexpr (std::integral<T>) {
      const u64 span = static_cast<u64>(high) - static_cast<u64>(low) + 1;
      return static_cast<T>(static_cast<u64>(low) + (span == 0 ? bits() : below(span)));
    } else {
      const double share = fraction();
      return static_cast<T>((1 - share) * static_cast<double>(low) + share * static_cast<double>(high));
    }
  }

 private:
  u64 state_;
};

/// `count` values in [low, high].
template <class T>
std::vector<T> random_vector(std::size_t count, u64 seed, std::type_identity_t<T> low, std::type_identity_t<T> high) {
  Random random{seed};
  std::vector<T> values(count);
  for (T& value : values) value = random.between(low, high);
  return values;
}

/// `count` values with random bits. Floats therefore include NaNs and subnormals.
template <class T>
std::vector<T> random_bits_vector(std::size_t count, u64 seed) {
  std::vector<T> values(count);
  Random{seed}.fill(values.data(), count * sizeof(T));
  return values;
}

/// `count` integers from the type's whole range, or floats in [-1, 1].
template <class T>
std::vector<T> random_vector(std::size_t count, u64 seed) {
  if constexpr (std::integral<T>) {
    return random_bits_vector<T>(count, seed);
  } else {
    return random_vector<T>(count, seed, static_cast<T>(-1.0), static_cast<T>(1.0));
  }
}

}  // namespace ptxx::inline testing
