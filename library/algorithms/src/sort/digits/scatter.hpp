// One tile's share of a move by one digit.
#pragma once

#include <ptxx/collectives/sort/digit_counters.hpp>

#include "sort/rows.hpp"

namespace ptxx::algorithms {

// Groups a tile's records by digit in shared memory, and writes each digit's run to its place.
class DigitScatter {
 public:
  // Thread `d` of the block looks after digit `d`, and is the only one to call these. A lone tile needs neither.
  struct Claim {
    // Learns how many of the tile's keys have the digit.
    std::function<void(const Value<u32>& count)> announce;
    // Gives the position in the output of the first of them.
    std::function<AnyValue(const Value<u32>& count)> position;
  };
  using DigitOf = std::function<Value<u32>(const AnyValue& key)>;

  struct Shape {
    u32 rows;
    u32 digit_bits;
    // The type of positions in the output: `u32` or `u64`.
    Scalar position;
    // As for `block::DigitCounters`: with any, records of one digit and one tile may change their order.
    u32 counter_copies = 0;
  };

  // Takes its memory with `shared`.
  DigitScatter(const Records& out, const Shape& shape);

  // Moves a tile of `count` records. `read` gives the given rows of a column. Calls need a barrier between them.
  using Read = std::function<Items(const Rows& rows, std::size_t column)>;
  void move(const Read& read, const Value<u32>& count, const DigitOf& digit_of, const Claim& claim) const;

 private:
  void write(const Value<u32>& count, const DigitOf& digit_of, const Places& places, const Items& values) const;

  Records out_;
  u32 rows_;
  u32 digits_;
  bool is_stable_;
  // The keys and then the values pass through the same memory, since a larger tile writes longer runs.
  AnyPointer staged_;
  block::DigitCounters counters_;
  // What turns a place in the tile into a position in the output, for each digit.
  AnyPointer offsets_;
};

}  // namespace ptxx::algorithms
