// The steps that sort 32-bit words in shared memory.
#pragma once

#include <ptxx/collectives/sort/digit_counters.hpp>
#include <ptxx/dsl.hpp>

#include <functional>

namespace ptxx::block::sorting {

// Stands for a slot without a key. It sorts last, so a real word of this value needs no care.
inline constexpr u32 absent = ~u32{0};

class WordSort {
 public:
  // The sizes of the two arrays, in words.
  [[nodiscard]] static u32 words_for(u32 items);
  [[nodiscard]] static u32 counters_for(u32 items);

  WordSort(const Shared<u32>& words, const Shared<u32>& counters, u32 items)
      : words_(words), counters_(counters), items_(items), threads_(declared_block_size("block::TileSort")) {}

  // Comes before `spread`, with a barrier between them.
  void clear_bins() const;

  // Words that threads hold, one for each row of slots.
  struct Held {
    Items words;
    // Rows from this slot on are absent.
    Value<u32> end;
    // How many places must be filled.
    Value<u32> count;
    // No word that is not absent is outside these.
    Value<u32> lowest;
    Value<u32> highest;
  };
  struct Spread {
    // Each value had bins of its own.
    Value<bool> is_sorted;
    // Some bin is too full for `settle`, unless its words are equal.
    Value<bool> is_crowded;
  };
  // Stores the words, grouped by bins that divide their range evenly. If they `all_differ`, a crowded bin is hopeless,
  // and nothing is stored. Ends with a barrier.
  [[nodiscard]] Spread spread(const Held& held, bool all_differ) const;

  // Sorts words that are near their places. Gives up, with false, if that is too much work. Ends with a barrier.
  [[nodiscard]] Value<bool> settle(const Value<u32>& count, const Value<bool>& is_crowded) const;

  // Gives the digit at a shift, and may rewrite the word. For an absent word, both results are ignored.
  using DigitOf = std::function<Value<u32>(AnyValue& word, const Value<u32>& shift)>;
  // A stable radix sort of the first `count` words, by digits that cover `bits`. Begins and ends with a barrier.
  // `digit_again` finds the same digit in the rewritten word.
  void sort_by_digits(const Value<u32>& count, const AnyValue& bits, const DigitOf& digit_of,
                      const DigitOf& digit_again) const;

  static constexpr u32 digit_bits = 8;
  static constexpr u32 digit_mask = (1U << digit_bits) - 1;

 private:
  [[nodiscard]] Items window(const Value<u32>& first, u32 count) const;
  void put(const Value<u32>& first, const Items& words) const;
  [[nodiscard]] Value<bool> mend_seam(const Value<bool>& active, const Value<u32>& first, u32 split) const;
  [[nodiscard]] Counters bins() const;

  Shared<u32> words_;
  Shared<u32> counters_;
  u32 items_;
  u32 threads_;
};

}  // namespace ptxx::block::sorting
