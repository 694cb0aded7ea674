// The steps that sort 32-bit words in shared memory.
#pragma once

#include <ptxx/collectives/sort/digit_counters.hpp>
#include <ptxx/dsl.hpp>

#include <functional>

namespace ptxx::block::sorting {

// Stands for a slot without a key. It sorts last, so a real word of this value needs no care.
inline constexpr u32 absent = ~u32{0};

class BinMap;

class WordSort {
 public:
  // The sizes of the two arrays, in words.
  [[nodiscard]] static u32 words_for(u32 items);
  [[nodiscard]] static u32 counters_for(u32 items);

  WordSort(const Shared<u32>& words, const Shared<u32>& counters, u32 items)
      : words_(words), counters_(counters), items_(items), threads_(declared_block_size("block::TileSort")) {}

  // Comes before `count_bins`, with a barrier between them.
  void clear_bins() const;

  // Words that threads hold, one for each row of slots. Bins divide the range of their guesses evenly.
  struct Held {
    Items words;
    // In the same order as the words.
    Items guesses;
    // No guess of a word that is not absent is outside these.
    Value<u32> lowest;
    Value<u32> highest;
    // Rows from this slot on are absent.
    Value<u32> end;
    // How many places must be filled.
    Value<u32> count;
  };
  // Counts the words in each bin. Gives the fullest bin that this thread saw, and needs a barrier after it.
  [[nodiscard]] Value<u32> count_bins(const Held& held) const;
  // Makes the words from `first` on absent, as far as `settle` looks past `count`. `count_bins` does this too.
  void pad(const Value<u32>& first, const Value<u32>& count) const;
  // Whether so full a bin is too full for `settle`, unless its words are equal.
  [[nodiscard]] Value<bool> is_crowded(const Value<u32>& fullest) const { return fullest > 16 * items_; }
  // Whether each guess has bins of its own.
  [[nodiscard]] Value<bool> is_dense(const Held& held) const;

  // Gives a better guess, from a guess and its code's distance from the nearer end of the codes' range. It never
  // falls as the code rises, and the order of prefixes rests on that.
  using Improve = std::function<Value<u32>(const Value<u32>& guess, const AnyValue& distance)>;
  // Lets `use` map guesses to their estimated places, by the counted bins, so that they are evenly spread from zero up
  // to the result. The bins are then ready to be counted again.
  [[nodiscard]] Value<u32> even_out(const Held& held, const std::function<void(const Improve&)>& use) const;

  // Stores the words, grouped by bin. Ends with a barrier.
  void place(const Held& held) const;

  // Sorts words that are near their places. It gives up, with false, after the work of so many `rounds` in which every
  // thread merges; a round costs an eighth of that at least. Ends with a barrier.
  [[nodiscard]] Value<bool> settle(const Value<u32>& count, const Value<bool>& is_crowded, u32 rounds) const;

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
  // Adds one to each word's bin, and `stores` the word at the count from before.
  void add_to_bins(const Held& held, const BinMap& map, bool stores) const;

  Shared<u32> words_;
  Shared<u32> counters_;
  u32 items_;
  u32 threads_;
};

}  // namespace ptxx::block::sorting
