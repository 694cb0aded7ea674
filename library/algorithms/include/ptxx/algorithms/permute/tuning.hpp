// The numbers behind gather, scatter, and the partition that they share with histograms of many bins.
#pragma once

#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/emit/scalars.hpp>

namespace ptxx {

/// The shape of the kernels that follow each index directly. See `WithTuning`.
struct PermuteTuning {
  /// A multiple of 32.
  u32 threads = 512;
  /// The elements that each thread moves.
  u32 items = 4;
};

/// When and how indices are grouped by where they point before they are followed. See `WithTuning`.
struct PartitionTuning {
  /// A power of two, at least 32.
  u32 threads = 512;
  /// The elements of up to 4 bytes that each thread holds, a multiple of 8. It holds half as many wider ones.
  u32 items = 16;
  u32 blocks_per_multiprocessor = 2;
  /// Bounds the counters that each thread clears and scans for a tile. More of them mean fewer bank conflicts.
  u32 counters = 8;
  /// The most groups that one pass makes: a power of two, at most `threads`.
  u32 fan_out = 256;
  /// The part of the output that a block assembles in shared memory: a power of two, at most 65,536.
  u32 window_bytes = 1 << 16;
  /// How many lanes fetch one tile's share of a group in a gather, a power of two, and how many elements each at once.
  u32 fetch_lanes = 32;
  u32 fetch_items = 5;
  /// Shorter inputs are never grouped.
  u64 least_elements = 1 << 22;
  /// Random accesses within this much memory are quick as they are.
  u64 cached_bytes = 40 << 20;
};

}  // namespace ptxx
