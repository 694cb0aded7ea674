// Neighbouring digits of a long piece move together as one part, because few parts are written in long runs.
#include <ptxx/collectives/scan.hpp>

#include "segmented_sort/split_level.hpp"
#include "sort/loops.hpp"

namespace ptxx::algorithms {
namespace {

// Neighbouring digits that move together. Only the thread of the first knows how many, and their records.
struct DigitPart {
  Value<u32> number;
  Value<bool> is_first_digit;
  Value<u32> digits;
  Value<u64> count;
};

// Replaces each chunk's count of this thread's digit with that of the chunks before it, and gives the total.
Value<u64> accumulate_chunks(const SplitLevel& level, const WorkLists::Entry& entry) {
  constexpr u32 in_flight = 8;
  const Value chunks = convert<u32>((entry.listed.piece.count - 1) / level.lists.chunk_size()) + 1;
  const AnyValue zero = zero_of(level.digit_counts.element());
  AnyVar before = zero;
  for (const Value first :
       range(0U, select(thread_index() < level.digits(), chunks, 0U), in_flight, {.unroll = false})) {
    const AnyPointer own = level.own_count(entry.first_chunk + first);
    Items counts;
    for (u32 row = 0; row < in_flight; ++row) {
      counts.emplace_back(select(first + row < chunks, own[row * level.digits()], zero));
    }
    for (u32 row = 0; row < in_flight; ++row) {
      if_ (first + row < chunks) { own[row * level.digits()] = before; }
      before += counts[row];
    }
  }
  return convert<u64>(before);
}

void list_copies(const SplitLevel& level, const Piece& piece) {
  const Value size = convert<u64>(level.lists.longest_usual());
  for (const Value first : range(thread_index() * size, piece.count, block_size() * size, {.unroll = false})) {
    level.lists.add_whole({piece.begin + first, min(piece.count - first, size), piece.home}, true);
  }
}

// The most records that the digits of one part may have together. A piece that needs two moves gets as many parts
// in each. By its last digit, a move leaves a piece sorted if no two digits share a part.
Value<u64> part_limit(const SplitLevel& level, const LongPiece& listed) {
  const Value held = convert<u64>(level.lists.longest_usual());
  const Value balanced = convert<u64>(fast::sqrt(convert<f32>(listed.piece.count) * convert<f32>(held)));
  const Value needs_two = listed.piece.count > held * (level.digits() / 2) && listed.shift > level.shape.digit_bits;
  return select(needs_two, balanced, select(listed.shift == 0, u64{0}, held));
}

// The part of this thread's digit, whose records are `[begin, end)`. Each part takes as many digits as it can.
DigitPart find_part(const SplitLevel& level, const Value<u64>& begin, const Value<u64>& end, const Value<u64>& limit) {
  const Value own = min(thread_index(), level.digits() - 1);
  const SharedScope scope;
  const Shared<u64> ends = shared<u64>(level.digits());
  const Shared<u32> successors = shared<u32>(level.digits());
  if_ (thread_index() < level.digits()) { ends[own] = end; }
  sync_block();
  const Items fitting =
      partition_points({begin + limit}, level.digits(),
                       [&](const AnyValue& most, const Value<u32>& digit) { return ends[digit] <= most; });
  const Value<u32> successor = max(fitting.front(), own + 1);
  if_ (thread_index() < level.digits()) { successors[own] = successor; }
  sync_block();
  Var number = 0U;
  Var first_digit = 0U;
  while_ (successors[first_digit] <= own) {
    first_digit = successors[first_digit];
    ++number;
  }
  return {number, first_digit == own, successor - own, ends[successor - 1] - begin};
}

}  // namespace

void plan_piece(const SplitLevel& level, const WorkLists::Entry& entry) {
  const LongPiece& listed = entry.listed;
  const SplitVerdict verdict = level.judge(entry);
  const Piece piece{listed.piece.begin, listed.piece.count,
                    select(verdict.moves, SplitLevel::next_home(listed.piece), listed.piece.home)};
  const Value ends_sorted = verdict.is_constant || (verdict.moves && listed.shift == 0);
  if_ (ends_sorted && piece.home != Home::output) { list_copies(level, piece); }
  if_ (verdict.moves) {
    const Value<u64> own_total = accumulate_chunks(level, entry);
    const Value<u64> end = block::inclusive_scan(own_total, ops::plus);
    const DigitPart part = find_part(level, end - own_total, end, part_limit(level, listed));
    if_ (thread_index() < level.digits()) {
      *level.own_part(entry) = convert<u8>(part.number);
      // Nothing comes before the first chunk, so its row is free to say where each part starts.
      *level.own_count(entry.first_chunk) =
          convert(select(part.is_first_digit, end - own_total, u64{0}), level.digit_counts.element());
      if_ (part.is_first_digit && !ends_sorted) {
        const Value<u64> spread = (convert<u64>(part.digits) << listed.shift) - 1;
        level.lists.add({{piece.begin + (end - own_total), part.count, piece.home},
                         listed.base + (convert<u64>(thread_index()) << listed.shift),
                         level.shift_for(spread)},
                        level.number + 1);
      }
    }
  }
  if_ (!verdict.moves && !verdict.is_constant && thread_index() == 0) {
    level.lists.add({piece, verdict.lowest, verdict.shift}, level.number + 1);
  }
}

}  // namespace ptxx::algorithms
