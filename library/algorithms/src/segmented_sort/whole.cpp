// A block sorts one listed piece at a time in shared memory, and writes it to the output.
#include "segmented_sort/steps.hpp"
#include "sort/block_sort.hpp"

namespace ptxx::algorithms {
namespace {

void copy_piece(const Records& from, const Records& to, const Value<u32>& count) {
  for (std::size_t column = 0; column < to.size(); ++column) {
    move_each(
        count, [&](const Value<u32>& index) -> AnyValue { return from[column][index]; },
        [&](const Value<u32>& index, const AnyValue& item) { to[column][index] = item; });
  }
}

void sort_whole_pieces(const KeyOrder& order, const Records& in, const Records& spare, const Records& out,
                       const WorkLists& lists, std::size_t size_class, u32 items) {
  allow_next_kernel();
  wait_for_previous_kernel();
  const Value pieces = convert<u32>(lists.whole_count(size_class));
  for (const Value index : range(block_index(), pieces, grid_size(), {.unroll = false})) {
    const WorkLists::WholePiece listed = lists.whole_piece(size_class, index);
    if_ (index + grid_size() < pieces) {
      const Piece next = lists.whole_piece(size_class, index + grid_size()).piece;
      prefetch_records({records_at(next.home, next.begin, in, spare, out).keys()}, convert<u32>(next.count));
    }
    const Records from = records_at(listed.piece.home, listed.piece.begin, in, spare, out);
    const Records to = records_from(out, listed.piece.begin);
    const Value count = convert<u32>(listed.piece.count);
    if_ (listed.is_sorted) {
      copy_piece(from, to, count);
    } else {
      sort_piece(order, from, to, count, items);
    }
  }
}

}  // namespace

void sort_piece(const KeyOrder& order, const Records& from, const Records& to, const Value<u32>& count, u32 items) {
  const SharedScope scope;
  block::TileSort::Shape shape = tile_sort_shape(to, items, order.has_shared_codes());
  shape.expects_skew = true;
  const block::TileSort sorter{order, shape};
  const Rows rows = Rows::of_block(items, count);
  const Items keys = rows.read(from.keys());
  if (from.has_values()) { prefetch_records({from.values()}, count); }
  rows.put(keys, sorter.slots());
  sorter.sort({rows.present, count, count});
  write_sorted(sorter, to, {0U, count}, [&](const AnyPointer& slots) {
    const Items values = rows.read(from.values());
    sync_block();
    rows.put(values, slots);
    sync_block();
  });
}

void plan_whole(Plan& plan, const SegmentedSortJob& job, std::size_t size_class) {
  if (job.lists.pieces.at(size_class).empty()) { return; }
  const SortBlock& shape = job.tuning.whole.at(size_class);
  plan.launch("segmented_sort_whole", kernel_options(shape), sort_whole_pieces, job.order, job.in, job.spare, job.out,
              job.lists, size_class, shape.items)
      .resident_blocks(job.lists.pieces.at(size_class).size() / WorkLists::piece_words);
}

}  // namespace ptxx::algorithms
