// Line breaks move every later byte, so decoding is a scan: each tile learns how many digits came before it.
#include <ptxx/algorithms/codecs/codecs.hpp>
#include <ptxx/collectives/scan.hpp>

#include <fmt/core.h>

#include <deque>

#include "codecs/base64_bytes.hpp"
#include "codecs/base64_grammar.hpp"
#include "codecs/characters.hpp"
#include "scan/chain.hpp"

namespace ptxx::algorithms {
namespace base64 {
namespace {

constexpr u32 words_in_run = text_run / 4;
constexpr u32 row_characters = warp_size * text_run;
constexpr u32 in_each_byte = 0x01010101;

// A tally counts a tile's digits in the low bits of a word and its strays in the rest, but only the few that matter in
// each run.
constexpr u32 one_stray = 1U << 17;
constexpr u32 largest_tile = one_stray - 1;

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

// What a thread keeps of a tile: its codes, four in a word; the tally before each of its runs; and the tile's tally.
struct KeptTile {
  std::span<const AnyValue> all;
  u32 rows;

  [[nodiscard]] std::span<const AnyValue> run(u32 row) const {
    return all.subspan(std::size_t{row} * words_in_run, words_in_run);
  }
  [[nodiscard]] Value<u32> before(u32 row) const { return all[rows * words_in_run + row]; }
  [[nodiscard]] Value<u32> tally() const { return all.back(); }
};

struct TileDecoder {
  const DeviceView& text;
  const DeviceView& bytes;
  const DeviceView& count;
  Shared<u8> codes;
  Tile tile;
  Base64Options options;

  [[nodiscard]] Value<u64> first_of(const Value<u32>& number) const { return number * u64{block::tile_size(tile)}; }
  [[nodiscard]] Value<u32> position_of(u32 row) const { return block::position_in_tile(tile, row * text_run); }

  // Past the end of the text, the tile is line breaks.
  [[nodiscard]] Items load_codes(const Value<u64>& first) const {
    const Value length = count_in_tile(first, text.size(), tile);
    const Items characters = text.load(first, tile, length);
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
    Items kept = load_codes(first_of(number));
    const SharedScope scope;
    const Shared<u32> last_digit = shared<u32>(1);
    // These hold if the tile is all digits.
    if_ (thread_index() == block_size() - 1) { *last_digit = kept.back() >> 24; }
    std::deque<Var<u32>> tallies;
    for (u32 row = 0; row < tile.rows; ++row) { tallies.emplace_back(position_of(row)); }
    tallies.emplace_back(block::tile_size(tile));
    if_ (sync_block_any((Combine{ops::bit_or}.fold(kept) & skipped_bit * in_each_byte) != 0)) {
      const RowScan scanned = tally_runs({kept, tile.rows}, last_digit);
      for (u32 row = 0; row < tile.rows; ++row) { tallies[row] = scanned.before[row].value; }
      tallies.back() = scanned.total;
    }
    kept.insert(kept.end(), tallies.begin(), tallies.end());
    const Value<u32> digits = kept.back() % one_stray;
    return {Progress{digits, kept.back() / one_stray, select(digits != 0, *last_digit, 0U)}.pack(), kept};
  }

  [[nodiscard]] RowScan tally_runs(const KeptTile& words, const Shared<u32>& last_digit) const {
    Items tallies;
    for (u32 row = 0; row < tile.rows; ++row) {
      const Value<u32> strays = min(count_with_bit(words.run(row), stray_bit), Progress::too_many_strays);
      tallies.emplace_back(text_run - count_with_bit(words.run(row), skipped_bit) + strays * one_stray);
    }
    RowScan scanned = block::scan_rows(tallies, ops::plus);
    for (u32 row = 0; row < tile.rows; ++row) {
      const Value<u32> later_digits = (scanned.total - scanned.before[row].value - tallies[row]) % one_stray;
      if_ (later_digits == 0 && tallies[row] % one_stray != 0) { *last_digit = last_digit_in(words.run(row)); }
    }
    sync_block();
    return scanned;
  }

  void finish(const Value<u32>& number, const Items& items, const Partial& earlier) const {
    const KeptTile kept{items, tile.rows};
    const Progress before = Progress::unpack(earlier.value);
    const Progress own{kept.tally() % one_stray, kept.tally() / one_stray, 0U};
    const ByteWriter writer{bytes, before.digits, kept.tally() % one_stray};
    if_ (kept.tally() == block::tile_size(tile) && writer.lead() == 0 && before.strays == 0) {
      for (u32 row = 0; row < tile.rows; ++row) {
        writer.write_row((warp_index() * tile.rows + row) * row_characters, kept.run(row));
      }
    } else {
      const SharedScope scope;
      const Shared<u8> digits = compact(kept, writer, before);
      for (const Value place :
           range(warp_index() * row_characters, writer.end(), block_size() * text_run, {.unroll = false})) {
        writer.write_row(place, load((digits + place + lane_index() * text_run).as<u32>(), words_in_run));
      }
      if_ (before.strays + own.strays != 0) { check_strays(first_of(number), kept, digits, writer.lead(), before); }
    }
    if_ (thread_index() == 0 && first_of(number + 1) >= text.size()) { end_text(before.then(own)); }
  }

