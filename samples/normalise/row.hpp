// One row of bf16, held in the registers of some threads, so that it is read from memory only once.
#pragma once

#include "../launching.hpp"

#include <ptxx/collectives/reduce.hpp>

#include <bit>

namespace samples {

/// The elements that one 16-byte access moves.
inline constexpr u32 run_length = 8;
struct alignas(16) Run {
  std::array<bf16x2, run_length / 2> pairs;
};

/// How rows of one length are spread over threads.
struct RowShape {
  static constexpr u32 longest = 32768;

  u32 length = 0;
  /// A row's threads: 8, 16, or a multiple of 32.
  u32 threads = 0;
  /// Limits the registers, so that while some blocks compute, others wait for memory.
  u32 min_blocks = 0;

  /// Gives each thread at most `runs` runs.
  static RowShape with_runs(u32 length, u32 runs) {
    const auto threads = static_cast<u32>(parts_for(length / run_length, runs));
    return {length, threads > warp_size ? static_cast<u32>(parts_for(threads, warp_size)) * warp_size
                                        : std::bit_ceil(std::max(threads, run_length))};
  }

  /// The shape that `autotune` favours on Hopper.
  static RowShape of(u64 length) {
    if (length == 0 || length > longest) {
      throw Error(ErrorKind::length, "rows of " + std::to_string(length) + " elements; they can have 1 to 32768");
    }
    // A long row's ends need registers too, and fewer threads leave more of them.
    const u32 runs = length <= longest / 4 ? 4 : length % run_length == 0 ? 8 : 16;
    RowShape shape = with_runs(static_cast<u32>(length), runs);
    shape.min_blocks = (runs == 16 ? 512 : 1024) / shape.block();
    return shape;
  }

  [[nodiscard]] u32 block() const { return threads > warp_size ? threads : 128; }
  [[nodiscard]] u32 rows_a_block() const { return block() / threads; }
  /// Whether every row consists of whole, aligned runs.
  [[nodiscard]] bool is_aligned() const { return length % run_length == 0; }
};

using Floats = std::vector<Value<f32>>;

/// Consecutive elements that one thread holds: an aligned run, or a single element from either end of the row.
struct Piece {
  /// Its first column is `base + offset`. Apart, the offset becomes part of an instruction.
  Value<u32> base;
  u32 offset;
  u32 length;
  /// False in a thread for which the row has none left.
  Value<bool> present;
  /// As in memory, which takes half the registers that floats would.
  AnyValue packed{};

  [[nodiscard]] Layout in_memory() const { return length == 1 ? layout_of<bf16>() : layout_of<Run>(); }
  [[nodiscard]] AnyPointer in(const AnyPointer& row) const { return (row + base + offset).as(in_memory()); }
  [[nodiscard]] Layout as_array() const { return Layout::array(layout_of<bf16>(), length); }
  [[nodiscard]] Floats floats() const {
    const AnyValue array = bit_cast(packed, as_array());
    Floats all;
    for (u32 index = 0; index < length; ++index) { all.emplace_back(convert<f32>(array[index])); }
    return all;
  }
  [[nodiscard]] Value<f32> maximum() const {
    if (length == 1) { return floats().front(); }
    const Value pairs = Value<Run>{packed}[&Run::pairs];
    const Value top = fmaximum(fmaximum(pairs[0], pairs[1]), fmaximum(pairs[2], pairs[3]));
    return fmaximum(convert<f32>(low_half(top)), convert<f32>(high_half(top)));
  }
};

/// This thread's share of its row. Making one loads it.
class Row {
 public:
  Row(const RowShape& shape, Global<const bf16> matrix, Value<u32> rows)
      : shape_(shape), start_(mul_wide(own_row(shape, rows), shape.length)) {
    const Value lane = thread_index() % shape.threads;
    // The row's first and last few elements may share their 16 bytes with other rows.
    const Value head = min((run_length - skew()) % run_length, shape.length);
    const Value runs = (shape.length - head) / run_length;
    const Value own_run = head + lane * run_length;
    for (u32 first = 0; first < shape.length / run_length; first += shape.threads) {
      const bool always = (first + shape.threads) * run_length + (shape.is_aligned() ? 0 : run_length) <= shape.length;
      load_piece(matrix, {own_run, first * run_length, run_length, always || first + lane < runs});
    }
    if (!shape.is_aligned()) {
      const Value from_tail = head + runs * run_length + lane;
      load_piece(matrix, {lane, 0, 1, lane < head});
      load_piece(matrix, {from_tail, 0, 1, from_tail < shape.length});
    }
  }

  /// How many elements past a 16-byte boundary the row begins.
  [[nodiscard]] Value<u32> skew() const {
    return shape_.is_aligned() ? Value{0u} : Value{convert<u32>(start_) % run_length};
  }

  /// The sum of `term(x)` over this thread's elements.
  template <class Term>
  [[nodiscard]] Value<f32> own_sum(const Term& term) const {
    Var sum = 0.0f;
    for (const Piece& piece : pieces_) {
      Var with_piece = sum;
      for (Value x : piece.floats()) { with_piece += term(x); }
      sum = select(piece.present, with_piece, sum);
    }
    return sum;
  }

  /// The largest of this thread's elements, but never minus infinity.
  [[nodiscard]] Value<f32> own_maximum() const {
    Var top = std::numeric_limits<f32>::lowest();
    for (const Piece& piece : pieces_) { top = select(piece.present, fmaximum(top, piece.maximum()), top); }
    return top;
  }

  /// Combines one value from each of the row's threads, and gives the result to them all.
  template <class Op>
  [[nodiscard]] Value<f32> across_threads(Op op, Var<f32> own) const {
    if (shape_.threads > warp_size) { return block::reduce(own, op); }
    for (u32 distance = 1; distance < shape_.threads; distance *= 2) { own = op(own, shuffle_xor(own, distance)); }
    return own;
  }

  /// Writes `results(piece)`, one float for each of its elements, in the place of each piece.
  template <class Results>
  void store(Global<bf16> matrix, const Results& results) const {
    for (const Piece& piece : pieces_) {
      if_ (piece.present) {
        Items rounded;
        for (const Value<f32>& result : results(piece)) { rounded.emplace_back(convert<bf16>(result)); }
        *piece.in(matrix + start_) = bit_cast(aggregate_of(piece.as_array(), rounded), piece.in_memory());
      }
    }
  }

 private:
  static Value<u32> own_row(const RowShape& shape, Value<u32> rows) {
    Value row = block_index(Axis::x) * shape.rows_a_block() + thread_index() / shape.threads;
    if_ (row >= rows) { exit_(); }
    return row;
  }

  void load_piece(Global<const bf16> matrix, Piece piece) {
    piece.packed = select(piece.present, *piece.in(matrix + start_), zero_of(piece.in_memory()));
    pieces_.push_back(piece);
  }

  RowShape shape_;
  Value<u64> start_;
  std::vector<Piece> pieces_;
};

/// The grid for a matrix whose rows have this shape, once its lengths and addresses have been checked.
inline u64 grid_for(const RowShape& shape, Span<const bf16> in, Span<const bf16> out) {
  const u64 rows = parts_for(in.size(), shape.length);
  require_length("the input, in whole rows,", in.size(), rows * shape.length);
  require_length("the output", out.size(), in.size());
  if ((in.address() | out.address()) % sizeof(Run) != 0) {
    throw Error(ErrorKind::configuration, "the input and the output must each begin on a 16-byte boundary");
  }
  return parts_for(rows, shape.rows_a_block());
}

}  // namespace samples
