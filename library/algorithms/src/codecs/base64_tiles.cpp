#include "codecs/base64_tiles.hpp"

#include <ptxx/collectives/scan.hpp>

#include <deque>

#include "codecs/base64_bytes.hpp"
#include "codecs/base64_grammar.hpp"
#include "codecs/characters.hpp"

namespace ptxx::algorithms::base64 {
namespace {

constexpr u32 in_each_byte = 0x01010101;

// A tally counts a tile's digits in the low bits of a word and its strays in the rest, but only the few that matter in
// each run.
constexpr u32 one_stray = 2 * largest_tile;

Value<u32> digits_in(const Value<u32>& tally) { return tally % one_stray; }
Value<u32> strays_in(const Value<u32>& tally) { return tally / one_stray; }

Value<u32> count_with_bit(std::span<const AnyValue> words, u32 bit) {
  AnyValue sum = 0U;
  for (const AnyValue& word : words) { sum = dot_bytes(word & bit * in_each_byte, in_each_byte, sum); }
  return sum / bit;
}

Value<u32> last_digit_in(std::span<const AnyValue> words) {
  AnyValue last = 0U;
  for (const AnyValue& word : words) {
    const Value<u32> digits = ~word & skipped_bit * in_each_byte;
    last = select(digits != 0, word >> (bit_width(digits) - 8) & 63U, last);
  }
  return last;
}

// What a thread keeps of a tile: its codes, four in a word; the tally before each of its runs; the code before its
// warp's first; and the tile's tally.
struct KeptTile {
  std::span<const AnyValue> all;
  u32 rows;

  [[nodiscard]] std::span<const AnyValue> run(u32 row) const {
    return all.subspan(std::size_t{row} * words_in_run, words_in_run);
  }
  [[nodiscard]] Value<u32> before(u32 row) const { return all[rows * words_in_run + row]; }
  [[nodiscard]] Value<u32> code_before_warp() const { return all[all.size() - 2]; }
  [[nodiscard]] Value<u32> tally() const { return all.back(); }
};

// The two steps of the scan. The first looks up a tile's codes and counts them, and the second writes their bytes.
struct TileDecoder {
  const DeviceView& text;
  const DeviceView& bytes;
  const DeviceView& count;
  std::optional<Value<u32>> shortening;
  Shared<u8> codes;
  ByteWriter writer;
  Tile tile;
  Base64Options options;

  [[nodiscard]] Value<u64> first_of(const Value<u32>& number) const {
    const Value<u64> first = number * u64{block::tile_size(tile)};
    return shortening ? Value<u64>{first - select(number == 0, 0U, *shortening)} : first;
  }
  [[nodiscard]] Value<u32> length_of(const Value<u32>& number) const {
    return convert<u32>(min(first_of(number + 1), text.size()) - first_of(number));
  }
  [[nodiscard]] Value<u32> position_of(u32 row) const { return block::position_in_tile(tile, row * text_run); }

  // Past the end of the text, the tile is line breaks.
  [[nodiscard]] Items load_codes(const Value<u32>& number) const {
    const Value first = first_of(number);
    const Value length = length_of(number);
    // A shortened tile has no whole run, so its address does not matter.
    const Items characters =
        shortening ? block::load_aligned(*text.pointer() + first, tile, length) : text.load(first, tile, length);
    std::deque<Var<u32>> words;
    for (u32 item = 0; item < tile.items(); item += 4) {
      AnyValue word = 0U;
      for (u32 byte = 4; byte-- > 0;) { word = word * byte_values + codes[byte_number(characters[item + byte])]; }
      words.emplace_back(word);
    }
    if_ (length < block::tile_size(tile)) {
      for (u32 word = 0; word < words.size(); ++word) {
        const Value<u32> past_end = ~0U << 8 * (length - min(length, block::position_in_tile(tile, 4 * word)));
        words[word] = (words[word] & ~past_end) | (past_end & line_break * in_each_byte);
      }
    }
    return {words.begin(), words.end()};
  }

  [[nodiscard]] TileSummary summarise(const Value<u32>& number) const {
    Items kept = load_codes(number);
    const SharedScope scope;
    const u32 warps = declared_block_size("base64_decode") / warp_size;
    const Shared<u32> before_warps = shared<u32>(warps + 1);
    const Shared<u32> last_digit = before_warps + warps;
    // This and the first tallies hold if the tile is all digits.
    if_ (lane_index() == warp_size - 1) { before_warps[warp_index() + 1] = kept.back() >> 24; }
    std::deque<Var<u32>> tallies;
    for (u32 row = 0; row < tile.rows; ++row) { tallies.emplace_back(position_of(row)); }
    tallies.emplace_back(block::tile_size(tile));
    if_ (sync_block_any((Combine{ops::bit_or}.fold(kept) & skipped_bit * in_each_byte) != 0)) {
      const RowScan scanned = tally_runs({kept, tile.rows}, last_digit);
      for (u32 row = 0; row < tile.rows; ++row) { tallies[row] = scanned.before[row].value; }
      tallies.back() = scanned.total;
    }
    kept.insert(kept.end(), tallies.begin(), tallies.end() - 1);
    kept.emplace_back(select(warp_index() != 0, before_warps[warp_index()], 0U));
    kept.emplace_back(tallies.back());
    const Value<u32> digits = digits_in(kept.back());
    return {Progress{digits, strays_in(kept.back()), select(digits != 0, *last_digit, 0U)}.pack(), kept};
  }

