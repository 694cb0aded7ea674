#include "permute/grouping_plan.hpp"

#include <algorithm>

#include "permute/grouping.hpp"

namespace ptxx::algorithms {

PartitionTuning partition_tuning(const DeviceProperties& device, u32 payload_bytes) {
  constexpr u32 bytes_per_usual_block = 96 << 10;
  PartitionTuning usual{.cached_bytes = device.l2_bytes / 5 * 4};
  if (device.shared_bytes_per_multiprocessor < usual.blocks_per_multiprocessor * bytes_per_usual_block) {
    usual.threads /= 2;
    usual.window_bytes /= 2;
  }
  // Where values travel with their keys, the longer runs of one large block repay the lack of a second.
  if (payload_bytes != 0 && device.shared_bytes_per_block >= 2 * bytes_per_usual_block) {
    usual.threads *= std::exchange(usual.blocks_per_multiprocessor, 1);
  }
  PartitionTuning tuning = WithTuning<PartitionTuning>::or_else(usual);
  if (payload_bytes > sizeof(u32)) { tuning.items /= 2; }
  return tuning;
}

bool may_repay_grouping(const PartitionTuning& tuning, u64 count, u64 targets) {
  constexpr u64 sparsest = 4;
  return count >= tuning.least_elements && count >= targets / sparsest && count <= key_limit && targets <= key_limit &&
         std::min(count, targets) != 0;
}

}  // namespace ptxx::algorithms
