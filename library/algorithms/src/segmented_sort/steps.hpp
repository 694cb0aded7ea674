// A checked segmented sort on the host, and its steps in the order in which they run.
#pragma once

#include "segmented/device_segments.hpp"
#include "segmented_sort/lists.hpp"

namespace ptxx::algorithms {

// Where the short segments are. Both arrays start as zeros.
struct ShortMarks {
  // A bit for each element that is in the same short segment as the one before it.
  Span<u32> joined;
  // Whether a short segment starts in each stretch.
  Span<u8> stretches;
};

// All the columns are plain memory.
struct SegmentedSortJob {
  HostOrder order;
  SegmentedSortTuning tuning;
  SegmentViews segments;
  // Only its length counts, which `first` may have cut.
  View data;
  Columns<View> in;
  // The output again, if no segment can be long.
  Columns<View> spare;
  Columns<View> out;
  // Where the records start, which is the output if that is also the input.
  u32 first_home;
  ShortMarks marks;
  ListMemory lists;
};

// Throws unless the tuning gives right results.
void check_tuning(const Plan& plan, const SegmentedSortTuning& tuning);

// A `packed` block has room for the segments that start in a stretch of this length.
inline u32 stretch_size(const SegmentedSortTuning& tuning) {
  return capacity_of(tuning.packed) - tuning.longest_packed;
}

// The segments of a warp's lanes, if they follow each other in memory and a thread can sort each.
struct TinyRun {
  // Otherwise the other members mean nothing.
  Value<bool> exists;
  Value<u64> begin;
  Value<u32> length;

  // The whole warp calls it. A segment may be empty.
  static TinyRun of(const Value<u64>& own_begin, const Value<u64>& own_length, u32 longest);
};

// Checks each segment. Unless it is in a `TinyRun`, it is marked if it is short, and listed otherwise.
void plan_classifying(Plan& plan, const SegmentedSortJob& job);
// Sorts the marked segments, and copies what is in no segment.
void plan_packed(Plan& plan, const SegmentedSortJob& job);
// Sorts each `TinyRun`.
void plan_tiny(Plan& plan, const SegmentedSortJob& job);
// Splits the long segments until a block can hold each piece. `digit_counts` has a row for each chunk.
void plan_splitting(Plan& plan, const SegmentedSortJob& job, const View& digit_counts);
// Sorts the listed pieces of one class, a block to each.
void plan_whole(Plan& plan, const SegmentedSortJob& job, std::size_t size_class);

}  // namespace ptxx::algorithms
