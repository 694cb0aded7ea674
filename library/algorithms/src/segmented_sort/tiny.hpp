// A warp moves 32 adjacent tiny segments through shared memory, and each thread sorts one in its registers.
#pragma once

#include "segmented_sort/homes.hpp"

namespace ptxx::algorithms {

// The segments of a warp's lanes, if they follow each other in memory and a thread can sort each.
struct TinyRun {
  // Otherwise the other members mean nothing.
  Value<bool> exists;
  Value<u64> begin;
  Value<u32> length;
  // This thread's segment within the run.
  Value<u32> own_first;
  Value<u32> own_length;

  // The whole warp calls it. A segment may be empty.
  static TinyRun of(const Value<u64>& own_begin, const Value<u64>& own_length, u32 longest);
};

// The whole warp makes each call.
class TinySorter {
 public:
  // The shared memory that one warp needs, for segments no longer than `longest`, which is 16 or 32.
  [[nodiscard]] static u32 bytes_for(const KeyOrder& order, const Records& like, u32 longest);

  TinySorter(const KeyOrder& order, const Records& like, const AnyPointer& memory, u32 longest);

  void sort(const TinyRun& run, const Records& in, const Records& out) const;

 private:
  // The records start at the run.
  struct Work {
    TinyRun run;
    Records in;
    Records out;
  };

  void sort(const Work& work, u32 longest) const;
  // The keys are this thread's. A network is quicker, where the order of equal codes cannot be seen.
  void sort_by_network(const Work& work, const Items& keys) const;
  void sort_by_ranks(const Work& work, const Items& keys) const;
  AnyPointer stage(const AnyPointer& column, const Value<u32>& length, u32 longest) const;
  void write(const AnyPointer& to, const Value<u32>& length, bool by_origins) const;

  KeyOrder order_;
  u32 longest_;
  // Each column passes through it in turn.
  AnyPointer staged_;
  // After ranking, the slot whose record belongs in each place.
  AnyPointer origins_;
};

}  // namespace ptxx::algorithms
