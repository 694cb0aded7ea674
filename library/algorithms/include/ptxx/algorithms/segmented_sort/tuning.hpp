// The numbers behind the segmented sorts.
#pragma once

#include <ptxx/algorithms/sort/tuning.hpp>

#include <array>

namespace ptxx {

/// See `WithTuning`. Start from `segmented_sort_tuning`.
struct SegmentedSortTuning {
  /// Where 32 adjacent segments are no longer than this, a thread sorts each. It is 0, 16 or 32.
  u32 longest_tiny = 16;
  /// Its warps sort the segments that they can hold. The items are 2, 4, 8 or 16.
  SortBlock classify;
  /// The warps of `classify` that a multiprocessor should get in all, of a long input. At least 8.
  u32 warps_per_multiprocessor = 128;
  /// Each sorts one segment at a time. They hold more and more keys. The last is slower than the third, and is only
  /// there to spare a segment the splitting.
  std::array<SortBlock, 4> whole{};
  /// Splits longer segments by their leading digit.
  SortBlock split;
  /// From 2 to 8.
  u32 digit_bits = 8;
  /// The chunks of long segments that each `split` block should get, if all segments are long.
  u32 chunks_per_block = 6;
  /// As in `SortTuning`, for `split`.
  u32 counter_copies = 16;
  /// Up to this many segments each get the third `whole` block, in fewer launches. At most its threads.
  u32 most_few = 0;
  /// If it can hold all the keys and as many segments, it is the only step: each block ranks 32 keys. It may be empty.
  SortBlock ranks{};
};

/// The tuning that a segmented sort of this shape gets.
SegmentedSortTuning segmented_sort_tuning(const DeviceProperties& device, const SortShape& shape);

}  // namespace ptxx
