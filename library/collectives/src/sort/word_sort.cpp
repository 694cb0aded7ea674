#include "sort/word_sort.hpp"

#include <ptxx/collectives/sort/networks.hpp>

#include <algorithm>
#include <bit>

namespace ptxx::block::sorting {
namespace {

// Rows are skipped, and their atomics overlap, this many at a time.
constexpr u32 rows_together = 3;

// Absent words have a digit of their own, after all the others.
constexpr DigitCounters::Shape radix_shape{.digits = WordSort::digit_mask + 2};

// A few words a bin on average, and then a spare bin for each lane's absent words.
u32 bin_count(u32 items) { return declared_block_size("block::TileSort") * (items > 9 ? 8 : 4); }

// Half of a bin, as a fraction of 2^32.
constexpr u32 half_bin = 1U << 31;

// Rises from 0 towards `half_bin`, by the same step for each doubling that the number's type has room for.
Value<u32> rough_logarithm(const AnyValue& number) {
  constexpr u32 one = std::bit_cast<u32>(1.0F);
  constexpr u32 doubling = std::bit_cast<u32>(2.0F) - one;
  const u32 scale = half_bin / (8 * number.layout().size() * doubling);
  return (bit_cast<u32>(convert<f32>(number) + 1.0F) - one) * scale;
}

}  // namespace

// Interpolates between the lowest and the highest guess.
class BinMap {
 public:
  BinMap(const Value<u32>& lowest, const Value<u32>& highest, u32 bins) {
    const Value range = (highest - lowest) | 1;
    const Value spare_bits = convert<u32>(countl_zero(range));
    const u32 dense_bins = std::bit_floor(bins);
    is_dense_ = range < dense_bins;
    scale_ = 1U << spare_bits;
    // Where values have several bins each, lanes take different ones, and equal words do not collide.
    const Value lane_part = select(is_dense_, bit_reverse(thread_index()) >> (32 - spare_bits), 0U);
    offset_ = lane_part - lowest * scale_;
    // The estimate is a little low, so that no word passes the last bin.
    const Value estimate = fast::divide((static_cast<f32>(bins) - 0.5F) * 0x1p32F, convert<f32>(range * scale_));
    slope_ = select(is_dense_, dense_bins, convert<u32>(estimate));
  }

  [[nodiscard]] Value<u32> bin(const Value<u32>& guess) const { return mul_hi(guess * scale_ + offset_, slope_); }
  // How far into its bin a guess is, as a fraction of 2^32.
  [[nodiscard]] Value<u32> fraction(const Value<u32>& guess) const { return (guess * scale_ + offset_) * slope_; }
  [[nodiscard]] Value<bool> is_dense() const { return is_dense_; }

  // Makes ptxas compute the bins again, rather than hold them in registers.
  void disguise() { offset_ = disguised(offset_); }

