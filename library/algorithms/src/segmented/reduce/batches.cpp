// Each block has a batch of consecutive segments, wherever their elements are. A warp reduces its short ones together,
// the block each long one, and the whole device those that are too much for it.
#include <ptxx/collectives/scan.hpp>

#include <algorithm>
#include <bit>

#include "base/prefetch.hpp"
#include "segmented/reduce/pieces.hpp"
#include "segmented/reduce/strategies.hpp"

namespace ptxx::algorithms {
namespace {

// The segments of a batch that are too long for a warp.
struct LongSegments {
  // For each: its index in the batch, its pieces, and the earlier ones.
  Shared<std::array<u32, 3>> entries;
  Value<u32> count;
  Value<u32> pieces;
};

struct BatchReduction {
  const DeviceReduction& call;
  const RangeFolder& folder;
  PieceWork work;
  // See `SegmentedReduceTuning`.
  Value<u32> segments_per_warp;
  Value<u32> longest_for_warp;
  Value<u64> most_for_block;
  std::optional<Value<u64>> lead;
  const DeviceSegments& segments = call.segments();

  void reduce_one_segment() const {
    const Value<u64> number = block_index(Axis::x);
    const SegmentBounds bounds = bounds_if(number < segments.count(), number);
    Var<u64> length = bounds.length();
    if_ (length > most_for_block) {
      const Value<u64> nearby = number - min(number, block_size() / 2) + thread_index();
      if_ (goes_back_and_forth(nearby < segments.count(), nearby)) { length = 0; }
    }
    const Value pieces = work.pieces_if(length > most_for_block, length);
    const PieceBoard::Slots slots = work.reserve(pieces);
    if_ (length != 0) {
      work.reduce_or_post({number, bounds, pieces, 0U}, slots);
    } else if_ (number < segments.count()) {
      call.write_once(number, call.initial());
    }
    work.work_off(slots);
  }

  void reduce_batch() const {
    const u32 threads = declared_block_size("a segmented reduction");
    const Value batch = convert<u64>(segments_per_warp * (threads / warp_size));
    const Value<u64> first = block_index(Axis::x) * batch;
    const Value<u32> index = warp_index() * segments_per_warp + lane_index();
    const Value<bool> exists = lane_index() < segments_per_warp && first + index < segments.count();
    const std::optional<SegmentBounds> later = look_ahead(first, batch);
    const SegmentBounds bounds = bounds_if(exists, first + index);
    if (later) { prefetch_later(first, batch, *later); }
    const Value is_long = is_too_long_for_warp(bounds.length());

    const LongSegments listed = list_long_segments(first, index, exists, select(is_long, bounds.length(), 0U));
    const PieceBoard::Slots slots = work.reserve(listed.pieces);
    const Value is_short = exists && !is_long;
    Var<u64> begin = bounds.begin;
    Var<u64> end = select(is_short, bounds.end, bounds.begin);
    if_ (listed.count != 0) {
      for (const Value place : range(0U, listed.count, 1, {.unroll = false})) {
        const Value entry = listed.entries[place];
        work.reduce_or_post({first + entry[0], segments.bounds(first + entry[0]), entry[1], entry[2]}, slots);
      }
      // Reading them again spares the registers that would keep them, which every batch would have to spill.
      const SegmentBounds again = bounds_if(is_short, first + index);
      begin = again.begin;
      end = again.end;
    }

    const AnyValue total = folder.append_in_warp(call.initial(), {begin, end});
    if_ (is_short) { call.out().write(first + index, total); }
    work.work_off(slots);
  }

  // A block lives for little more than two trips to memory, for its offsets and for its data. So it asks for the data
  // of a later batch, and for the offsets of one later still, and theirs are trips to the cache.
  [[nodiscard]] std::optional<SegmentBounds> look_ahead(const Value<u64>& first, const Value<u64>& batch) const {
    if (!lead) { return std::nullopt; }
    // `first` may leave no offsets to read.
    if_ (segments.count() == 0) { exit_(); }
    const Value<u64> last = segments.count() - 1;
    return segments.extent(min(first + *lead, last), min(first + *lead + batch - 1, last));
  }

