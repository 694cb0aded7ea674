// What the host decides for any kernel that groups keys: its shape, and whether it repays.
#pragma once

#include <ptxx/algorithms/permute/tuning.hpp>

#include "base/plan.hpp"

namespace ptxx::algorithms {

// For elements that carry this many bytes besides their key.
PartitionTuning partition_tuning(const DeviceProperties& device, u32 payload_bytes);

// Whether grouping `count` accesses to `targets` elements can repay its passes, and its 32-bit positions suffice.
bool may_repay_grouping(const PartitionTuning& tuning, u64 count, u64 targets);

// Adds a launch of a grouping kernel, whose blocks share the tiles of `count` keys.
template <class Kernel, class... Arguments>
void launch_grouping(Plan& plan, std::string_view name, const PartitionTuning& tuning, u64 count, Kernel body,
                     const Arguments&... arguments) {
  plan.launch(name, {.block = tuning.threads, .min_blocks = tuning.blocks_per_multiprocessor}, body, arguments...)
      .resident_blocks(tiles_covering(count, tuning.threads * tuning.items));
}

}  // namespace ptxx::algorithms