 private:
  AnyValue is_dense_;
  AnyValue scale_;
  AnyValue offset_;
  AnyValue slope_;
};

u32 WordSort::words_for(u32 items) { return (declared_block_size("block::TileSort") + 2) * items; }

u32 WordSort::counters_for(u32 items) {
  return std::max(Counters::words_for(bin_count(items)) + warp_size, DigitCounters::words_for(radix_shape));
}

Counters WordSort::bins() const { return {counters_, bin_count(items_)}; }

void WordSort::clear_bins() const {
  bins().clear();
  if_ (thread_index() < warp_size) { counters_[Counters::words_for(bin_count(items_)) + thread_index()] = 0; }
}

void WordSort::add_to_bins(const Held& held, const BinMap& map, bool stores) const {
  const Value spare_bin = Counters::words_for(bin_count(items_)) + lane_index();
  // ptxas would keep each word's test from one call to the next, and can run out of predicates that way.
  const Value no_word = disguised(absent);

  for (u32 first = 0; first < items_; first += rows_together) {
    if_ (first * threads_ < held.end) {
      Items present;
      Items counts;
      for (u32 row = first; row < std::min(first + rows_together, items_); ++row) {
        present.emplace_back(held.words[row] != no_word);
        const Value bin = map.bin(held.guesses[row]);
        // An atomic under a condition would cost a branch.
        counts.emplace_back(atomic_add(counters_ + select(present.back(), bin, spare_bin), 1U));
      }
      for (std::size_t index = 0; stores && index < counts.size(); ++index) {
        if_ (present[index]) { words_[counts[index]] = held.words[first + index]; }
      }
    }
  }
}

Value<u32> WordSort::count_bins(const Held& held) const {
  add_to_bins(held, {held.lowest, held.highest, bin_count(items_)}, false);
  sync_block();
  const Counters::Scanned scanned = bins().scan();
  pad(scanned.total, held.count);
  return scanned.largest;
}

void WordSort::pad(const Value<u32>& first, const Value<u32>& count) const {
  for (const Value place : range(first + thread_index(), count + 2 * items_, threads_, {.unroll = false})) {
    words_[place] = absent;
  }
}

Value<bool> WordSort::is_dense(const Held& held) const {
  return BinMap{held.lowest, held.highest, bin_count(items_)}.is_dense();
}

Value<u32> WordSort::even_out(const Held& held, const std::function<void(const Improve&)>& use) const {
  const u32 last_bin = bin_count(items_) - 1;
  const u32 place_size = 1U << static_cast<u32>(std::countl_zero(threads_ * items_));
  const BinMap map{held.lowest, held.highest, bin_count(items_)};
  const Value top_bin = map.bin(held.highest);
  use([&](const Value<u32>& guess, const AnyValue& distance) -> Value<u32> {
    const Value bin = min(map.bin(guess), last_bin);
    // Skewed numbers pile up against one end of their range, so half of each outer bin has a logarithmic scale.
    const Value logarithm = rough_logarithm(distance);
    const Value skewed = map.fraction(guess) / 2 + select(bin == 0, logarithm, half_bin - 1 - logarithm);
    const Value fraction = select(bin == 0 || bin == top_bin, skewed, map.fraction(guess));
    const Value begin = counters_[bin];
    const Value end = select(bin == last_bin, held.count, counters_[bin + 1]);
    return begin * place_size + mul_hi(fraction, (end - begin) * place_size);
  });
  sync_block();
  clear_bins();
  sync_block();
  return held.count * place_size + (place_size - 1);
}

void WordSort::place(const Held& held) const {
  BinMap map{held.lowest, held.highest, bin_count(items_)};
  map.disguise();
  add_to_bins(held, map, true);
  sync_block();
}

Items WordSort::window(const Value<u32>& first, u32 count) const {
  Items words;
  for (u32 index = 0; index < count; ++index) { words.emplace_back(words_[first + index]); }
  return words;
}

void WordSort::put(const Value<u32>& first, const Items& words) const {
  for (u32 index = 0; index < words.size(); ++index) { words_[first + index] = words[index]; }
}

// Merges the two sorted parts of a window if they overlap, and tells whether they did.
Value<bool> WordSort::mend_seam(const Value<bool>& active, const Value<u32>& first, u32 split) const {
  const Value overlaps = active && words_[first + (split - 1)] > words_[first + split];
  if_ (overlaps) {
    const Items low = window(first, split);
    put(first, merged(low, window(first + split, items_ - split)));
  }
  return overlaps;
}

// Each thread sorts a window, and then one that is half a window further on. That orders every bin of up to half a
// window. Windows are of odd length, so their words are in different banks.
Value<bool> WordSort::settle(const Value<u32>& count, const Value<bool>& is_crowded, u32 rounds) const {
  const u32 half = items_ / 2;
  const Value first = thread_index() * items_;
  const Value active = first < count;
  AnyVar upper = zero_of(Layout::array(Scalar::u32, items_ - half));
  if_ (active) {
    const Items words = sorted(window(first, items_));
    put(first, {words.begin(), words.begin() + half});
    upper = aggregate_of(upper.layout(), std::span{words}.subspan(half));
  }
  sync_block();
  if_ (active) {
    Items kept;
    for (u32 index = 0; index < items_ - half; ++index) { kept.emplace_back(upper[index]); }
    put(first + half, merged(kept, window(first + items_, half)));
  }
  sync_block();

  Var work = 0U;
  Var is_sorted = false;
  while_ (work < rounds * threads_) {
    const Value mended = sync_block_count(mend_seam(active, first, half));
    is_sorted = mended == 0;
    // Disorder in much of a crowded bin would take many rounds.
    if_ (is_sorted || (is_crowded && mended > threads_ / 8)) { break_(); }
    static_cast<void>(mend_seam(active, first + half, items_ - half));
    sync_block();
    work += mended + threads_ / 8;
  }
  return is_sorted;
}

void WordSort::sort_by_digits(const Value<u32>& count, const AnyValue& bits, const DigitOf& digit_of,
                              const DigitOf& digit_again) const {
  const DigitCounters counters{counters_, radix_shape};
  const Value rows = (count + (threads_ - 1)) / threads_;
  const Value first = striped_position(rows, 0U);
  const Value own_count = min(max(count, first) - first, rows * warp_size);
  AnyVar pending = bits;
  sync_block();
  while_ (pending != 0U) {
    const Value shift = convert<u32>(countr_zero(pending));
    pending = pending >> shift >> digit_bits << digit_bits << shift;
    counters.clear();
    sync_block();

    std::vector<Var<u32>> words(items_, Var<u32>{absent});
    for (u32 row = 0; row < items_; row += rows_together) {
      if_ (row < rows) {
        Items digits;
        for (u32 index = row; index < std::min(row + rows_together, items_); ++index) {
          AnyValue word = select(index * warp_size < own_count, words_[first + index * warp_size], absent);
          const Value is_absent = word == absent;
          const Value digit = digit_of(word, shift);
          digits.emplace_back(select(is_absent, digit_mask + 1, digit));
          words[index] = select(is_absent, absent, word);
        }
        for (const AnyValue& digit : digits) { counters.count(digit); }
      }
    }
    counters.scan();
    for (const Value place : range(counters.end_of(digit_mask) + thread_index(), count, threads_, {.unroll = false})) {
      words_[place] = absent;
    }

    // Moving the words down their registers keeps the loop rolled, and the kernel small.
    for ([[maybe_unused]] const Value row : range(0U, rows, rows_together, {.unroll = false})) {
      for (u32 index = 0; index < rows_together; ++index) {
        AnyValue word = words[index];
        const Value digit = digit_again(word, shift);
        const Value place = counters.place(select(word == absent, digit_mask + 1, digit));
        if_ (word != absent) { words_[place] = word; }
      }
      for (u32 index = rows_together; index < items_; ++index) { words[index - rows_together] = words[index]; }
      for (u32 index = items_ - rows_together; index < items_; ++index) { words[index] = absent; }
    }
    sync_block();
  }
}

}  // namespace ptxx::block::sorting
