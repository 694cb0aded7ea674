// One level of splitting the long pieces by their leading digit. The blocks count the digits of every chunk, plan
// every piece, and then move every chunk. The whole block makes each call, and thread `d` looks after digit `d`.
#pragma once

#include "segmented_sort/lists.hpp"

namespace ptxx::algorithms {

// What is fixed in the text of `split_long_pieces`.
struct SplitShape {
  u32 rows;
  u32 digit_bits;
  u32 counter_copies;
};

// The share of a long piece that one block counts or moves.
struct SplitChunk {
  WorkLists::Entry owner;
  Value<u32> number;
  Records records;
  Value<u32> count;
};

// What the counted extremes say about a piece.
struct SplitVerdict {
  Value<u64> lowest;
  Value<bool> is_constant;
  // The shift that would spread its codes over all digits.
  Value<u32> shift;
  // Otherwise so few digits occur that counting again is quicker.
  Value<bool> moves;
};

struct SplitLevel {
  const KeyOrder& order;
  const Records& in;
  const Records& spare;
  const Records& out;
  const WorkLists& lists;
  const AnyPointer& digit_counts;
  Global<u8> digit_parts;
  SplitShape shape;
  Value<u32> number;

  [[nodiscard]] u32 digits() const { return 1U << shape.digit_bits; }
  [[nodiscard]] u32 tile_size() const { return declared_block_size("a sort") * shape.rows; }

  [[nodiscard]] Records records(const Value<u32>& home, const Value<u64>& begin) const {
    return records_at(home, begin, in, spare, out);
  }

  static Value<u32> next_home(const Piece& piece) {
    return select(piece.home == Home::spare, Home::output, Home::spare);
  }

  // This thread's digit in a chunk's row.
  [[nodiscard]] AnyPointer own_count(const Value<u32>& chunk) const {
    return digit_counts + (chunk * u64{digits()} + thread_index());
  }

  // The part that this thread's digit of a piece goes to.
  [[nodiscard]] Global<u8> own_part(const WorkLists::Entry& entry) const {
    return digit_parts + (entry.index * u64{digits()} + thread_index());
  }

  // The shift that spreads codes which differ by up to `spread` over all digits.
  [[nodiscard]] Value<u32> shift_for(const Value<u64>& spread) const {
    return max(convert<u32>(bit_width(spread)), shape.digit_bits) - shape.digit_bits;
  }

  [[nodiscard]] Value<u32> digit_of(const AnyValue& code, const LongPiece& listed) const {
    return convert<u32>((code - convert(listed.base, code.layout())) >> listed.shift) % digits();
  }

  [[nodiscard]] SplitVerdict judge(const WorkLists::Entry& entry) const {
    const Value lowest = entry.extremes[0];
    const Value spread = entry.extremes[1] - lowest;
    const Value shift = shift_for(spread);
    return {lowest, spread == 0, shift, spread != 0 && shift + shape.digit_bits / 2 > entry.listed.shift};
  }
};

// Stores the count of each digit in the chunk, and widens its piece's extremes.
void count_chunk(const SplitLevel& level, const SplitChunk& chunk);
// Joins the piece's digits into parts, and lists those for the next level or for a block.
void plan_piece(const SplitLevel& level, const WorkLists::Entry& entry);
// Moves the chunk's records to their parts, in the piece's next home.
void move_chunk(const SplitLevel& level, const SplitChunk& chunk);

}  // namespace ptxx::algorithms
