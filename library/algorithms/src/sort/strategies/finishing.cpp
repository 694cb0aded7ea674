// The kernels that put the leaves of a two-level sort in their places.
#include "sort/counted_keys.hpp"
#include "sort/digits/last_resort.hpp"
#include "sort/strategies/two_levels.hpp"

namespace ptxx::algorithms {
namespace {

void write_counted_part(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, const Leaf& leaf,
                        u32 most_codes) {
  const Extent part = leaf.part_of(leaf.loose_keys);
  const CodeCounts counted{leaf.code, leaf.counted_codes, counts_in(tiles, leaf.parent.first_tile)};
  counted.write(order, out.keys() + leaf.parent.begin, part.begin, part.begin + part.count, most_codes);
}

}  // namespace

// Usually one leaf a block, with no last resort, which would cost registers. The list is taken from its end, because
// uneven buckets are listed last and their leaves may be slow.
void finish_leaves(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, const Ledger& ledger,
                   u32 items, u32 copies, u32 most_counted_codes) {
  LeafFinisher finisher{order, tiles, out, items, copies == 0};
  allow_next_kernel();
  wait_for_previous_kernel();
  const Value leaves = *ledger.tally(Tally::leaves);
  for (const Value turn : range(block_index(Axis::x), leaves, grid_size(Axis::x), {.unroll = false})) {
    const Value index = leaves - 1 - turn;
    const Leaf leaf = Leaf::load(ledger.leaves, index, order.code_type());
    if (most_counted_codes != 0) {
      if_ (leaf.counted_codes != 0) {
        write_counted_part(order, tiles, out, leaf, most_counted_codes);
        sync_block();
        continue_();
      }
    }
    const Value is_done = finisher.finish(leaf);
    if_ (!is_done && thread_index() == 0) {
      ledger.deferred_leaves[atomic_add(ledger.tally(Tally::deferred_leaves), 1U)] = index;
    }
    sync_block();
  }
}

void finish_large_leaves(const KeyOrder& order, const GroupedTiles& tiles, const Records& out, const Ledger& ledger,
                         u32 items) {
  allow_next_kernel();
  wait_for_previous_kernel();
  const Value deferred = *ledger.tally(Tally::deferred_leaves);

  LeafFinisher finisher{order, tiles, out, items, order.has_shared_codes()};
  for (const Value turn : range(block_index(), deferred, grid_size(), {.unroll = false})) {
    const Value index = ledger.deferred_leaves[turn];
    const Leaf leaf = Leaf::load(ledger.leaves, index, order.code_type());
    if_ (!finisher.finish(leaf)) {
      const Extent extent = finisher.copy_unsorted(leaf);
      if_ (thread_index() == 0) {
        store(ledger.unsorted_extents + 2 * atomic_add(ledger.tally(Tally::unsorted_extents), 1U),
              {extent.begin, extent.count});
      }
    }
    sync_block();
  }
}

void sort_unsorted_extents(const KeyOrder& order, const Records& out, const Records& spare, const Ledger& ledger) {
  wait_for_previous_kernel();
  for (const Value turn :
       range(block_index(), *ledger.tally(Tally::unsorted_extents), grid_size(), {.unroll = false})) {
    const Items extent = load(ledger.unsorted_extents + 2 * turn, 2);
    sort_in_global_memory(order, records_from(out, extent[0]), records_from(spare, extent[0]), extent[1]);
  }
}

}  // namespace ptxx::algorithms
