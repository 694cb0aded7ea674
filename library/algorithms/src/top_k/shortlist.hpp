// A block's lowest entries so far, in shared memory.
#pragma once

#include <ptxx/collectives/merge/merge_tile.hpp>

#include "top_k/entries.hpp"

namespace ptxx::algorithms {

// Entries up to a cut join a pool. When the pool is crowded, a selection among them lowers the cut, and so ever fewer
// join. Every thread of the block makes the same calls.
class Shortlist {
 public:
  struct Shape {
    u32 threads;
    // The entries that a thread is offered at once.
    u32 items;
    // The most that may be wanted.
    u32 most_wanted;

    // A pruning may leave some more than are wanted, which spares it the rounds that an exact cut would need.
    template <class Count>
    static auto room_for(const Count& wanted) {
      return wanted + wanted / 4 + 8;
    }
    [[nodiscard]] u32 sort_items() const { return (room_for(most_wanted) + threads - 1) / threads | 1U; }
    [[nodiscard]] u32 crowd() const { return room_for(most_wanted) + most_wanted + threads; }
    [[nodiscard]] u32 pool() const { return crowd() + threads * items; }
    // Roughly, and never too few.
    [[nodiscard]] u64 shared_bytes(Layout entry) const {
      return u64{pool() + (threads + 2) * sort_items()} * entry.size() + (cut_counters(threads) + 2 * threads) * 4 +
             512;
    }
  };

  // A thread's entries of one tile. Only those that `count` are looked at.
  struct Offer {
    Items entries;
    std::function<Value<bool>(u32 item)> counts;
  };

  Shortlist(Layout entry, Shape shape, const Value<u32>& wanted);

  // Finds the lowest entries in so many tiles, whose positions are from `begin` up to `end`. `take` admits one tile.
  void collect(const Value<u32>& tiles, const Value<u64>& begin, const Value<u64>& end,
               const std::function<Value<bool>(const Value<u32>& tile)>& take);
  // Says whether this warp has made the pool crowded.
  [[nodiscard]] Value<bool> admit(const Offer& offer) const;

  // What the last `collect` left, in no order until it is sorted.
  [[nodiscard]] const AnyPointer& entries() const { return kept_.column(0); }
  [[nodiscard]] Value<u32> count() const { return count_; }
  void sort() const;

 private:
  void prune(const AnyValue& first_position, const AnyValue& last_position);
  void for_each_pooled(const Value<u32>& count, const EntryVisitor& visit) const;

  Shape shape_;
  Value<u32> wanted_;
  AnyPointer pool_;
  Shared<u32> pooled_;
  block::MergeTile kept_;
  AnyVar cut_;
  Var<u32> count_;
};

}  // namespace ptxx::algorithms
