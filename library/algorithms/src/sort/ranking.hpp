// What the smallest sorts share. Each block reads all keys to find the places of a few records, its share. That takes a
// whole device less time than one block needs to sort them, however they are spread.
#pragma once

#include "sort/job.hpp"
#include "sort/rows.hpp"

namespace ptxx::algorithms {

// The records that a block of the flat sort places. With the gap after the last, they fill a table of `2^bits`.
constexpr u32 share_size(u32 bits) { return (1U << bits) - 1; }

// Whether each block can hold so many keys, and all blocks run at once.
inline bool can_rank(const DeviceProperties& device, const SortBlock& shape, u64 count, u32 share) {
  return count <= capacity_of(shape) && count <= u64{device.multiprocessors} * shape.per_multiprocessor * share;
}

// Whether one record comes before another in a stable order.
inline Value<bool> precedes(const AnyValue& code, const Value<u32>& position, const AnyValue& other_code,
                            const Value<u32>& other_position) {
  return code < other_code || (code == other_code && position < other_position);
}

// The record at a position, in the output's layouts. One that does not exist is zeros, and is not read.
inline Items read_record(const Source& source, const Records& out, const Value<u32>& position,
                         const Value<bool>& exists) {
  const Rows row{1, 0, position, convert<u32>(exists)};
  Items record;
  for (std::size_t column = 0; column < out.size(); ++column) {
    record.push_back(row.read(source[column], u64{0}, out[column].element()).front());
  }
  return record;
}

// Whether one block might overwrite a record before another has read it.
inline bool must_wait_for_grid(const Columns<SortColumn>& columns, u32 share) {
  return columns.keys().in.size > share && std::ranges::any_of(columns, may_be_in_place);
}

}  // namespace ptxx::algorithms
