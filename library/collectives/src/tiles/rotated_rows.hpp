// Moving a whole tile at an unaligned address in aligned accesses.
#pragma once

#include <ptxx/collectives/tile.hpp>

#include <algorithm>
#include <vector>

namespace ptxx::collectives {

// One warp's stretch of a whole tile that is not aligned. The aligned pieces inside the stretch leave a few bytes over
// at each end, which together make one more piece, the last. So the pieces are the runs rotated by a few bytes, and a
// lane makes one from the other with its neighbour's help. Nothing outside the stretch is touched.
class RotatedRows {
 public:
  // The words of a run, for each row.
  using Runs = std::vector<Items>;

  static bool can_move(Layout element, Tile tile) {
    const u32 piece_bytes = access_alignment(std::size_t{tile.run} * element.size());
    return element.is_scalar() && piece_bytes >= word_bytes && piece_bytes > element.size() &&
           declared_block_size("a tile") % warp_size == 0;
  }

  RotatedRows(const AnyPointer& first, Tile tile)
      : rows_(tile.rows),
        unit_bytes_(std::min(first.element().size(), word_bytes)),
        run_words_(tile.run * first.element().size() / word_bytes),
        piece_words_(access_alignment(std::size_t{run_words_} * word_bytes) / word_bytes),
        past_(convert<u32>(first.bits()) % piece_bytes()) {
    const u32 stretch_bytes = warp_size * rows_ * run_words_ * word_bytes;
    const AnyPointer before = first.as(Scalar::u8) - past_ + warp_index() * stretch_bytes;
    pieces_ = before.as(Scalar::u32) + (lane_index() * run_words_ + piece_words_);
    const Value<u32> byte = leftover_byte();
    leftover_ = (before + (byte + select(byte < past_, stretch_bytes, 0U))).as(unit());
  }

  [[nodiscard]] Runs load() const {
    Runs rows(rows_);
    for (u32 row = 0; row < rows_; ++row) {
      for (u32 word = 0; word < run_words_; word += piece_words_) {
        const Value<u32> back = select(is_leftover(row, word), piece_words_, 0U);
        append(rows[row], ptxx::load(piece_at(row, word) - back, piece_words_));
      }
    }
    replace_last_piece(rows.back());
    Runs runs;
    for (u32 row = 0; row < rows_; ++row) {
      Items words = from_neighbour(rows[row], rows[(row + rows_ - 1) % rows_], run_words_ - piece_words_, last_lane);
      append(words, rows[row]);
      runs.push_back(skip_bytes(std::move(words), past_));
    }
    // No lane may overwrite its run before its neighbour has read some of it.
    sync_warp();
    return runs;
  }

  void store(const Runs& runs) const {
    // Nor may a lane overwrite some of its neighbour's run before that has read it.
    sync_warp();
    Items piece;
    for (u32 row = 0; row < rows_; ++row) {
      Items words = runs[row];
      append(words, from_neighbour(runs[row], runs[(row + 1) % rows_], 0, 0));
      words = skip_bytes(std::move(words), piece_bytes() - past_);
      for (u32 word = 0; word < run_words_; word += piece_words_) {
        piece.assign(words.begin() + word, words.begin() + word + piece_words_);
        if_ (!is_leftover(row, word)) { ptxx::store(piece_at(row, word), piece); }
      }
    }
    store_leftover(piece);
  }

 private:
  static constexpr u32 word_bytes = sizeof(u32);
  static constexpr u32 last_lane = warp_size - 1;

  static void append(Items& items, const Items& more) { items.insert(items.end(), more.begin(), more.end()); }

  [[nodiscard]] u32 piece_bytes() const { return piece_words_ * word_bytes; }
  // The leftover bytes move one unit a lane.
  [[nodiscard]] Scalar unit() const {
    return unit_bytes_ == 1 ? Scalar::u8 : (unit_bytes_ == 2 ? Scalar::u16 : Scalar::u32);
  }
  [[nodiscard]] Value<u32> leftover_byte() const { return lane_index() * unit_bytes_ % piece_bytes(); }

  [[nodiscard]] AnyPointer piece_at(u32 row, u32 word) const { return pieces_ + (row * warp_size * run_words_ + word); }
  [[nodiscard]] Value<bool> is_leftover(u32 row, u32 word) const {
    return row + 1 == rows_ && word + piece_words_ == run_words_ ? Value<bool>{lane_index() == last_lane} : false;
  }

  // The piece at `word` of the previous lane if `edge` is the last lane, or of the next if it is the first. The lane at
  // the edge gives its piece of the row beyond.
  [[nodiscard]] Items from_neighbour(const Items& row, const Items& beyond, u32 word, u32 edge) const {
    const Value<u32> neighbour = (lane_index() + (edge == 0 ? 1 : last_lane)) % warp_size;
    Items piece;
    for (u32 index = word; index < word + piece_words_; ++index) {
      const AnyValue given =
          rows_ == 1 ? row[index] : AnyValue{select(lane_index() == edge, beyond[index], row[index])};
      piece.emplace_back(shuffle(given, neighbour));
    }
    return piece;
  }

  // The run that starts this many bytes, fewer than a piece has, into the words.
  [[nodiscard]] Items skip_bytes(Items words, const Value<u32>& bytes) const {
    for (u32 step = piece_words_ / 2; step != 0; step /= 2) {
      const Value<bool> skips = (bytes & step * word_bytes) != 0;
      for (u32 index = 0; index + step < words.size(); ++index) {
        words[index] = select(skips, words[index + step], words[index]);
      }
    }
    for (u32 index = 0; index < run_words_ && unit_bytes_ < word_bytes; ++index) {
      words[index] = funnel_shift_right(words[index], words[index + 1], bytes * 8);
    }
    words.resize(run_words_);
    return words;
  }

  void replace_last_piece(Items& row) const {
    const u32 lanes_a_word = word_bytes / unit_bytes_;
    AnyValue part = convert<u32>(*leftover_) << leftover_byte() % word_bytes * 8;
    for (u32 distance = 1; distance < lanes_a_word; distance *= 2) { part = part | shuffle_xor(part, distance); }
    for (u32 index = 0; index < piece_words_; ++index) {
      const AnyValue whole = shuffle(part, index * lanes_a_word);
      AnyValue& word = row[run_words_ - piece_words_ + index];
      word = select(lane_index() == last_lane, whole, word);
    }
  }

  void store_leftover(const Items& piece) const {
    AnyValue own = shuffle(piece.front(), last_lane);
    for (u32 index = 1; index < piece_words_; ++index) {
      const AnyValue word = shuffle(piece[index], last_lane);
      own = select(leftover_byte() / word_bytes == index, word, own);
    }
    if_ (lane_index() < piece_bytes() / unit_bytes_) {
      *leftover_ = convert(own >> leftover_byte() % word_bytes * 8, unit());
    }
  }

  u32 rows_;
  u32 unit_bytes_;
  u32 run_words_;
  u32 piece_words_;
  // How many bytes the tile starts after an aligned address.
  Value<u32> past_;
  AnyPointer pieces_;
  AnyPointer leftover_;
};

}  // namespace ptxx::collectives
