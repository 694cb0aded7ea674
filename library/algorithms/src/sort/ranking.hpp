// What the smallest sorts share. Comparing every key with every other takes a whole device less time than one block
// needs to sort them, however they are spread. Each block ranks 32 records, and its warps share the comparisons.
#pragma once

#include "sort/job.hpp"
#include "sort/rows.hpp"

namespace ptxx::algorithms {

// Whether each block can hold so many keys, and all blocks run at once.
inline bool can_rank(const DeviceProperties& device, const SortBlock& shape, u64 count) {
  return count <= capacity_of(shape) && count <= u64{device.multiprocessors} * shape.per_multiprocessor * warp_size;
}

// Whether one record comes before another in a stable order.
inline Value<bool> precedes(const AnyValue& code, const Value<u32>& position, const AnyValue& other_code,
                            const Value<u32>& other_position) {
  return code < other_code || (code == other_code && position < other_position);
}

// The record that a lane stands for, in every warp of the block.
class RankedRecord {
 public:
  // The source has `count` records, and this lane's may be past them.
  RankedRecord(const Source& source, const Records& out, const Value<u32>& count)
      : out_(out), position_(block_index() * warp_size + lane_index()), exists_(position_ < count) {
    const Rows row{1, 0, position_, convert<u32>(exists_)};
    for (std::size_t column = 0; column < out.size(); ++column) {
      items_.push_back(row.read(source[column], u64{0}, out[column].element()).front());
    }
  }

  [[nodiscard]] Value<u32> position() const { return position_; }
  [[nodiscard]] const AnyValue& key() const { return items_.front(); }

  // Writes it after `first`, and after as many records as all warps have found to be `preceding` it.
  void write(const Value<u32>& first, const Value<u32>& preceding, bool waits_for_grid) const {
    const u32 threads = declared_block_size("a sort");
    const Shared<u32> of_warps = shared<u32>(threads);
    of_warps[thread_index()] = preceding;
    waits_for_grid ? sync_grid() : sync_block();
    if_ (warp_index() == 0 && exists_) {
      AnyValue rank = first;
      for (u32 offset = 0; offset < threads; offset += warp_size) { rank = rank + of_warps[offset + lane_index()]; }
      for (std::size_t column = 0; column < out_.size(); ++column) { out_[column][rank] = items_[column]; }
    }
  }

 private:
  Records out_;
  Value<u32> position_;
  Value<bool> exists_;
  Items items_;
};

// Whether one block might overwrite a record before another has read it.
inline bool must_wait_for_grid(const Columns<SortColumn>& columns) {
  return columns.keys().in.size > warp_size && std::ranges::any_of(columns, may_be_in_place);
}

}  // namespace ptxx::algorithms
