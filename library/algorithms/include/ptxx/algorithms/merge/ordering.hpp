// What the primitives that take a comparator share.
#pragma once

#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/base/views.hpp>
#include <ptxx/collectives/merge/comparator.hpp>

namespace ptxx {

/// How the tiles of a merge find which records are theirs.
enum class SplitSearch : u32 {
  /// Each block searches for itself, and the call is one launch.
  in_blocks,
  /// A kernel does so beforehand, probing many places at once, which shortens the chain of reads.
  wide,
  /// The same with one lane for each run. That takes more steps, but nearby searches read the same keys.
  narrow,
};

/// The shape of the kernels of `merge` and `merge_sort`. See `WithTuning`.
struct MergeTuning {
  /// Whole warps, at least two.
  u32 threads = 256;
  /// The records that each thread handles. An odd number avoids bank conflicts.
  u32 items = 17;
  /// The blocks that must fit on a multiprocessor, which limits their registers.
  u32 blocks_per_multiprocessor = 1;
  /// The runs that one pass of a sort merges: 2, 4 or 8.
  u32 ways = 2;
  SplitSearch search = SplitSearch::in_blocks;
  /// Up to this many records of a sort find their places by comparing every pair.
  u32 most_counted = 0;
};

namespace algorithms {

/// Anything but a range, so that an output is never taken for a comparator.
template <class Less>
concept ComparatorArgument = !InputRange<Less>;

/// A comparator of two `Key`s.
template <class Key, class Less>
Operator ordering(const Less& less) {
  constexpr Builtin builtin = builtin_of<Less>;
  static_assert(builtin == Builtin::none || builtin == Builtin::less || builtin == Builtin::greater,
                "ptxx: this operator is no comparator; write ops::less, ops::greater or a lambda");
  static_assert(builtin == Builtin::none || ScalarType<Key>,
                "ptxx: these keys have no order of their own; pass a lambda that compares two");
  return Operator::of<bool, Key, Key>(less);
}

template <class First, class... Others>
constexpr bool check_same_elements() {
  static_assert((std::same_as<RangeValue<First>, RangeValue<Others>> && ...),
                "ptxx: these sequences must have the same element type; convert one with mapped");
  return true;
}

}  // namespace algorithms
}  // namespace ptxx
