// Marking some items of a tile, and moving those next to each other. A thread's marks have bit `i` for its item `i`.
#pragma once

#include "select/marked_chain.hpp"

namespace ptxx::algorithms {

// The marks of the items, by their numbers, for which the test holds.
Value<u32> marks_where(Tile tile, const std::function<AnyValue(u32 item)>& test);

// The marks of the items that are among the tile's first `count`.
Value<u32> marks_within(Tile tile, const Value<u32>& count);

inline Value<bool> is_marked(const Value<u32>& marks, u32 item) { return (marks & 1U << item) != 0; }

// The marked items of a tile, numbered in their order.
class Ranking {
 public:
  // The whole block makes it, and meets at a barrier in doing so. It must meet at another before it comes here again.
  Ranking(Tile tile, const Value<u32>& marks);

  [[nodiscard]] Value<u32> total() const { return total_; }
  [[nodiscard]] Value<bool> has(u32 item) const { return is_marked(marks_, item); }
  // The marked items before this thread's run in a row.
  [[nodiscard]] Value<u32> before_run(u32 row) const { return before_runs_[row]; }
  // Stores each marked item at its number.
  void place(const Items& items, const AnyPointer& to) const;

 private:
  Tile tile_;
  Value<u32> marks_;
  Items before_runs_;
  AnyValue total_;
};

// Shared memory in which a tile's results wait to learn where they belong, so that they take no registers meanwhile.
// A block summarises its next tile before it finishes the last, so there is room for two.
class Stage {
 public:
  Stage(const MarkedChain& chain, Layout element, u32 spare = 0);

  // The room for the next tile. The tile keeps this number until it is finished.
  [[nodiscard]] Value<u32> take_room();
  [[nodiscard]] AnyPointer room(const Value<u32>& number) const { return memory_ + number * capacity_; }

 private:
  u32 capacity_;
  u32 rooms_;
  AnyPointer memory_;
  Var<u32> next_ = 0;
};

// The block visits `count` slots, which belong at the positions from `first` on, leaving out those from `end` on.
void for_each_slot(const Value<u32>& count, const Value<u64>& first, const Value<u64>& end,
                   const std::function<void(const Value<u32>& slot, const Value<u64>& position)>& visit);

}  // namespace ptxx::algorithms
