// One cooperative kernel splits the long pieces by their leading digit, level by level, until none is left.
// At each level the blocks count the digits of every chunk, plan every piece, and then move every chunk. Neighbouring
// digits move together as one part, because few parts are written in long runs.
#include <ptxx/collectives/scan.hpp>
#include <ptxx/collectives/sort/tile_sort.hpp>

#include "segmented_sort/steps.hpp"
#include "sort/digits/scatter.hpp"

namespace ptxx::algorithms {
namespace {

// What is fixed in the text of `split_long_pieces`.
struct SplitShape {
  u32 rows;
  u32 digit_bits;
  u32 counter_copies;
};

// The whole block makes each call.
class Splitter {
 public:
  using Counter = WorkLists::Counter;
  using Entry = WorkLists::Entry;

  struct Context {
    const KeyOrder& order;
    const Records& in;
    const Records& spare;
    const Records& out;
    const WorkLists& lists;
    const AnyPointer& digit_counts;
    Global<u8> digit_parts;
    SplitShape shape;
  };

  Splitter(const Context& context, const Value<u32>& level)
      : context_(context),
        lists_(context.lists),
        level_(level),
        digits_(1U << context.shape.digit_bits),
        tile_size_(block::tile_size({.rows = context.shape.rows})) {}

  void run() const {
    for_each_chunk(Counter::counted_chunks, [&](const Chunk& chunk) { count(chunk); });
    sync_grid();
    for (const Value index : range(block_index(), total(Counter::pieces), grid_size(), {.unroll = false})) {
      plan(lists_.long_piece(level_, index));
    }
    sync_grid();
    for_each_chunk(Counter::moved_chunks, [&](const Chunk& chunk) {
      if_ (judge(chunk.owner).moves) { move(chunk); }
    });
    sync_grid();
  }

 private:
  struct Chunk {
    Entry owner;
    Value<u32> number;
    Records records;
    Value<u32> count;
  };

  // What the counted extremes say about a piece.
  struct Verdict {
    Value<u64> lowest;
    Value<bool> is_constant;
    // The shift that would spread its codes over all digits.
    Value<u32> shift;
    // Otherwise so few digits occur that counting again is quicker.
    Value<bool> moves;
  };

  // Neighbouring digits that move together. Only the thread of the first knows how many, and their records.
  struct Part {
    Value<u32> number;
    Value<bool> is_first_digit;
    Value<u32> digits;
    Value<u64> count;
  };

  [[nodiscard]] Value<u32> total(Counter which) const { return convert<u32>(*lists_.counter(level_, which)); }

  [[nodiscard]] Records records(const Value<u32>& home, const Value<u64>& begin) const {
    return records_at(home, begin, context_.in, context_.spare, context_.out);
  }

  static Value<u32> next_home(const Piece& piece) {
    return select(piece.home == Home::spare, Home::output, Home::spare);
  }

  // This thread's digit in a chunk's row.
  [[nodiscard]] AnyPointer own_count(const Value<u32>& chunk) const {
    return context_.digit_counts + (chunk * u64{digits_} + thread_index());
  }

  // The part that this thread's digit of a piece goes to.
  [[nodiscard]] Global<u8> own_part(const Entry& entry) const {
    return context_.digit_parts + (entry.index * u64{digits_} + thread_index());
  }

  // The shift that spreads codes which differ by up to `spread` over all digits.
  [[nodiscard]] Value<u32> shift_for(const Value<u64>& spread) const {
    return max(convert<u32>(bit_width(spread)), context_.shape.digit_bits) - context_.shape.digit_bits;
  }

  [[nodiscard]] Value<u32> digit_of(const AnyValue& code, const LongPiece& listed) const {
    return convert<u32>((code - convert(listed.base, code.layout())) >> listed.shift) % digits_;
  }

  [[nodiscard]] Verdict judge(const Entry& entry) const {
    const Value lowest = entry.extremes[0];
    const Value spread = entry.extremes[1] - lowest;
    const Value shift = shift_for(spread);
    return {lowest, spread == 0, shift, spread != 0 && shift + context_.shape.digit_bits / 2 > entry.listed.shift};
  }

  void for_each_chunk(Counter ticket, const std::function<void(const Chunk&)>& visit) const {
    const Shared<u32> taken = shared<u32>(1);
    while_ (true) {
      if_ (thread_index() == 0) { *taken = convert<u32>(atomic_add(lists_.counter(level_, ticket), 1)); }
      sync_block();
      const Value number = *taken;
      sync_block();
      if_ (number >= total(Counter::chunks)) { break_(); }
      const Entry owner = lists_.owner_of(level_, number);
      const Piece& piece = owner.listed.piece;
      const Value<u64> offset = convert<u64>(number - owner.first_chunk) * lists_.chunk_size();
      visit({owner, number, records(piece.home, piece.begin + offset),
             convert<u32>(min(piece.count - offset, lists_.chunk_size()))});
    }
  }

