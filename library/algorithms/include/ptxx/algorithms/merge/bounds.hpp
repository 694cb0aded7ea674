// Many binary searches in one sorted sequence.
#pragma once

#include <ptxx/algorithms/merge/ordering.hpp>

namespace ptxx {

/// The shape of the searches' kernel. See `WithTuning`.
struct BoundsTuning {
  u32 threads = 256;
  /// The queries that each thread follows at once.
  u32 items = 1;
  /// The evenly spaced keys that each block copies to shared memory and searches first, or 0.
  u32 samples = 0;
  /// The lanes that probe at once for each query: a power of two, up to 32. With several, `items` and `samples` go
  /// unused.
  u32 lanes = 1;
};

namespace algorithms {

/// Which end of a query's equals a search finds.
enum class Side : u8 { lower, upper };

void find_bounds(OnStream stream, Side side, const View& sorted, const View& queries, const View& out,
                 const Operator& less);

template <class Sorted, class Queries, class Out, class Less>
void find_bounds_of(OnStream stream, Side side, const Sorted& sorted, const Queries& queries, const Out& out,
                    const Less& less) {
  static_assert(check_same_elements<Sorted, Queries>());
  static_assert(std::integral<RangeValue<Out>> && !std::same_as<RangeValue<Out>, bool>,
                "ptxx: a search writes its positions as integers");
  find_bounds(stream, side, view_of(sorted), view_of(queries), view_of(out), ordering<RangeValue<Sorted>>(less));
}

}  // namespace algorithms

/// `out[i]` is the first position in `sorted` whose key is not before `queries[i]`, or the length.
template <InputRange Sorted, InputRange Queries, OutputRange Out, class Less = Ascending>
void lower_bound(OnStream stream, const Sorted& sorted, const Queries& queries, const Out& out, const Less& less = {}) {
  algorithms::find_bounds_of(stream, algorithms::Side::lower, sorted, queries, out, less);
}

/// `out[i]` is the first position in `sorted` whose key is after `queries[i]`, or the length.
template <InputRange Sorted, InputRange Queries, OutputRange Out, class Less = Ascending>
void upper_bound(OnStream stream, const Sorted& sorted, const Queries& queries, const Out& out, const Less& less = {}) {
  algorithms::find_bounds_of(stream, algorithms::Side::upper, sorted, queries, out, less);
}

}  // namespace ptxx
