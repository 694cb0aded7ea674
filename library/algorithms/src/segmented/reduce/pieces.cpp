#include "segmented/reduce/pieces.hpp"

#include <ptxx/collectives/reduce.hpp>

namespace ptxx::algorithms {

Value<u32> PieceWork::pieces_if(const Value<bool>& shared_out, const Value<u64>& length) const {
  if (!board_) { return 0; }
  return select(shared_out, convert<u32>((length - 1) >> piece_bits_) + 1, 0U);
}

PieceBoard::Slots PieceWork::reserve(const Value<u32>& pieces) const {
  return board_ ? board_->reserve(pieces) : PieceBoard::Slots{0U, 0U};
}

void PieceWork::reduce_or_post(const Segment& segment, const PieceBoard::Slots& slots) const {
  if_ (segment.pieces == 0) {
    const AnyValue total = folder_.fold_in_block(segment.bounds);
    call_.write_once(segment.number, call_.op()(call_.initial(), total));
  }
  if (!board_) { return; }
  if_ (slots.count != 0) {
    for (const Value piece : range(thread_index(), segment.pieces, block_size(), {.unroll = false})) {
      board_->post(slots.first + segment.earlier_pieces + piece, {segment.number, piece});
    }
  } else if_ (segment.pieces != 0) {
    reduce_pieces_alone(segment);
  }
}

AnyValue PieceWork::fold_piece(const SegmentBounds& bounds, const Value<u32>& piece) const {
  const Value<u64> begin = bounds.begin + (convert<u64>(piece) << piece_bits_);
  return folder_.fold_in_block({begin, min(begin + (u64{1} << piece_bits_), bounds.end)});
}

void PieceWork::finish(const Value<u64>& segment, const Value<u32>& pieces, const Totals& totals_from) const {
  const Combine op = call_.op();
  AnyVar total = call_.initial();
  for (const Value first : range(0U, pieces, block_size(), {.unroll = false})) {
    const Value<u32> count = min(pieces - first, block_size());
    const AnyValue next = block::reduce_first(count, totals_from(first, count), op);
    total = op(total, next);
  }
  call_.write_once(segment, total);
}

// Which blocks find the board full depends on timing, so they too go piece by piece, and a float sum has the same bits.
void PieceWork::reduce_pieces_alone(const Segment& segment) const {
  finish(segment.number, segment.pieces, [&](const Value<u32>& first, const Value<u32>& count) -> AnyValue {
    AnyVar own = call_.initial();
    for (const Value piece : range(0U, count, 1, {.unroll = false})) {
      const AnyValue total = fold_piece(segment.bounds, first + piece);
      own = select(piece == thread_index(), total, own);
    }
    return own;
  });
}

// Whoever has a segment's last piece finishes it.
void PieceWork::work_off(const PieceBoard::Slots& own) const {
  if (!board_) { return; }
  const Mailboxes totals = board_->results(call_.accumulator());
  board_->work_off(own, [&](const Value<u32>& slot, const PieceBoard::Piece& piece) {
    const SegmentBounds bounds = call_.segments().bounds(piece.segment);
    const AnyValue total = fold_piece(bounds, piece.number);
    if_ (piece.number + 1 != pieces_if(true, bounds.length())) {
      if_ (thread_index() == 0) { totals.send(slot, total); }
    } else {
      finish(piece.segment, piece.number + 1, [&](const Value<u32>& first, const Value<u32>& /*count*/) -> AnyValue {
        const Value<u32> earlier = first + thread_index();
        AnyVar value = total;
        if_ (earlier < piece.number) { value = totals.await(slot - piece.number + earlier); }
        return value;
      });
    }
  });
}

}  // namespace ptxx::algorithms
