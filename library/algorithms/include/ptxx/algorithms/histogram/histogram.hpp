// Counting samples into bins.
#pragma once

#include <ptxx/algorithms/base/views.hpp>
#include <ptxx/algorithms/permute/tuning.hpp>

namespace ptxx {

/// How samples lie in an image. The default is one plain sequence.
struct ImageLayout {
  /// The samples of one pixel.
  u32 channels = 1;
  /// How many of the leading channels get a histogram. Zero means all.
  u32 counted_channels = 0;
  /// The pixels in a row. It matters only with a `row_pitch`.
  u64 width = 0;
  /// The samples from the start of one row to the start of the next. Zero means that rows have no padding.
  u64 row_pitch = 0;
};

/// The shape of the histogram's kernels. See `WithTuning`; `PartitionTuning` applies where the bins need more slices.
struct HistogramTuning {
  u32 threads = 1024;
  /// The runs of up to 16 bytes that each thread loads at once.
  u32 rows = 2;
  /// The copies of the bins in a block's shared memory, a power of two. With 32, each lane has a bank of its own.
  u32 copies = 1;
  /// The most bins that a block keeps. More are cut into slices, and each slice has blocks that read every sample.
  u32 slice_bins = 50'000;
  u32 most_slices = 8;
  /// Fewer samples than this go straight to global memory if one slice does not hold the bins.
  u64 least_sliced = 1 << 20;
};

namespace algorithms {

/// A bound of even bins, exactly as it was given.
struct BinBound {
  bool is_integer;
  f64 real;
  /// For an integer, its two's complement.
  u64 bits = 0;

  template <ScalarType T>
  static BinBound of(T bound) {
    if constexpr (std::integral<T>) {
      return {true, static_cast<f64>(bound), static_cast<u64>(bound)};
    } else {
      return {false, static_cast<f64>(bound)};
    }
  }
};

void histogram(OnStream stream, const View& samples, const View& counts, const ImageLayout& image);
void histogram_even(OnStream stream, const View& samples, BinBound lower, BinBound upper, const View& counts,
                    const ImageLayout& image);
void histogram_range(OnStream stream, const View& samples, const View& edges, const View& counts,
                     const ImageLayout& image);

template <class Sample, class Count>
constexpr bool check_histogram() {
  static_assert(ScalarType<Sample>, "ptxx: a histogram's samples are scalars; write mapped(in, f)");
  static_assert(std::unsigned_integral<Count> && sizeof(Count) >= sizeof(u32) && !std::is_const_v<Count>,
                "ptxx: a histogram's counts are u32 or u64");
  return true;
}

}  // namespace algorithms

/// Overwrites `counts[b]` with the number of samples that equal `b`. Samples outside the bins are skipped. For an
/// image, `counts` holds each counted channel's bins in turn.
template <InputRange Samples, class Count>
void histogram(OnStream stream, const Samples& samples, const Span<Count>& counts, const ImageLayout& image = {}) {
  static_assert(algorithms::check_histogram<RangeValue<Samples>, Count>());
  static_assert(!is_float(scalar_of<RangeValue<Samples>>),
                "ptxx: histogram needs integer samples; write histogram_even for others");
  algorithms::histogram(stream, algorithms::view_of(samples), algorithms::view_of(counts), image);
}

/// The same for bins of equal width that cover `[lower, upper)`. With integer samples and bounds it is exact.
template <InputRange Samples, ScalarType Lower, ScalarType Upper, class Count>
void histogram_even(OnStream stream, const Samples& samples, Lower lower, Upper upper, const Span<Count>& counts,
                    const ImageLayout& image = {}) {
  using namespace algorithms;
  static_assert(check_histogram<RangeValue<Samples>, Count>());
  algorithms::histogram_even(stream, view_of(samples), BinBound::of(lower), BinBound::of(upper), view_of(counts),
                             image);
}

/// The same where bin `b` is `[edges[b], edges[b + 1])`. An edge that is NaN or below the one before is a data error.
template <InputRange Samples, InputRange Edges, class Count>
void histogram_range(OnStream stream, const Samples& samples, const Edges& edges, const Span<Count>& counts,
                     const ImageLayout& image = {}) {
  using namespace algorithms;
  static_assert(check_histogram<RangeValue<Samples>, Count>());
  static_assert(ScalarType<RangeValue<Edges>>, "ptxx: a histogram's edges are scalars");
  algorithms::histogram_range(stream, view_of(samples), view_of(edges), view_of(counts), image);
}

}  // namespace ptxx
