// The largest or the smallest keys, in order and with their positions.
#pragma once

#include <ptxx/algorithms/segmented/segments.hpp>

namespace ptxx {

/// Which end of the order `top_k` takes.
struct TopKOptions {
  bool smallest = false;
};

/// The shape of the kernel that keeps the best keys in shared memory. See `WithTuning`.
struct TopKTuning {
  /// A power of two, at least 32.
  u32 threads = 512;
  /// The keys that a thread loads together, and how many such runs it holds of a tile.
  u32 run = 4;
  u32 rows = 4;
  /// The blocks that must fit on a multiprocessor, which limits their registers.
  u32 blocks_per_multiprocessor = 2;
  /// The most keys that one launch finds in a sequence.
  u32 most_keys = 2048;
  /// The blocks that share a sequence, or 0 for a number that suits its length.
  u32 parts = 0;
};

/// How `top_k` finds more keys than a block keeps well. See `WithTuning`.
struct CutTuning {
  /// Up to this many keys, blocks keep them instead.
  u32 most_kept = 256;
  /// One key in so many is sampled, to guess which can be left out. With 0, none is.
  u32 sample_stride = 0;
  /// The guess's margin, in standard deviations. A wrong guess costs time.
  u32 sample_margin = 5;
  /// Up to this many, the keys that pass the cut are put in order by counting. More are sorted.
  u32 most_counted = 8192;
  /// A sequence of up to this length is not cut, but sorted whole.
  u32 most_sorted = 0;
};

namespace algorithms {

void top_k(OnStream stream, const View& keys, const View& out_keys, const View& out_indices, TopKOptions options);
void segmented_top_k(OnStream stream, const View& keys, const Segments& segments, const View& out_keys,
                     const View& out_indices, TopKOptions options);

template <class Keys, class OutKeys, class OutIndices>
constexpr bool check_top_k_types() {
  static_assert(ScalarType<RangeValue<Keys>>, "ptxx: the keys of top_k are scalars; pick a member with mapped");
  static_assert(std::same_as<RangeValue<Keys>, RangeValue<OutKeys>>,
                "ptxx: top_k's output keys must have its input's element type; convert the input with mapped");
  static_assert(std::integral<RangeValue<OutIndices>> && !std::same_as<RangeValue<OutIndices>, bool>,
                "ptxx: top_k writes its indices as integers");
  return true;
}

}  // namespace algorithms

/// The `out_keys.size()` largest keys and their positions: exactly the head of a stable descending `radix_sort`.
template <InputRange Keys, OutputRange OutKeys, OutputRange OutIndices>
void top_k(OnStream stream, const Keys& keys, const OutKeys& out_keys, const OutIndices& out_indices,
           TopKOptions options = {}) {
  using namespace algorithms;
  static_assert(check_top_k_types<Keys, OutKeys, OutIndices>());
  algorithms::top_k(stream, view_of(keys), view_of(out_keys), view_of(out_indices), options);
}

/// The same for each segment. The outputs have `k` places for each, one segment after another, and the indices are
/// positions in `keys`. A segment of fewer than `k` keys is a data error, and its other places become zero.
template <InputRange Keys, OutputRange OutKeys, OutputRange OutIndices>
void segmented_top_k(OnStream stream, const Keys& keys, const Segments& segments, const OutKeys& out_keys,
                     const OutIndices& out_indices, TopKOptions options = {}) {
  using namespace algorithms;
  static_assert(check_top_k_types<Keys, OutKeys, OutIndices>());
  algorithms::segmented_top_k(stream, view_of(keys), segments, view_of(out_keys), view_of(out_indices), options);
}

}  // namespace ptxx
