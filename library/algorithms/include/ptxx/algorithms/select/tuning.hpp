// The shape of the kernels that select, partition or work on runs.
#pragma once

#include <ptxx/emit/scalars.hpp>

namespace ptxx {

/// See `WithTuning`. Very narrow and very wide elements get the nearest shape that suits them.
struct SelectTuning {
  /// Whole warps.
  u32 threads = 256;
  /// The bytes of input that each thread holds of a tile, in at most 32 elements.
  u32 thread_bytes = 128;
  /// How many of those bytes are consecutive.
  u32 run_bytes = 16;
  /// The blocks that must fit on a multiprocessor, which limits their registers.
  u32 blocks_per_multiprocessor = 3;
  /// Up to this many tiles for each multiprocessor, every tile has a block of its own and all run at once.
  u32 wave_tiles_per_multiprocessor = 4;
  /// How far ahead a block has input brought into L2, in quarters of the tiles that the device works on at once.
  u32 prefetch_quarters = 1;
  /// Counts in 64 bits even where 32 would do.
  bool wide_counts = false;
};

}  // namespace ptxx
