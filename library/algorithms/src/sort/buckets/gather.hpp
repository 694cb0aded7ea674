// Brings runs from many tiles into a block's shared memory.
#pragma once

#include "sort/buckets/tiles.hpp"
#include "sort/rows.hpp"

namespace ptxx::algorithms {

// Runs arrive in whole pieces, so a few slots at each end hold records of other buckets. Those are marked as absent.
// Every thread makes each call, with a run of its own, which may be empty.
class Gather {
 public:
  // Which slots a thread reads: `Rows::of_warps` or `Rows::of_block`.
  enum class Arrangement : u8 { by_warps, by_block };

  // Takes its memory with `shared`, for the whole kernel.
  Gather(const GroupedTiles& tiles, u32 rows, Arrangement arrangement);

  // Comes before each gather, and ends with a barrier, before which the block was done with the slots.
  void begin() const;
  // The same before a gather that marks nothing.
  void begin_unmarked() const;
  // Starts copying a run's pieces of one column, the first of them to `slots + slot`.
  void copy(std::size_t column, const AnyPointer& slots, const Run& run, const Value<u32>& slot) const;
  // Asks for a run to be brought nearer, for a later `copy`.
  void prefetch(std::size_t column, const Run& run) const;
  void mark(const Run& run, const Value<u32>& slot) const;
  // Waits for all copies, which come to this many bytes, and for all marks.
  void wait(const Value<u32>& bytes);
  // This thread's share of the first `slots` slots, less those that are marked.
  [[nodiscard]] Rows rows(const Value<u32>& slots) const;

 private:
  [[nodiscard]] AnyPointer first_piece(std::size_t column, const Run& run) const;
  [[nodiscard]] Value<u32> bytes_in(std::size_t column, const Run& run) const;

  GroupedTiles tiles_;
  u32 rows_;
  Arrangement arrangement_;
  // For each thread, a bit for each row.
  Shared<u32> marks_;
  std::optional<PhaseBarrier> arrived_;
  Var<u32> phase_;
};

}  // namespace ptxx::algorithms
