#include <fmt/core.h>

#include <limits>

#include "histogram/strategies.hpp"
#include "permute/grouping.hpp"

namespace ptxx::algorithms {
namespace {

// Checks the counts against the samples, and divides them among the channels.
Binning bins_for(const Plan& plan, const Samples& samples, const View& counts) {
  plan.require_usable({samples.view}, {counts});
  if (counts.element.size() == sizeof(u32) && samples.pixels() > std::numeric_limits<u32>::max()) {
    plan.fail(ErrorKind::type, fmt::format("{} samples could overflow a u32 count; use u64 counts", samples.pixels()));
  }
  const u32 channels = samples.image.counted_channels;
  if (counts.size % channels != 0) {
    plan.fail(ErrorKind::length,
              fmt::format("{} counts do not give {} channels the same number of bins", counts.size, channels));
  }
  return {.bins = counts.size / channels, .key = counts.size <= key_limit ? Scalar::u32 : Scalar::u64};
}

void count_samples(Plan& plan, const Samples& samples, const Binning& binning, const View& counts) {
  if (counts.size == 0) { return; }
  const HistogramCall call{samples, binning, counts, histogram_tuning(plan.device(), samples, counts.size)};
  if (!plan_private_counts(plan, call) && !plan_counts_by_windows(plan, call)) { plan_direct_counts(plan, call); }
  plan.run();
}

}  // namespace

void histogram(OnStream stream, const View& samples, const View& counts, const ImageLayout& image) {
  Plan plan{stream, "histogram"};
  const Samples checked{plan, samples, image};
  count_samples(plan, checked, bins_for(plan, checked, counts), counts);
}

void histogram_even(OnStream stream, const View& samples, BinBound lower, BinBound upper, const View& counts,
                    const ImageLayout& image) {
  Plan plan{stream, "histogram_even"};
  const Samples checked{plan, samples, image};
  Binning binning = bins_for(plan, checked, counts);
  if (binning.make_even(plan, samples.element.scalar(), lower, upper)) {
    count_samples(plan, checked, binning, counts);
  } else {
    plan.clear(counts.memory);
    plan.run();
  }
}

void histogram_range(OnStream stream, const View& samples, const View& edges, const View& counts,
                     const ImageLayout& image) {
  Plan plan{stream, "histogram_range"};
  const Samples checked{plan, samples, image};
  Binning binning = bins_for(plan, checked, counts);
  plan.require_usable({edges}, {counts});
  if (edges.size != binning.bins + 1) {
    plan.fail(ErrorKind::length,
              fmt::format("{} edges but {} bins; there must be one more edge than bins", edges.size, binning.bins));
  }
  binning.edges = edges;
  count_samples(plan, checked, binning, counts);
}

}  // namespace ptxx::algorithms
