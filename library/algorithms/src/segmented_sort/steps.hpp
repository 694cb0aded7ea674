// A checked segmented sort on the host, and its steps in the order in which they run.
#pragma once

#include <algorithm>

#include "segmented/device_segments.hpp"
#include "segmented_sort/lists.hpp"

namespace ptxx::algorithms {

// All the columns are plain memory.
struct SegmentedSortJob {
  HostOrder order;
  SegmentedSortTuning tuning;
  const SegmentViews& segments;
  // Only its length counts, which `first` may have cut.
  View data;
  Columns<View> in;
  // The output again, if no segment can be long.
  Columns<View> spare;
  Columns<View> out;
  // Where the records start, which is the output if that is also the input.
  u32 first_home;
  ListMemory lists{};
  // For each chunk, the count of each digit; and for each long piece, the part that each digit goes to.
  View digit_counts{};
  Span<u8> digit_parts{};
  // What the blocks of `plan_gaps` tell each other.
  Span<u64> coverage{};

  // The shift of a long segment's first digit.
  [[nodiscard]] u32 first_shift() const { return std::max(order.bits.size(), tuning.digit_bits) - tuning.digit_bits; }
};

// Throws unless the tuning gives right results.
void check_tuning(const Plan& plan, const SegmentedSortTuning& tuning);

inline u32 longest_short(const SegmentedSortTuning& tuning) { return warp_size * tuning.classify.items; }

inline constexpr u32 gap_threads = 512;
inline constexpr u32 coverage_words = 4;

// The only step if there is little data; otherwise false. The inputs may be lazy.
bool plan_ranking(Plan& plan, const HostOrder& order, const SortBlock& shape, const SegmentViews& segments,
                  Columns<SortColumn>& columns);
// Clears the lists' counters, and copies at least what is in no segment.
void plan_gaps(Plan& plan, const SegmentedSortJob& job);
// Checks each segment, and sorts or lists it.
void plan_classifying(Plan& plan, const SegmentedSortJob& job);
// Instead of those two, gives each segment a block. It lists only the long ones, if there are lists.
void plan_few(Plan& plan, const SegmentedSortJob& job);
// Splits the long segments until a block can hold each piece.
void plan_splitting(Plan& plan, const SegmentedSortJob& job);
// Sorts the listed pieces of one class, a block to each.
void plan_whole(Plan& plan, const SegmentedSortJob& job, std::size_t size_class);

// The block sorts `count` records, of which each thread can hold `items`.
void sort_piece(const KeyOrder& order, const Records& from, const Records& to, const Value<u32>& count, u32 items);

}  // namespace ptxx::algorithms
