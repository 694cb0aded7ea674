// One cooperative kernel splits the long pieces, level by level, until none is left.
#include "segmented_sort/split_level.hpp"
#include "segmented_sort/steps.hpp"

namespace ptxx::algorithms {
namespace {

using Counter = WorkLists::Counter;

Value<u32> total_of(const SplitLevel& level, Counter which) {
  return convert<u32>(*level.lists.counter(level.number, which));
}

void for_each_chunk(const SplitLevel& level, Counter ticket, const std::function<void(const SplitChunk&)>& visit) {
  const Shared<u32> taken = shared<u32>(1);
  while_ (true) {
    if_ (thread_index() == 0) { *taken = convert<u32>(atomic_add(level.lists.counter(level.number, ticket), 1)); }
    sync_block();
    const Value number = *taken;
    sync_block();
    if_ (number >= total_of(level, Counter::chunks)) { break_(); }
    const WorkLists::Entry owner = level.lists.owner_of(level.number, number);
    const Piece& piece = owner.listed.piece;
    const Value<u64> offset = convert<u64>(number - owner.first_chunk) * level.lists.chunk_size();
    visit({owner, number, level.records(piece.home, piece.begin + offset),
           convert<u32>(min(piece.count - offset, level.lists.chunk_size()))});
  }
}

void split_once(const SplitLevel& level) {
  for_each_chunk(level, Counter::counted_chunks, [&](const SplitChunk& chunk) { count_chunk(level, chunk); });
  sync_grid();
  for (const Value index : range(block_index(), total_of(level, Counter::pieces), grid_size(), {.unroll = false})) {
    plan_piece(level, level.lists.long_piece(level.number, index));
  }
  sync_grid();
  for_each_chunk(level, Counter::moved_chunks, [&](const SplitChunk& chunk) {
    if_ (level.judge(chunk.owner).moves) { move_chunk(level, chunk); }
  });
  sync_grid();
}

void split_long_pieces(const KeyOrder& order, const Records& in, const Records& spare, const Records& out,
                       const WorkLists& lists, const AnyPointer& digit_counts, Global<u8> digit_parts,
                       SplitShape shape) {
  Var level = 0U;
  while_ (lists.is_ready(level)) {
    split_once({order, in, spare, out, lists, digit_counts, digit_parts, shape, level});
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
