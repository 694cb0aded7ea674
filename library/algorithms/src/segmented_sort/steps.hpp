// A checked segmented sort on the host, and its steps in the order in which they run.
#pragma once

#include <algorithm>

#include "segmented/device_segments.hpp"
#include "segmented_sort/lists.hpp"

namespace ptxx::algorithms {

// Where the short segments are. All start as zeros.
struct ShortMarks {
  // A bit for each element that is in the same short segment as the one before it.
  Span<u32> joined;
  // Out of place, a bit for each element that is already in the output.
  Span<u32> finished;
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
  // For each chunk, the count of each digit; and for each long piece, the part that each digit goes to.
  View digit_counts{};
  Span<u8> digit_parts{};

  // The shift of a long segment's first digit.
  [[nodiscard]] u32 first_shift() const { return std::max(order.bits.size(), tuning.digit_bits) - tuning.digit_bits; }
};

// Throws unless the tuning gives right results.
void check_tuning(const Plan& plan, const SegmentedSortTuning& tuning);

// A `packed` block has room for the segments that start in a stretch of this length.
inline u32 stretch_size(const SegmentedSortTuning& tuning) {
  return capacity_of(tuning.packed) - tuning.longest_packed;
}

// Checks each segment. It is sorted at once if it is in a `TinyRun`, marked if it is short, and listed otherwise.
void plan_classifying(Plan& plan, const SegmentedSortJob& job);
// Sorts the marked segments, and copies what is in no segment.
void plan_packed(Plan& plan, const SegmentedSortJob& job);
// Instead of those two, gives each segment a block. It lists only the long ones, and needs no zeros.
void plan_few(Plan& plan, const SegmentedSortJob& job);
// Splits the long segments until a block can hold each piece.
void plan_splitting(Plan& plan, const SegmentedSortJob& job);
// Sorts the listed pieces of one class, a block to each.
void plan_whole(Plan& plan, const SegmentedSortJob& job, std::size_t size_class);

// The block sorts `count` records, of which each thread can hold `items`.
void sort_piece(const KeyOrder& order, const Records& from, const Records& to, const Value<u32>& count, u32 items);

}  // namespace ptxx::algorithms
