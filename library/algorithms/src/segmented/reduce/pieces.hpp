// Long segments of a batch, which their block reduces whole or shares out in pieces.
#pragma once

#include "segmented/reduce/piece_board.hpp"
#include "segmented/reduce/range_folder.hpp"

namespace ptxx::algorithms {

// The whole block calls each function. Without a board, nothing has pieces.
class PieceWork {
 public:
  struct Segment {
    Value<u64> number;
    SegmentBounds bounds;
    // None unless it is shared out.
    Value<u32> pieces;
    // Those of the block's earlier segments.
    Value<u32> earlier_pieces;
  };

  // A piece has two to the power of `piece_bits` elements.
  PieceWork(const DeviceReduction& call, const RangeFolder& folder, const std::optional<PieceBoard>& board,
            const Value<u32>& piece_bits)
      : call_(call), folder_(folder), board_(board), piece_bits_(piece_bits) {}

  [[nodiscard]] Value<u32> pieces_if(const Value<bool>& shared_out, const Value<u64>& length) const;

  // Every block reserves once, then passes each of its long segments, and then works off the board.
  [[nodiscard]] PieceBoard::Slots reserve(const Value<u32>& pieces) const;
  void reduce_or_post(const Segment& segment, const PieceBoard::Slots& slots) const;
  void work_off(const PieceBoard::Slots& own) const;

 private:
  // Gives each of the first `count` threads the total of one piece, from `first` on.
  using Totals = std::function<AnyValue(const Value<u32>& first, const Value<u32>& count)>;

  [[nodiscard]] AnyValue fold_piece(const SegmentBounds& bounds, const Value<u32>& piece) const;
  void finish(const Value<u64>& segment, const Value<u32>& pieces, const Totals& totals_from) const;
  void reduce_pieces_alone(const Segment& segment) const;

  const DeviceReduction& call_;
  const RangeFolder& folder_;
  std::optional<PieceBoard> board_;
  Value<u32> piece_bits_;
};

}  // namespace ptxx::algorithms
