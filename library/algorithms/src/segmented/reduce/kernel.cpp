#include "segmented/reduce/kernel.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

namespace ptxx::algorithms {
namespace {

using Bounds = DeviceSegments::Bounds;

Value<u64> length_of(const Bounds& bounds) { return bounds.end - bounds.begin; }

// A segment that its block reduces or shares out. One that is not shared out has no pieces.
struct LongSegment {
  Value<u64> number;
  Bounds bounds;
  Value<u32> pieces;
  // Those of the block's earlier segments.
  Value<u32> earlier_pieces;
};

// Those of a batch.
struct LongSegments {
  // For each: its index in the batch, its pieces, and the earlier ones.
  Shared<std::array<u32, 3>> entries;
  Value<u32> count;
  Value<u32> pieces;
};

struct BatchReduction {
  DeviceSegments segments;
  const DeviceView& out;
  Combine op;
  AnyValue initial;
  RangeFolder folder;
  DeviceBatchLimits limits;
  std::optional<PieceBoard> board;

  void reduce_one_segment() const {
    const Value<u64> number = block_index(Axis::x);
    const Bounds bounds = bounds_if(number < segments.count(), number);
    Var<u64> length = length_of(bounds);
    if_ (length > limits.most_for_block) {
      const Value<u64> nearby = number - min(number, block_size() / 2) + thread_index();
      if_ (goes_back_and_forth(nearby < segments.count(), nearby)) { length = 0; }
    }
    const Value pieces = pieces_if(length > limits.most_for_block, length);
    const PieceBoard::Slots slots = reserve(pieces);
    if_ (length != 0) {
      reduce_or_post({number, bounds, pieces, 0U}, slots);
    } else if_ (number < segments.count() && thread_index() == 0) {
      out.write(number, initial);
    }
    work_off(slots);
  }

  void reduce_batch() const {
    const u32 threads = declared_block_size("a segmented reduction");
    const Value<u64> first = block_index(Axis::x) * convert<u64>(limits.segments_per_warp * (threads / warp_size));
    const Value<u32> index = warp_index() * limits.segments_per_warp + lane_index();
    const Value<bool> exists = lane_index() < limits.segments_per_warp && first + index < segments.count();
    const Bounds bounds = bounds_if(exists, first + index);
    const Value is_long = is_too_long_for_warp(length_of(bounds));

    const LongSegments listed = list_long_segments(first, index, exists, select(is_long, length_of(bounds), 0U));
    const PieceBoard::Slots slots = reserve(listed.pieces);
    for (const Value place : range(0U, listed.count, 1, {.unroll = false})) {
      const Value entry = listed.entries[place];
      reduce_or_post({first + entry[0], segments.bounds(first + entry[0]), entry[1], entry[2]}, slots);
    }

    const AnyValue total = folder.append_in_warp(initial, {bounds.begin, select(is_long, bounds.begin, bounds.end)});
    if_ (exists && !is_long) { out.write(first + index, total); }
    work_off(slots);
  }

  // The length is 0 unless this thread's segment is long. Most batches have none, and then cost one barrier.
  [[nodiscard]] LongSegments list_long_segments(const Value<u64>& first, const Value<u32>& index,
                                                const Value<bool>& exists, const Value<u64>& length) const {
    const Shared<std::array<u32, 3>> entries = shared<std::array<u32, 3>>(block::tile_size({}));
    Var<u32> count = sync_block_count(length != 0);
    Var<u32> all_pieces = 0;
    if_ (count != 0) {
      if_ (goes_back_and_forth(exists, first + index)) { count = 0; }
      const Value pieces = pieces_if(length * count > limits.most_for_block, length);
      const auto laid = block::scan(convert<u64>(pieces) << 32 | convert<u32>(length != 0), ops::plus);
      if_ (length != 0) { entries[convert<u32>(laid.exclusive)] = {index, pieces, convert<u32>(laid.exclusive >> 32)}; }
      all_pieces = convert<u32>(laid.total >> 32);
      sync_block();
    }
    return {entries, count, all_pieces};
  }

  [[nodiscard]] Bounds bounds_if(const Value<bool>& exists, const Value<u64>& number) const {
    Var<u64> begin = 0;
    Var<u64> end = 0;
    if_ (exists) {
      const Bounds bounds = segments.checked_bounds(number);
      begin = bounds.begin;
      end = bounds.end;
    }
    return {begin, end};
  }

  // Whether the offsets decrease at any thread's segment, which could make every other one nearly as long as the data.
  [[nodiscard]] Value<bool> goes_back_and_forth(const Value<bool>& exists, const Value<u64>& number) const {
    if (segments.form() != Segments::Form::offsets) { return false; }
    Var decreases = false;
    if_ (exists) {
      const Value begin = segments.boundary(number);
      decreases = segments.boundary(number + 1) < begin;
    }
    return sync_block_any(decreases);
  }

