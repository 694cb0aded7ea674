// Identities from the things that determine a kernel's text.
#pragma once

#include <ptxx/emit/source.hpp>

namespace ptxx {

/// A quick 128-bit hash of a sequence of words. It is wide enough that unequal kernels never meet by chance, but it is
/// no defence against input that is built to collide.
class Hasher {
 public:
  void add(u64 word) {
    const u64 mixed = scramble(state_.low ^ word);
    state_ = {mixed, state_.high + scramble(mixed + word)};
  }

  void add(KernelIdentity identity) {
    add(identity.high);
    add(identity.low);
  }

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

  [[nodiscard]] KernelIdentity identity() const { return state_; }

 private:
  // A bijection in which every bit affects every other.
  static constexpr u64 scramble(u64 word) {
    constexpr u64 multiplier = 0xd6e8feb86659fd93;
    word = (word ^ word >> 32) * multiplier;
    word = (word ^ word >> 32) * multiplier;
    return word ^ word >> 32;
  }

  KernelIdentity state_{0x243f6a8885a308d3, 0x13198a2e03707344};
};

}  // namespace ptxx
