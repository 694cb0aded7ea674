// How a tile learns where its keys of each digit go, without a pass of its own.
#pragma once

#include <ptxx/dsl.hpp>

namespace ptxx::algorithms {

// What tiles tell later ones about one digit: first their own count, and then that of all tiles so far. The pass is
// part of each word, so one clearing serves all passes.
class DigitLookBack {
 public:
  DigitLookBack(const Global<u64>& words, const Value<u32>& tile, const Value<u32>& pass, u32 digits)
      : column_(words + thread_index()), tile_(tile), digits_(digits), alone_(2 * pass + 2) {}

  void announce(const Value<u32>& count) const { publish(alone_, count); }

  // The keys with this digit in earlier tiles.
  [[nodiscard]] Value<u64> count_before(const Value<u32>& count) const {
    constexpr u32 window = 4;
    Var before = u64{0};
    Var distance = 1U;
    while_ (distance <= tile_) {
      Items words;
      for (u32 ahead = 0; ahead < window; ++ahead) {
        words.emplace_back(atomic_load(column_ + (tile_ - min(distance + ahead, tile_)) * u64{digits_}));
      }
      for (const int ahead : unrolled(0, window)) {
        const Value<u64> word = words[static_cast<u32>(ahead)];
        const Value tag = convert<u32>(word >> count_bits);
        if_ (tag < alone_) { break_(); }
        before += word % (u64{1} << count_bits);
        distance = select(tag == alone_, distance, tile_) + 1;
        if_ (distance > tile_) { break_(); }
      }
    }
    publish(alone_ + 1, before + count);
    return before;
  }

 private:
  static constexpr u32 count_bits = 48;

  void publish(const Value<u32>& tag, const Value<u64>& count) const {
    atomic_store(column_ + tile_ * u64{digits_}, convert<u64>(tag) << count_bits | count);
  }

  Global<u64> column_;
  Value<u32> tile_;
  u32 digits_;
  Value<u32> alone_;
};

}  // namespace ptxx::algorithms
