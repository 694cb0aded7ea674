// Where the records of a segmented sort lie.
#pragma once

#include <algorithm>

#include "sort/columns.hpp"

namespace ptxx::algorithms {

// The three arrays that records can be in.
struct Home {
  static constexpr u32 input = 0;
  static constexpr u32 spare = 1;
  static constexpr u32 output = 2;
};

inline u32 widest_element(const Records& records) {
  return std::max(records.keys().element().size(), records.values().element().size());
}

// The records of a home, from `begin` on.
Records records_at(const Value<u32>& home, const Value<u64>& begin, const Records& in, const Records& spare,
                   const Records& out);

// The block asks for the first `count` records to be brought into L2.
void prefetch_records(const Records& records, const Value<u32>& count);

}  // namespace ptxx::algorithms
