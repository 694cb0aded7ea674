// Device sequences at chosen offsets, and an operator that does not commute, for the tests of the library.
#pragma once

#include "support/device.hpp"
#include "support/inputs.hpp"

#include <catch2/catch_test_macros.hpp>

#include <cstring>

namespace ptxx::inline testing {

/// Compares bits rather than values, so that NaNs and the signs of zeros count.
inline bool same_bytes(const void* a, const void* b, std::size_t bytes) { return std::memcmp(a, b, bytes) == 0; }

/// Elements that start `offset` elements past an aligned address, between margins that nothing may write.
template <class T>
class Margined {
 public:
  Margined(const Stream& stream, const std::vector<T>& values, std::size_t offset = 0)
      : stream_(stream),
        begin_(margin + offset),
        size_(values.size()),
        all_(stream.allocate<T>(begin_ + size_ + margin)) {
    stream.fill_bytes(all_, filler);
    stream.upload(values, span());
  }
  /// For an output: every byte starts as the margins' do.
  Margined(const Stream& stream, std::size_t size, std::size_t offset = 0)
      : Margined(stream, untouched(size), offset) {}

  /// What elements that nothing has written hold.
  static std::vector<T> untouched(std::size_t size) {
    std::array<u8, sizeof(T)> bytes{};
    bytes.fill(filler);
    return std::vector<T>(size, __builtin_bit_cast(T, bytes));
  }

  [[nodiscard]] Span<T> span() const { return all_.subspan(begin_, size_); }

  /// The elements. Fails the test if a margin has changed.
  [[nodiscard]] std::vector<T> download() const {
    const std::vector<T> all = stream_.download(all_);
    const std::vector<T> expected = untouched(begin_);
    const bool margins_intact = same_bytes(all.data(), expected.data(), begin_ * sizeof(T)) &&
                                same_bytes(all.data() + begin_ + size_, expected.data(), margin * sizeof(T));
    CHECK(margins_intact);
    return {all.data() + begin_, all.data() + begin_ + size_};
  }

 private:
  static constexpr std::size_t margin = 32;
  static constexpr u8 filler = 0xa5;

  Stream stream_;
  std::size_t begin_;
  std::size_t size_;
  Buffer<T> all_;
};

/// Where two sequences first differ in their bytes, or -1. It keeps a failure's message short.
template <class T>
i64 first_difference(const std::vector<T>& a, const std::vector<T>& b) {
  std::size_t index = 0;
  while (index < a.size() && index < b.size() && same_bytes(&a[index], &b[index], sizeof(T))) ++index;
  return index == a.size() && index == b.size() ? -1 : static_cast<i64>(index);
}

/// A `u64` stands for the map `x -> high * x + low` on 32 bits. This composes two, the first one first. It works on
/// the host and on the device.
inline constexpr auto compose_affine = [](auto first, auto second) {
  constexpr u64 low = 0xffffffff;
  return (((first >> 32) * (second >> 32)) << 32) | (((first & low) * (second >> 32) + second) & low);
};

/// Maps with odd factors, so that none forgets what came before it.
inline std::vector<u64> random_affine_maps(std::size_t count, u64 seed) {
  std::vector<u64> maps = random_vector<u64>(count, seed);
  for (u64& map : maps) map |= u64{1} << 32;
  return maps;
}

}  // namespace ptxx::inline testing
