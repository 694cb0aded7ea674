// The numbers behind the radix sorts.
#pragma once

#include <ptxx/runtime/device.hpp>

namespace ptxx {

/// How a sort moves its data. The result is the same for all.
enum class SortStrategy : u32 {
  ranks,       ///< Each block reads all keys, to find the places of a few.
  one_launch,  ///< One kernel groups the keys into buckets and sorts each.
  two_levels,  ///< The keys are grouped twice and the buckets sorted, which is three moves.
  digits,      ///< One move for each digit. It takes whatever the others cannot.
};

/// The shape of one step's blocks.
struct SortBlock {
  /// Whole warps, and at least as many threads as there are buckets or digit values.
  u32 threads = 0;
  /// The keys that each thread holds: up to 32, and an odd number where a block sorts a bucket or a sample.
  u32 items = 0;
  /// The blocks that must fit on a multiprocessor, which limits their registers.
  u32 per_multiprocessor = 1;
};

/// See `WithTuning`. Start from `sort_tuning`.
struct SortTuning {
  SortStrategy strategy = SortStrategy::digits;
  /// Holds a sample, and chooses buckets from it. With `one_launch`, every step has the threads of `finish`.
  SortBlock sample;
  /// Groups a tile by bucket.
  SortBlock group;
  /// Sorts a bucket. With `ranks`, it holds all keys.
  SortBlock finish;
  /// Sorts the buckets that are too large for `finish`.
  SortBlock large_finish;
  /// Moves a tile by one digit.
  SortBlock scatter;
  /// From 1 to 8.
  u32 digit_bits = 8;
  /// A level has fewer buckets than 2 to this power, which is from 3 to 8. A block of `ranks` places one key fewer
  /// than that number.
  u32 bucket_bits = 8;
  /// The buckets of the first level.
  u32 fan_out = 0;
  u32 samples_per_bucket = 0;
  /// The counters for each bucket in `group`, where the order of equal keys cannot be seen: a power of two up to 32.
  u32 counter_copies = 16;
  /// The percentage of a `finish` block that a bucket should fill, if keys are evenly spread, and if not. At least 10.
  u32 even_load = 84;
  u32 uneven_load = 69;
};

/// All that the tuning of a sort depends on, besides the device.
struct SortShape {
  u64 count = 0;
  u32 key_bytes = 4;
  /// Zero without values.
  u32 value_bytes = 0;
  /// The bits that are compared.
  u32 bits = 32;
  bool is_float = false;
};

/// The tuning that a sort of this shape gets.
SortTuning sort_tuning(const DeviceProperties& device, const SortShape& shape);

}  // namespace ptxx
