// Keys alone need not be moved if they have few possible codes. They are counted, and then written afresh.
#pragma once

#include "sort/rows.hpp"

namespace ptxx::algorithms {

// Consecutive codes, and how many keys have each.
struct CodeCounts {
  AnyValue lowest;
  Value<u32> codes;
  Global<u32> counts;

  // The whole block makes each call.
  void clear() const;
  // Adds a tile's keys, by way of `codes + 1` words of shared memory that are free after the next barrier.
  void add(const KeyOrder& order, const Items& keys, const Rows& rows, const Shared<u32>& spare) const;
  // Writes the places `[from, to)` of the sorted keys. There are no more codes than `most_codes`.
  void write(const KeyOrder& order, const AnyPointer& out, const Value<u32>& from, const Value<u32>& to,
             u32 most_codes) const;
};

// The block writes the places `[from, to)` of sorted keys, in which those of code `lowest + i` end at `ends[i]`.
void write_runs(const KeyOrder& order, const AnyValue& lowest, const Shared<u32>& ends, const Value<u32>& codes,
                const AnyPointer& out, const Value<u32>& from, const Value<u32>& to);

}  // namespace ptxx::algorithms