  void count(const Chunk& chunk) const {
    const KeyOrder& order = context_.order;
    const SharedScope scope;
    const Shared<u32> counts = shared<u32>(digits_);
    if_ (thread_index() < digits_) { counts[thread_index()] = 0; }
    sync_block();
    AnyVar lowest = ~zero_of(order.code_type());
    AnyVar highest = zero_of(order.code_type());
    const auto tally = [&](const AnyValue& key) {
      const AnyValue code = order.encode(key);
      lowest = min(lowest, code);
      highest = max(highest, code);
      atomic_add(counts + digit_of(code, chunk.owner.listed), 1U);
    };
    const AnyPointer keys = chunk.records.keys();
    const Value in_tiles = chunk.count / tile_size_ * tile_size_;
    for (const Value first : range(0U, in_tiles, tile_size_, {.unroll = false})) {
      for (const AnyValue& key : block::load_aligned(keys + first, {.rows = context_.shape.rows})) { tally(key); }
    }
    move_each(
        chunk.count - in_tiles, [&](const Value<u32>& index) -> AnyValue { return keys[in_tiles + index]; },
        [&](const Value<u32>& /*index*/, const AnyValue& key) { tally(key); });
    const block::Extremes extremes = block::reduce_extremes({lowest, highest});
    if_ (thread_index() < digits_) {
      *own_count(chunk.number) = convert(counts[thread_index()], context_.digit_counts.element());
    }
    if_ (thread_index() == 0) {
      atomic_min(chunk.owner.extremes, convert<u64>(extremes.lowest));
      atomic_max(chunk.owner.extremes + 1, convert<u64>(extremes.highest));
    }
  }

  void plan(const Entry& entry) const {
    const LongPiece& listed = entry.listed;
    const Verdict verdict = judge(entry);
    const Piece piece{listed.piece.begin, listed.piece.count,
                      select(verdict.moves, next_home(listed.piece), listed.piece.home)};
    const Value ends_sorted = verdict.is_constant || (verdict.moves && listed.shift == 0);
    if_ (ends_sorted && piece.home != Home::output) { list_copies(piece); }
    if_ (verdict.moves) {
      const Value<u64> own_total = accumulate_chunks(entry);
      const Value<u64> end = block::inclusive_scan(own_total, ops::plus);
      const Part part = find_part(end - own_total, end, part_limit(listed));
      if_ (thread_index() < digits_) {
        *own_part(entry) = convert<u8>(part.number);
        // Nothing comes before the first chunk, so its row is free to say where each part starts.
        *own_count(entry.first_chunk) =
            convert(select(part.is_first_digit, end - own_total, u64{0}), context_.digit_counts.element());
        if_ (part.is_first_digit && !ends_sorted) {
          const Value<u64> spread = (convert<u64>(part.digits) << listed.shift) - 1;
          lists_.add({{piece.begin + (end - own_total), part.count, piece.home},
                      listed.base + (convert<u64>(thread_index()) << listed.shift),
                      shift_for(spread)},
                     level_ + 1);
        }
      }
    }
    if_ (!verdict.moves && !verdict.is_constant && thread_index() == 0) {
      lists_.add({piece, verdict.lowest, verdict.shift}, level_ + 1);
    }
  }

  // Replaces each chunk's count of this thread's digit with that of the chunks before it, and gives the total.
  [[nodiscard]] Value<u64> accumulate_chunks(const Entry& entry) const {
    constexpr u32 in_flight = 8;
    const Value chunks = convert<u32>((entry.listed.piece.count - 1) / lists_.chunk_size()) + 1;
    const AnyValue zero = zero_of(context_.digit_counts.element());
    AnyVar before = zero;
    for (const Value first : range(0U, select(thread_index() < digits_, chunks, 0U), in_flight, {.unroll = false})) {
      const AnyPointer own = own_count(entry.first_chunk + first);
      Items counts;
      for (u32 row = 0; row < in_flight; ++row) {
        counts.emplace_back(select(first + row < chunks, own[row * digits_], zero));
      }
      for (u32 row = 0; row < in_flight; ++row) {
        if_ (first + row < chunks) { own[row * digits_] = before; }
        before += counts[row];
      }
    }
    return convert<u64>(before);
  }

  void list_copies(const Piece& piece) const {
    const Value size = convert<u64>(lists_.longest_usual());
    for (const Value first : range(thread_index() * size, piece.count, block_size() * size, {.unroll = false})) {
      lists_.add_whole({piece.begin + first, min(piece.count - first, size), piece.home}, true);
    }
  }

  // The most records that the digits of one part may have together. A piece that needs two moves gets as many parts
  // in each. By its last digit, a move leaves a piece sorted if no two digits share a part.
  [[nodiscard]] Value<u64> part_limit(const LongPiece& listed) const {
    const Value held = convert<u64>(lists_.longest_usual());
    const Value balanced = convert<u64>(fast::sqrt(convert<f32>(listed.piece.count) * convert<f32>(held)));
    const Value needs_two = listed.piece.count > held * (digits_ / 2) && listed.shift > context_.shape.digit_bits;
    return select(needs_two, balanced, select(listed.shift == 0, u64{0}, held));
  }

