#include "segmented/reduce/piece_board.hpp"

#include <ptxx/collectives/reduce.hpp>

namespace ptxx::algorithms {
namespace {

// The first counts the blocks that will post no more, and the last of them turns it back to zero.
constexpr u32 signed_off_counter = 0;
constexpr u32 reserved_counter = 1;

// The workspace has every slot's claim, then every slot's piece, then every slot's result.
constexpr u32 words_in_piece = 3;
constexpr u32 words_before_result = 1 + words_in_piece;

Layout posted_piece() { return Layout::array(Scalar::u32, words_in_piece); }

}  // namespace

PieceBoard::Memory PieceBoard::borrow(const Plan& plan, Layout result, u32 slots, u32 helpers) {
  const u64 words = u64{slots} * (words_before_result + Mailboxes::words_for(result));
  return {plan.stream().workspace(2, words), slots, helpers};
}

Mailboxes PieceBoard::pieces() const { return {workspace_.words + slots_, workspace_.tag, posted_piece()}; }

Mailboxes PieceBoard::results(Layout layout) const {
  return {workspace_.words + slots_ * words_before_result, workspace_.tag, layout};
}

void PieceBoard::post(const Value<u32>& slot, const Piece& piece) const {
  pieces().send(slot, aggregate_of(posted_piece(), Items{convert<u32>(piece.segment), convert<u32>(piece.segment >> 32),
                                                         piece.number}));
}

void PieceBoard::sign_off() {
  if_ (thread_index() == 0) { ticket_ = workspace_.take_ticket(grid_size(Axis::x), signed_off_counter); }
}

PieceBoard::Slots PieceBoard::reserve(const Value<u32>& count) {
  Var<u32> first = 0;
  Var<u32> granted = 0;
  if_ (count != 0 && count <= slots_) {
    const Global<u32> reserved = workspace_.counters + reserved_counter;
    // Looking first keeps the counter from wrapping, however many blocks are refused.
    if_ (thread_index() == 0) {
      first = atomic_load(reserved);
      if_ (first < slots_) { first = atomic_add(reserved, count); }
    }
    first = block::reduce(first, ops::plus);
    granted = select(first <= slots_ - count, count, 0U);
  }
  if_ (granted == 0) { sign_off(); }
  return {first, granted};
}

Value<bool> PieceBoard::gets_posted(const Value<u32>& slot) const {
  constexpr u32 most_looks = 64;
  constexpr u32 pause_nanoseconds = 100;
  Var posted = false;
  if_ (thread_index() == 0 && slot < slots_) {
    Var<u32> looks = 0;
    while_ (true) {
      const Value signed_off = atomic_load(workspace_.counters + signed_off_counter);
      posted = pieces().peek(slot).arrived;
      looks += 1;
      if_ (posted || signed_off == 0 || looks == most_looks) { break_(); }
      nanosleep(pause_nanoseconds);
    }
  }
  return sync_block_any(posted);
}

Value<u32> PieceBoard::first_unclaimed(const Value<u32>& from, const Value<u32>& end) const {
  Var<u32> found = end;
  for (const Value first : range(from, end, block_size(), {.unroll = false})) {
    const Value<u32> slot = min(first + thread_index(), end - 1);
    const Value claimed = claims().peek(slot).arrived;
    found = block::reduce(select(claimed, end, slot), ops::minimum);
    if_ (found != end) { break_(); }
  }
  return found;
}

Value<bool> PieceBoard::claim(const Value<u32>& slot) const {
  const Value<u64> claimed = convert<u64>(workspace_.tag) << 32;
  Var won = false;
  if_ (thread_index() == 0) { won = atomic_exchange(workspace_.words + slot, claimed) != claimed; }
  return sync_block_any(won);
}

void PieceBoard::work_off(const Slots& own, const std::function<void(const Value<u32>&, const Piece&)>& work) {
  const Value<u32> helper = block_index(Axis::x) - (grid_size(Axis::x) - helpers_);
  const Value helps = helper < helpers_;
  if_ (helps || own.count != 0) {
    Var<u32> slot = select(helps, helper, own.first);
    while_ (true) {
      Var found = false;
      if_ (helps) {
        found = gets_posted(slot);
      } else {
        slot = first_unclaimed(slot, own.first + own.count);
        found = slot != own.first + own.count;
      }
      if_ (!found) { break_(); }
      const AnyValue words = pieces().await(slot);
      if_ (claim(slot)) { work(slot, {convert<u64>(words[1]) << 32 | words[0], words[2]}); }
      slot += select(helps, helpers_, 1U);
    }
    if_ (!helps) { sign_off(); }
  }
  if_ (thread_index() == 0 && ticket_ == grid_size(Axis::x) - 1) {
    atomic_store(workspace_.counters + reserved_counter, 0U);
  }
}

}  // namespace ptxx::algorithms
