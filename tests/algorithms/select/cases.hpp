// Inputs and tunings for the tests of selections and runs.
#pragma once

#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/select/tuning.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx::selection {

using Words = std::vector<u32>;

/// With these, short inputs reach both strategies, both widths of count, and one warp, several, and a full word of
/// marks.
inline auto small_tunings() {
  return Catch::Generators::values<SelectTuning>(
      {{.threads = 96, .thread_bytes = 48},
       {.threads = 64, .thread_bytes = 32, .wave_tiles_per_multiprocessor = 0, .wide_counts = true},
       {.threads = 32, .thread_bytes = 512, .wave_tiles_per_multiprocessor = 0}});
}

/// Both sides of those tunings' tiles.
inline constexpr std::array<std::size_t, 13> sizes{0, 1, 2, 33, 127, 256, 257, 576, 1023, 1024, 1025, 1152, 9001};

/// Enough for the tuning and the strategy that the device chooses for large inputs.
inline std::size_t large_size(const Stream& stream) {
  return std::size_t{stream.device().properties().multiprocessors} * 66'000 + 7;
}

inline constexpr auto is_odd = [](auto x) { return (x & 1U) != 0; };

/// Runs of random keys, from 1 to `longest` long.
inline Words random_runs(std::size_t count, u32 longest) {
  Random random{count + longest};
  Words keys;
  while (keys.size() < count) {
    const std::size_t length = random.between(1U, longest);
    keys.insert(keys.end(), length, static_cast<u32>(random.below(1000)));
  }
  keys.resize(count);
  return keys;
}

template <class T, class Predicate>
std::vector<T> kept(std::vector<T> values, Predicate predicate) {
  std::erase_if(values, [&](const T& value) { return !predicate(value); });
  return values;
}

/// Whether the output starts with `expected`, and its other elements are as they were.
template <class T>
bool holds(const Margined<T>& out, const std::vector<T>& expected) {
  std::vector<T> whole = Margined<T>::untouched(std::max(out.span().size(), expected.size()));
  std::copy(expected.begin(), expected.end(), whole.begin());
  return first_difference(out.download(), whole) == -1;
}

/// Twelve bytes, so that runs of them are never aligned.
struct Order {
  u32 customer;
  u16 shop;
  u16 day;
  f32 price;

  bool operator==(const Order&) const = default;
};

inline std::vector<Order> random_orders(std::size_t count) {
  std::vector<Order> orders;
  for (const u32 key : random_runs(count, 3)) {
    orders.push_back({key % 2, 7, static_cast<u16>(key % 3), static_cast<f32>(key % 5)});
  }
  return orders;
}

}  // namespace ptxx::selection