  // Puts each digit at its place. A byte can start in the last digit of the tiles before.
  [[nodiscard]] Shared<u8> compact(const KeptTile& kept, const ByteWriter& writer, const Progress& before) const {
    static_assert(ByteWriter::lead_limit + text_run <= row_characters);
    const Shared<u8> digits = shared<u8>(block::tile_size(tile) + row_characters);
    for (const Value place : range(thread_index(), writer.lead(), block_size(), {.unroll = false})) {
      digits[place] = convert<u8>(before.last_digit);
    }
    if_ (thread_index() < text_run) { digits[writer.end() + thread_index()] = 0; }
    for (u32 row = 0; row < tile.rows; ++row) {
      Var next = digits + (writer.lead() + kept.before(row) % one_stray);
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
  void check_strays(const Value<u64>& first, const KeptTile& kept, const Shared<u8>& digits, const Value<u32>& lead,
                    const Progress& before) const {
    const Value length = count_in_tile(first, text.size(), tile);
    Var<u32> first_bad = length;
    for (u32 row = 0; row < tile.rows; ++row) {
      Var<u32> place = lead + kept.before(row) % one_stray;
      Var<u32> strays = before.strays + kept.before(row) / one_stray;
      if_ (strays < Progress::too_many_strays && strays + count_with_bit(kept.run(row), stray_bit) != 0) {
        for (const Value position :
             range(position_of(row), min(position_of(row) + text_run, first_bad), 1, {.unroll = false})) {
          const Value<u32> code = codes[byte_number(text.read(first + position))];
          const Progress so_far{place, strays, digits[max(place, 1U) - 1]};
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
    const Value<u64> decoded = whole.digits * 3 / 4;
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

void decode_kernel(const TiledView& text, const DeviceView& bytes, const DeviceView& count,
                   const DeviceWorkspace& workspace, Tile tile, Base64Options options, ChainStrategy strategy) {
  if_ (text.size() == 0 && global_index() == 0) { count.write(0, u64{0}); }
  const Shared<u8> codes =
      tabulate(byte_values, [&](const Value<u32>& character) { return code_of(character, options); });
  const TileDecoder decoder{text, bytes, count, codes, tile, options};
  const auto follow = [](const AnyValue& earlier, const AnyValue& later) {
    return Progress::unpack(earlier).then(Progress::unpack(later)).pack();
  };
  chain_tiles(strategy, workspace, convert<u32>(tiles_covering(text.size(), block::tile_size(tile))),
              {follow,
               Scalar::u64,
               {u64{0}},
               std::bind_front(&TileDecoder::summarise, &decoder),
               std::bind_front(&TileDecoder::finish, &decoder)});
}

// Short texts get short code in one wave of blocks. Long ones get large tiles, since one block sees every tile.
Base64DecodeTuning usual_decode_tuning(const DeviceProperties& device, u64 characters) {
  for (const Base64DecodeTuning wave : {Base64DecodeTuning{256, 1, 1, 2}, Base64DecodeTuning{256, 4, 1, 2}}) {
    const u64 tiles = u64{wave.wave_tiles_per_multiprocessor} * device.multiprocessors;
    if (characters <= tiles * wave.threads * wave.rows * text_run) { return wave; }
  }
  // A block finishes one tile in the time that a prefix takes to come back. These are the most rows that do not spill.
  constexpr Base64DecodeTuning large{512, 9, 1, 1};
  constexpr u32 tile_size = large.threads * large.rows * text_run;
  return device.shared_bytes_per_block >= tile_size + tile_size / 4 ? large : Base64DecodeTuning{};
}

Base64DecodeTuning decode_tuning(const Plan& plan, u64 characters) {
  const Base64DecodeTuning usual = usual_decode_tuning(plan.device(), characters);
  const Base64DecodeTuning tuning = WithTuning<Base64DecodeTuning>::or_else(usual);
  if (u64{tuning.threads} * tuning.rows * text_run > largest_tile) {
    plan.fail(ErrorKind::configuration, fmt::format("the tuning's tile has more than {} characters", largest_tile));
  }
  return tuning;
}

}  // namespace
}  // namespace base64

void base64_decode(OnStream stream, const View& text, const View& bytes, const View& count, Base64Options options) {
  Plan plan{stream, "base64_decode"};
  plan.require_one_element(count, "count");
  plan.require_usable({text}, {bytes, count});
  const Base64DecodeTuning tuning = base64::decode_tuning(plan, text.size);
  const Tile tile{text_run, tuning.rows};
  const ChainShape shape{.tiles = tiles_covering(text.size, tuning.threads * tile.items()),
                         .total = Scalar::u64,
                         .wave_tiles_per_multiprocessor = tuning.wave_tiles_per_multiprocessor,
                         .steps_use_workspace = false};
  launch_chain(plan, shape, [&](ChainStrategy strategy, const Workspace& workspace) -> Step& {
    return plan.launch("base64_decode", {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor},
                       base64::decode_kernel, text, bytes, count, workspace, tile, options, strategy);
  });
  plan.run();
}

}  // namespace ptxx::algorithms
