// Identities from the things that determine a kernel's text.
#pragma once

#include <ptxx/emit/source.hpp>

namespace ptxx {

/// A quick 128-bit hash of a sequence of words. It is wide enough that unequal kernels never meet by chance, but it is
/// no defence against input that is built to collide.
class Hasher {
 public:
  // For each word this is a bijection of the state. The product carries bits upward, and the swap brings them down.
  void add(u64 word) {
    constexpr __uint128_t multiplier = __uint128_t{0x9e3779b97f4a7c15} << 64 | 0xd6e8feb86659fd93;
    const __uint128_t product = (__uint128_t{state_.high} << 64 | (state_.low ^ word)) * multiplier;
    state_ = {static_cast<u64>(product), static_cast<u64>(product >> 64)};
  }

  void add(KernelIdentity identity) {
    add(identity.high);
    add(identity.low);
  }

  /// Their number counts too, so that neighbouring pieces cannot run together.
  void add_bytes(const void* bytes, std::size_t count) {
    add(count);
    for (std::size_t done = 0; done < count; done += sizeof(u64)) {
      u64 word = 0;
      const std::size_t left = count - done;
      __builtin_memcpy(&word, static_cast<const char*>(bytes) + done, left < sizeof word ? left : sizeof word);
      add(word);
    }
  }

  void add_text(std::string_view text) { add_bytes(text.data(), text.size()); }

  /// The hash of all that has been added.
  [[nodiscard]] KernelIdentity identity() const { return state_; }

 private:
  KernelIdentity state_{0x243f6a8885a308d3, 0x13198a2e03707344};
};

}  // namespace ptxx