  void prefetch_later(const Value<u64>& first, const Value<u64>& batch, const SegmentBounds& data) const {
    if_ (thread_index() == 0) {
      segments.prefetch(first + 2 * *lead, batch);
      if_ (data.length() <= most_prefetched_bytes / call.in().element().size()) {
        prefetch_elements(call.in(), data.begin, data.length());
      }
    }
  }

  // The length is 0 unless this thread's segment is long. Most batches have none, and then cost one barrier.
  [[nodiscard]] LongSegments list_long_segments(const Value<u64>& first, const Value<u32>& index,
                                                const Value<bool>& exists, const Value<u64>& length) const {
    const Shared<std::array<u32, 3>> entries = shared<std::array<u32, 3>>(block::tile_size({}));
    Var<u32> count = sync_block_count(length != 0);
    Var<u32> all_pieces = 0;
    if_ (count != 0) {
      if_ (goes_back_and_forth(exists, first + index)) { count = 0; }
      const Value pieces = work.pieces_if(length * count > most_for_block, length);
      const auto laid = block::scan(convert<u64>(pieces) << 32 | convert<u32>(length != 0), ops::plus);
      if_ (length != 0) { entries[convert<u32>(laid.exclusive)] = {index, pieces, convert<u32>(laid.exclusive >> 32)}; }
      all_pieces = convert<u32>(laid.total >> 32);
      sync_block();
    }
    return {entries, count, all_pieces};
  }

  [[nodiscard]] SegmentBounds bounds_if(const Value<bool>& exists, const Value<u64>& number) const {
    Var<u64> begin = 0;
    Var<u64> end = 0;
    if_ (exists) {
      const SegmentBounds bounds = segments.checked_bounds(number);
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
    const Value fairly_long = length > longest_for_warp / fairly_long_share;
    const Value crowded = popcount(ballot(fairly_long)) > warp_size / fairly_long_share;
    return length > longest_for_warp || (fairly_long && crowded);
  }
};

void batches_kernel(const DeviceReduction& call, Value<u32> segments_per_warp, Value<u32> longest_for_warp,
                    Value<u64> most_for_block, Value<u32> piece_bits, const std::optional<PieceBoard>& board,
                    Value<u64> early_share, const std::optional<Value<u64>>& lead, FoldShape shape) {
  if (!lead) { call.prefetch_share(early_share); }
  const RangeFolder folder{call, shape};
  const BatchReduction reduction{
      call, folder, {call, folder, board, piece_bits}, segments_per_warp, longest_for_warp, most_for_block, lead};
  shape.warp_rows == 0 ? reduction.reduce_one_segment() : reduction.reduce_batch();
}

}  // namespace

void launch_batches(Plan& plan, const SegmentedReduction& call, const SegmentedReduceTuning& tuning) {
  const u64 owners = owning_blocks(tuning, call.segments.count);
  std::optional<PieceBoard::Memory> board;
  if (tuning.helpers != 0) {
    const u64 resident = u64{tuning.blocks_per_multiprocessor} * plan.device().multiprocessors;
    board = {PieceBoard::borrow(plan, call.accumulator(), tuning.most_pieces), tuning.most_pieces, tuning.helpers,
             static_cast<u32>(std::min(resident, owners) + tuning.helpers)};
  }
  std::optional<u64> lead;
  if (tuning.prefetch_lead != 0) { lead = tuning.prefetch_lead; }
  plan.launch("segmented_reduce", {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor},
              batches_kernel, call, tuning.segments_per_warp, tuning.longest_for_warp, tuning.most_for_block,
              static_cast<u32>(std::bit_width(tuning.piece_length / 2)), board, call.early_share(plan.device(), owners),
              lead, fold_shape(call, tuning))
      .blocks(owners + tuning.helpers);
}

}  // namespace ptxx::algorithms
