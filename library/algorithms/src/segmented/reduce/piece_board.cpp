#include "segmented/reduce/piece_board.hpp"

#include <ptxx/collectives/reduce.hpp>

namespace ptxx::algorithms {
namespace {

// The workspace has every slot's claim, every slot's piece, the number of slots reserved, and every slot's result.
constexpr u32 words_in_piece = 3;
constexpr u32 words_before_result = 1 + words_in_piece;

Layout posted_piece() { return Layout::array(Scalar::u32, words_in_piece); }

Value<u32> blocks_after_this() { return grid_size(Axis::x) - 1 - block_index(Axis::x); }

}  // namespace

Workspace PieceBoard::borrow(const Plan& plan, Layout result, u32 slots) {
  return plan.stream().workspace(1, u64{slots} * (words_before_result + Mailboxes::words_for(result)) + 1);
}

Mailboxes PieceBoard::pieces() const { return {workspace_.words + slots_, workspace_.tag, posted_piece()}; }

Global<u64> PieceBoard::reserved() const { return workspace_.words + slots_ * words_before_result; }

Mailboxes PieceBoard::results(Layout layout) const {
  return {workspace_.words + (slots_ * words_before_result + 1), workspace_.tag, layout};
}

void PieceBoard::post(const Value<u32>& slot, const Piece& piece) const {
  pieces().send(slot, aggregate_of(posted_piece(), Items{convert<u32>(piece.segment), convert<u32>(piece.segment >> 32),
                                                         piece.number}));
}

// The last ticket turns the counter back to zero. Earlier blocks have long posted by the time that helpers start, and
// would only crowd the counter.
void PieceBoard::sign_off() const {
  if_ (thread_index() == 0 && blocks_after_this() < watched_) { static_cast<void>(workspace_.take_ticket(watched_)); }
}

// The word counts from zero once it has the tag. Looking first keeps it from wrapping, however many blocks are refused.
Value<u32> PieceBoard::add_to_reserved(const Value<u32>& count) const {
  const Global<u64> word = reserved();
  const Value seen = atomic_load(word);
  const Value fresh = (seen >> 32) != workspace_.tag;
  if_ (fresh) { atomic_cas(word, seen, convert<u64>(workspace_.tag) << 32); }
  Var<u32> before = slots_;
  if_ (fresh || convert<u32>(seen) < slots_) { before = convert<u32>(atomic_add(word, convert<u64>(count))); }
  return before;
}

PieceBoard::Slots PieceBoard::reserve(const Value<u32>& count) const {
  Var<u32> first = 0;
  Var<u32> granted = 0;
  if_ (count != 0 && count <= slots_) {
    if_ (thread_index() == 0) { first = add_to_reserved(count); }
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
      const Value signed_off = atomic_load(workspace_.counters);
      // All helpers read this word, so it is in the cache, and their own slots are not.
      const Value any_reserved = (atomic_load(reserved()) >> 32) == workspace_.tag;
      if_ (any_reserved) { posted = pieces().peek(slot).arrived; }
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

void PieceBoard::work_off(const Slots& own, const std::function<void(const Value<u32>&, const Piece&)>& work) const {
  const Value helper = blocks_after_this();
  Var on_own = own.count != 0;
  Var<u32> slot = select(on_own, own.first, helper);
  while_ (on_own || helper < helpers_) {
    if_ (on_own) {
      slot = first_unclaimed(slot, own.first + own.count);
      if_ (slot == own.first + own.count) {
        sign_off();
        on_own = false;
        slot = helper;
        continue_();
      }
    } else if_ (!gets_posted(slot)) {
      break_();
    }
    const AnyValue words = pieces().await(slot);
    if_ (claim(slot)) { work(slot, {convert<u64>(words[1]) << 32 | words[0], words[2]}); }
    slot += select(on_own, 1U, helpers_);
  }
}

}  // namespace ptxx::algorithms