  // Segments that are sorted by length can give one warp nothing but fairly long ones.
  [[nodiscard]] Value<bool> is_too_long_for_warp(const Value<u64>& length) const {
    const Value fairly_long = length > limits.longest_for_warp / fairly_long_share;
    const Value crowded = popcount(ballot(fairly_long)) > warp_size / fairly_long_share;
    return length > limits.longest_for_warp || (fairly_long && crowded);
  }

  [[nodiscard]] Value<u32> pieces_if(const Value<bool>& shared_out, const Value<u64>& length) const {
    if (!board) { return 0; }
    return select(shared_out, convert<u32>((length - 1) >> limits.piece_bits) + 1, 0U);
  }

  [[nodiscard]] PieceBoard::Slots reserve(const Value<u32>& pieces) const {
    return board ? board->reserve(pieces) : PieceBoard::Slots{0U, 0U};
  }

  void reduce_or_post(const LongSegment& segment, const PieceBoard::Slots& slots) const {
    if_ (segment.pieces == 0) {
      const AnyValue total = folder.fold_in_block(segment.bounds);
      if_ (thread_index() == 0) { out.write(segment.number, op(initial, total)); }
    }
    if (!board) { return; }
    if_ (slots.count != 0) {
      for (const Value piece : range(thread_index(), segment.pieces, block_size(), {.unroll = false})) {
        board->post(slots.first + segment.earlier_pieces + piece, {segment.number, piece});
      }
    } else if_ (segment.pieces != 0) {
      reduce_pieces_alone(segment);
    }
  }

  [[nodiscard]] AnyValue fold_piece(const Bounds& bounds, const Value<u32>& piece) const {
    const Value<u64> begin = bounds.begin + (convert<u64>(piece) << limits.piece_bits);
    return folder.fold_in_block({begin, min(begin + (u64{1} << limits.piece_bits), bounds.end)});
  }

  // `totals_from(first, count)` gives each of the first `count` threads the total of one piece, from `first` on.
  template <class Totals>
  void finish_pieces(const LongSegment& segment, const Totals& totals_from) const {
    AnyVar total = initial;
    for (const Value first : range(0U, segment.pieces, block_size(), {.unroll = false})) {
      const Value<u32> count = min(segment.pieces - first, block_size());
      const AnyValue next = block::reduce_first(count, totals_from(first, count), op);
      total = op(total, next);
    }
    if_ (thread_index() == 0) { out.write(segment.number, total); }
  }

  // Which blocks find the board full depends on timing, so they too go piece by piece, and a float sum has the same
  // bits.
  void reduce_pieces_alone(const LongSegment& segment) const {
    finish_pieces(segment, [&](const Value<u32>& first, const Value<u32>& count) -> AnyValue {
      AnyVar own = initial;
      for (const Value piece : range(0U, count, 1, {.unroll = false})) {
        const AnyValue total = fold_piece(segment.bounds, first + piece);
        own = select(piece == thread_index(), total, own);
      }
      return own;
    });
  }

  // Whoever has a segment's last piece finishes it.
  void work_off(const PieceBoard::Slots& own) const {
    if (!board) { return; }
    const Mailboxes totals = board->results(initial.layout());
    board->work_off(own, [&](const Value<u32>& slot, const PieceBoard::Piece& piece) {
      const Bounds bounds = segments.bounds(piece.segment);
      const AnyValue total = fold_piece(bounds, piece.number);
      if_ (piece.number + 1 != pieces_if(true, length_of(bounds))) {
        if_ (thread_index() == 0) { totals.send(slot, total); }
      } else {
        finish_pieces({piece.segment, bounds, piece.number + 1, 0U},
                      [&](const Value<u32>& first, const Value<u32>& /*count*/) -> AnyValue {
                        const Value<u32> earlier = first + thread_index();
                        AnyVar value = total;
                        if_ (earlier < piece.number) { value = totals.await(slot - piece.number + earlier); }
                        return value;
                      });
      }
    });
  }
};

}  // namespace

void segmented_reduce_kernel(const DeviceView& in, const DeviceSegments& segments, const DeviceView& out,
                             const DeviceOperator& function, const std::optional<AnyValue>& initial,
                             const DeviceBatchLimits& limits, const std::optional<PieceBoard>& board, FoldShape shape) {
  const Combine op = function.combine();
  const Layout accumulator = accumulator_for(out.element());
  const BatchReduction reduction{
      segments.within(in.size()),   out,    op,   initial ? *initial : op.identity(accumulator),
      {in, op, accumulator, shape}, limits, board};
  shape.warp_rows == 0 ? reduction.reduce_one_segment() : reduction.reduce_batch();
}

}  // namespace ptxx::algorithms
