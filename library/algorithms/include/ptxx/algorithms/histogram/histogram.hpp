// Counting samples into bins.
#pragma once

#include <ptxx/algorithms/base/views.hpp>

namespace ptxx {

/// The shape of the histogram's kernel. See `WithTuning`.
struct HistogramTuning {
  u32 threads = 1024;
  /// The runs of up to 16 bytes that each thread loads at once.
  u32 rows = 2;
  /// The copies of the bins in a block's shared memory, a power of two. With 32, each lane has a bank of its own.
  u32 copies = 1;
};

namespace algorithms {

void histogram(OnStream stream, const View& samples, const View& counts);

}  // namespace algorithms

/// Overwrites `counts[b]` with the number of samples that equal `b`. Samples outside the bins are skipped.
template <InputRange Samples, class Count>
void histogram(OnStream stream, const Samples& samples, const Span<Count>& counts) {
  static_assert(ScalarType<RangeValue<Samples>> && !is_float(scalar_of<RangeValue<Samples>>),
                "ptxx: histogram needs integer samples; write histogram_even for others");
  static_assert(std::unsigned_integral<Count> && sizeof(Count) >= sizeof(u32) && !std::is_const_v<Count>,
                "ptxx: a histogram's counts are u32 or u64");
  algorithms::histogram(stream, algorithms::view_of(samples), algorithms::view_of(counts));
}

}  // namespace ptxx