  // The part of this thread's digit, whose records are `[begin, end)`. Each part takes as many digits as it can.
  [[nodiscard]] Part find_part(const Value<u64>& begin, const Value<u64>& end, const Value<u64>& limit) const {
    const Value own = min(thread_index(), digits_ - 1);
    const SharedScope scope;
    const Shared<u64> ends = shared<u64>(digits_);
    const Shared<u32> successors = shared<u32>(digits_);
    if_ (thread_index() < digits_) { ends[own] = end; }
    sync_block();
    const Items fitting = partition_points(
        {begin + limit}, digits_, [&](const AnyValue& most, const Value<u32>& digit) { return ends[digit] <= most; });
    const Value<u32> successor = max(fitting.front(), own + 1);
    if_ (thread_index() < digits_) { successors[own] = successor; }
    sync_block();
    Var number = 0U;
    Var first_digit = 0U;
    while_ (successors[first_digit] <= own) {
      first_digit = successors[first_digit];
      ++number;
    }
    return {number, first_digit == own, successor - own, ends[successor - 1] - begin};
  }

  // Fills `parts` for each digit, and gives thread `p` the position in the piece of the chunk's share of part `p`.
  [[nodiscard]] AnyValue locate_parts(const Chunk& chunk, const Shared<u8>& parts) const {
    const SharedScope scope;
    const AnyPointer starts = shared(context_.digit_counts.element(), digits_);
    if_ (thread_index() < digits_) { starts[thread_index()] = zero_of(starts.element()); }
    sync_block();
    if_ (thread_index() < digits_) {
      const Value part = *own_part(chunk.owner);
      const AnyValue start = *own_count(chunk.owner.first_chunk);
      const AnyValue before = *own_count(chunk.number);
      parts[thread_index()] = part;
      atomic_add(starts + part, select(chunk.number == chunk.owner.first_chunk, start, start + before));
    }
    sync_block();
    return starts[thread_index() % digits_];
  }

  void move(const Chunk& chunk) const {
    const LongPiece& listed = chunk.owner.listed;
    const SplitShape& shape = context_.shape;
    const Layout position = context_.digit_counts.element();
    const AnyValue piece_count = convert(listed.piece.count, position);
    const SharedScope scope;
    const Shared<u8> parts = shared<u8>(digits_);
    AnyVar next = locate_parts(chunk, parts);
    const auto part_of = [&](const AnyValue& key) -> Value<u32> {
      return convert<u32>(parts[digit_of(context_.order.encode(key), listed)]);
    };
    const DigitScatter scatter{records(next_home(listed.piece), listed.piece.begin),
                               {shape.rows, shape.digit_bits, position.scalar(), shape.counter_copies}};
    for (const Value first : range(0U, chunk.count, tile_size_, {.unroll = false})) {
      const Value count = min(chunk.count - first, tile_size_);
      prefetch_records(records_from(chunk.records, first + count), min(chunk.count - first - count, tile_size_));
      const auto claim = [&](const Value<u32>& run) -> AnyValue {
        // Where segments overlap, the keys may have changed since they were counted.
        const AnyValue start = min(next, piece_count - run);
        next = start + run;
        return start;
      };
      scatter.move([&](const Rows& rows, std::size_t column) { return rows.read(chunk.records[column] + first); },
                   count, part_of, {{}, claim});
      sync_block();
    }
  }

  Context context_;
  const WorkLists& lists_;
  Value<u32> level_;
  u32 digits_;
  u32 tile_size_;
};

void split_long_pieces(const KeyOrder& order, const Records& in, const Records& spare, const Records& out,
                       const WorkLists& lists, const AnyPointer& digit_counts, Global<u8> digit_parts,
                       SplitShape shape) {
  Var level = 0U;
  while_ (lists.is_ready(level)) {
    Splitter{{order, in, spare, out, lists, digit_counts, digit_parts, shape}, level}.run();
    ++level;
  }
}

}  // namespace

void plan_splitting(Plan& plan, const SegmentedSortJob& job) {
  if (job.lists.long_pieces.empty()) { return; }
  const SegmentedSortTuning& tuning = job.tuning;
  const bool is_stable = shows_order(job.order, job.out.has_values());
  const SplitShape shape{tuning.split.items, tuning.digit_bits, is_stable ? 0 : tuning.counter_copies};
  plan.launch("segmented_sort_split", kernel_options(tuning.split), split_long_pieces, job.order, job.in, job.spare,
              job.out, job.lists, job.digit_counts, job.digit_parts, shape)
      .resident_blocks(job.lists.chunk_owners.size() / 2)
      .cooperative();
}

}  // namespace ptxx::algorithms