  [[nodiscard]] RowScan tally_runs(const KeptTile& words, const Shared<u32>& last_digit) const {
    Items tallies;
    for (u32 row = 0; row < tile.rows; ++row) {
      const Value<u32> strays = min(count_with_bit(words.run(row), stray_bit), Progress::too_many_strays);
      tallies.emplace_back(text_run - count_with_bit(words.run(row), skipped_bit) + strays * one_stray);
    }
    RowScan scanned = block::scan_rows(tallies, ops::plus);
    for (u32 row = 0; row < tile.rows; ++row) {
      const Value<u32> later_digits = digits_in(scanned.total - scanned.before[row].value - tallies[row]);
      if_ (later_digits == 0 && digits_in(tallies[row]) != 0) { *last_digit = last_digit_in(words.run(row)); }
    }
    sync_block();
    return scanned;
  }

  void finish(const Value<u32>& number, const Items& items, const Partial& earlier) const {
    const KeptTile kept{items, tile.rows};
    const Progress before = Progress::unpack(earlier.value);
    const Progress own{digits_in(kept.tally()), strays_in(kept.tally()), 0U};
    const Tile of_words{words_in_run, tile.rows};
    PackedVar words{{items.begin(), items.begin() + of_words.items()}};
    Var before_warp = kept.code_before_warp();
    if_ (kept.tally() != block::tile_size(tile) || before.strays != 0) {
      const SharedScope scope;
      const Shared<u8> digits = compact(kept);
      if_ (before.strays + own.strays != 0) { check_strays(number, kept, digits, before); }
      words.assign(block::load_aligned(digits.as<u32>(), of_words));
      before_warp = digits[max(warp_index() * (warp_size * tile.items()), 1U) - 1];
    }
    writer.write(before, {digits_in(kept.tally()), words.read(), before_warp});
    if_ (thread_index() == 0 && first_of(number + 1) >= text.size()) { end_text(before.then(own)); }
  }

  // The tile's digits without its other characters, and then a run of zeros.
  [[nodiscard]] Shared<u8> compact(const KeptTile& kept) const {
    const Shared<u8> digits = shared<u8>(block::tile_size(tile) + text_run);
    if_ (thread_index() < text_run) { digits[digits_in(kept.tally()) + thread_index()] = 0; }
    for (u32 row = 0; row < tile.rows; ++row) {
      Var next = digits + digits_in(kept.before(row));
      for (u32 item = 0; item < text_run; ++item) {
        const Value<u32> word = kept.run(row)[item / 4];
        const u32 shift = item % 4 * 8;
        if_ ((word & u32{skipped_bit} << shift) == 0) { *next++ = convert<u8>(word >> shift); }
      }
    }
    sync_block();
    return digits;
  }

  // Text without strays is valid so far, so only the runs that have one or follow one are read again, in order.
  void check_strays(const Value<u32>& number, const KeptTile& kept, const Shared<u8>& digits,
                    const Progress& before) const {
    const Value first = first_of(number);
    const Value length = length_of(number);
    Var<u32> first_bad = length;
    for (u32 row = 0; row < tile.rows; ++row) {
      Var<u32> place = digits_in(kept.before(row));
      Var<u32> strays = before.strays + strays_in(kept.before(row));
      if_ (strays < Progress::too_many_strays && strays + count_with_bit(kept.run(row), stray_bit) != 0) {
        for (const Value position :
             range(position_of(row), min(position_of(row) + text_run, first_bad), 1, {.unroll = false})) {
          const Value<u32> code = codes[byte_number(text.read(first + position))];
          const Progress so_far = before.then({place, strays - before.strays, digits[max(place, 1U) - 1]});
          if_ (!so_far.allows(code)) { first_bad = min(first_bad, position); }
          place += convert<u32>(code < skipped_bit);
          strays += convert<u32>(code >= padding);
        }
      }
    }
    if_ (first_bad < length) {
      report_character(byte_number(text.read(first + first_bad)), first + first_bad, options);
    }
  }

  void end_text(const Progress& whole) const {
    const Value<u64> decoded = whole.bytes();
    count.write(0, min(decoded, bytes.size()));
    if_ ((whole.digits + whole.strays) % 4 != 0) {
      data_error(
          "base64_decode: the last group has fewer than four characters; the text is cut short, or lacks its '=' "
          "padding",
          text.size());
    } else if_ (decoded > bytes.size()) {
      data_error("base64_decode: the bytes do not fit in the output; base64_decoded_capacity(text.size()) is enough",
                 text.size());
    }
  }
};

}  // namespace

void decode_tiles(const TiledView& text, const DeviceView& bytes, const DeviceView& count,
                  const std::optional<Value<u32>>& shortening, const DeviceWorkspace& workspace, Tile tile,
                  Base64Options options, ChainStrategy strategy) {
  if_ (text.size() == 0 && global_index() == 0) { count.write(0, u64{0}); }
  const Shared<u8> codes =
      tabulate(byte_values, [&](const Value<u32>& character) { return code_of(character, options); });
  const TileDecoder decoder{text, bytes, count, shortening, codes, {bytes, tile.rows}, tile, options};
  const auto follow = [](const AnyValue& earlier, const AnyValue& later) {
    return Progress::unpack(earlier).then(Progress::unpack(later)).pack();
  };
  chain_tiles(strategy, workspace,
              convert<u32>(tiles_covering(text.size() + shortening.value_or(0U), block::tile_size(tile))),
              {follow,
               Scalar::u64,
               {u64{0}},
               std::bind_front(&TileDecoder::summarise, &decoder),
               std::bind_front(&TileDecoder::finish, &decoder)});
}

}  // namespace ptxx::algorithms::base64
