// A block's counting sort by one digit, on which all the sorts are built.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx::block {

/// An array of counters in shared memory that the whole block clears and scans.
class Counters {
 public:
  /// The `u32` words of memory that this many counters need.
  [[nodiscard]] static u32 words_for(u32 count);

  /// Uses memory that is aligned to 16 bytes.
  Counters(const Shared<u32>& memory, u32 count) : memory_(memory), count_(count) {}

  /// Sets all to zero. A barrier must come before and after it.
  void clear() const;

  struct Scanned {
    Value<u32> total;
    /// The largest of the counters that this thread scanned.
    Value<u32> largest;
  };
  /// Replaces each counter with the sum of those before it. A barrier must come before and after it.
  Scanned scan() const;

 private:
  Shared<u32> memory_;
  u32 count_;
};

/// Groups items by digit: `clear`, a barrier, `count` for each item, `scan`, and then `place` for each item.
/// Every thread of the block makes each call.
class DigitCounters {
 public:
  /// What decides the order of items with equal digits.
  struct Shape {
    /// Digits are less than this.
    u32 digits = 256;
    /// Zero keeps the order of `striped_position`. Otherwise the order is open, which is faster, and each digit has
    /// this many counters, a power of two up to 32, so that equal digits do not collide.
    u32 copies = 0;
  };

  /// The `u32` words of shared memory that a shape needs.
  [[nodiscard]] static u32 words_for(Shape shape);

  DigitCounters(const Shared<u32>& memory, Shape shape);

  /// Nobody may still be using the memory.
  void clear() const { counters_.clear(); }
  void count(const Value<u32>& digit) const;
  /// Begins and ends with a barrier.
  void scan() const;
  /// The item's place among all that were counted.
  [[nodiscard]] Value<u32> place(const Value<u32>& digit) const;

  /// The place of the first item with this digit. It needs a barrier before any item is placed.
  [[nodiscard]] Value<u32> first_place(const Value<u32>& digit) const;
  /// The place after the last item with this digit. If the order is open, all items must have been placed before a
  /// barrier.
  [[nodiscard]] Value<u32> end_of(const Value<u32>& digit) const;
  /// The place of the first, on the same terms.
  [[nodiscard]] Value<u32> begin_of(const Value<u32>& digit) const;

 private:
  Shape shape_;
  u32 stride_;
  Shared<u32> memory_;
  Shared<u32> own_;
  Counters counters_;
  Value<u32> minus_one_;
};

/// The same value, in a way that ptxas cannot see through. It then computes again what depends on the value, where it
/// would otherwise keep earlier results in scarce registers. The whole warp calls it.
Value<u32> disguised(const Value<u32>& value);

/// The position of a thread's item in the order that `DigitCounters` keeps: each warp has a stretch of `rows` items
/// a lane, and consecutive lanes have consecutive positions.
Value<u32> striped_position(const Value<u32>& rows, const Value<u32>& row);

}  // namespace ptxx::block
