// The shapes of the kernels that merge.
#pragma once

#include <ptxx/algorithms/merge/ordering.hpp>
#include <ptxx/collectives/merge/merge_tile.hpp>

#include "sort/columns.hpp"

namespace ptxx::algorithms {

enum class MergeWork : u8 { merge, sort };

// The tuning for so many records. Throws if one is too large for the device's shared memory.
MergeTuning merge_tuning(const Plan& plan, MergeWork work, const Columns<Layout>& columns, u64 records);

// The records in a whole tile. Where it can be, that is a whole number of a warp's accesses.
constexpr u32 merge_tile_size(const MergeTuning& tuning) {
  const u32 most = block::MergeTile::capacity(tuning.threads, tuning.items, tuning.ways);
  return most - most % warp_size;
}

inline KernelOptions kernel_options(const MergeTuning& tuning) {
  return {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor};
}

}  // namespace ptxx::algorithms
