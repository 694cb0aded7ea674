// The limits of each architecture, with the size of one well-known chip of it.
#include "core/backend.hpp"

namespace ptxx::runtime {
namespace {

struct Chip {
  Target target;
  const char* name;
  u32 multiprocessors;
  u64 memory_gib;
  u64 l2_mib;
  u32 shared_kib_per_multiprocessor;
  u32 shared_kib_per_block;
  u32 threads_per_multiprocessor;
  u32 blocks_per_multiprocessor;
};

constexpr auto chips = std::to_array<Chip>({
    {sm_75, "T4", 40, 16, 4, 64, 64, 1024, 16},
    {sm_80, "A100", 108, 80, 40, 164, 163, 2048, 32},
    {sm_86, "A10", 72, 24, 6, 100, 99, 1536, 16},
    {sm_89, "L40S", 142, 48, 96, 100, 99, 1536, 24},
    {sm_90, "H100", 132, 80, 50, 228, 227, 2048, 32},
    {sm_100, "B200", 148, 180, 126, 228, 227, 2048, 32},
    {sm_120, "RTX 5090", 170, 32, 96, 100, 99, 1536, 24},
});

}  // namespace

DeviceProperties typical_gpu(Target target) {
  Chip nearest = chips.front();
  for (const Chip& chip : chips) {
    if (chip.target <= target) { nearest = chip; }
  }
  return {.name = nearest.name,
          .target = target,
          .multiprocessors = nearest.multiprocessors,
          .memory = nearest.memory_gib << 30,
          .l2_bytes = nearest.l2_mib << 20,
          .shared_bytes_per_block = nearest.shared_kib_per_block << 10,
          .shared_bytes_per_multiprocessor = nearest.shared_kib_per_multiprocessor << 10,
          .threads_per_multiprocessor = nearest.threads_per_multiprocessor,
          .blocks_per_multiprocessor = nearest.blocks_per_multiprocessor};
}

}  // namespace ptxx::runtime
