#include "bench/harness.hpp"

#include <ptxx/algorithms/histogram/histogram.hpp>

namespace ptxx::bench {
namespace {

constexpr u64 large = u64{1} << 28;
// A histogram may take what scratch it needs, since it falls back without it.
constexpr double any_scratch = 8;

template <class T>
Comparison histogram_of(Trial& trial, u64 n, u64 bins, Distribution distribution) {
  const auto samples = trial.input<T>(n, {distribution, bins});
  const auto counts = trial.outputs<u32>(bins);
  return {.bytes = n * sizeof(T),
          .ptxx = [=](Stream& stream) { histogram(stream, samples, counts.ours); },
          .peer = peers::histogram(samples, counts.theirs),
          .scratch_share = any_scratch};
}

template <class T>
std::string row_name(std::string_view call, u64 n, u64 bins, Distribution distribution) {
  return fmt::format("{}/{}/{} bins/{}/{}", call, name_of(scalar_of<T>), bins, name_of(distribution), size_name(n));
}

template <class T>
void add_histogram_row(u64 n, u64 bins, Distribution distribution, double target = 0) {
  add_row(row_name<T>("histogram", n, bins, distribution), [=](Trial& trial) {
    Comparison comparison = histogram_of<T>(trial, n, bins, distribution);
    comparison.target = target;
    trial.compare(comparison);
  });
}

// The bounds are powers of two, so that the peer's rounding gives the same bins.
template <class T>
void add_binning_rows(u64 n, u64 bins, T upper) {
  const peers::Pattern pattern{Distribution::uniform, std::integral<T> ? static_cast<u64>(upper) : 0};
  add_row(row_name<T>("histogram_even", n, bins, Distribution::uniform), [=](Trial& trial) {
    const auto samples = trial.input<T>(n, pattern);
    const auto counts = trial.outputs<u32>(bins);
    trial.compare({.bytes = n * sizeof(T),
                   .ptxx = [=](Stream& stream) { histogram_even(stream, samples, 0, upper, counts.ours); },
                   .peer = peers::histogram_even(samples, 0, static_cast<double>(upper), counts.theirs)});
  });
  add_row(row_name<T>("histogram_range", n, bins, Distribution::uniform), [=](Trial& trial) {
    std::vector<T> edges;
    for (u64 edge = 0; edge <= bins; ++edge) {
      edges.push_back(static_cast<T>(static_cast<double>(upper) * static_cast<double>(edge * (edge + bins)) /
                                     static_cast<double>(2 * bins * bins)));
    }
    const auto samples = trial.input<T>(n, pattern);
    const auto levels = trial.input(edges);
    const auto counts = trial.outputs<u32>(bins);
    trial.compare({.bytes = n * sizeof(T),
                   .ptxx = [=](Stream& stream) { histogram_range(stream, samples, levels, counts.ours); },
                   .peer = peers::histogram_range(samples, levels, counts.theirs)});
  });
}

void add_image_row(u64 pixels) {
  add_row(fmt::format("histogram/u8/4 channels/uniform/{}", size_name(pixels)), [=](Trial& trial) {
    const auto samples = trial.input<u8>(4 * pixels);
    const auto counts = trial.outputs<u32>(4 * 256);
    trial.compare({.bytes = 4 * pixels,
                   .ptxx = [=](Stream& stream) { histogram(stream, samples, counts.ours, {.channels = 4}); },
                   .peer = peers::histogram_of_four_channels(samples, counts.theirs)});
  });
}

// Slices against windows, and the shapes of each.
void add_strategy_sweep(u64 bins) {
  add_sweep(row_name<u32>("histogram", large, bins, Distribution::uniform), [=](Trial& trial) {
    const Comparison comparison = histogram_of<u32>(trial, large, bins, Distribution::uniform);
    std::vector<Variant> variants;
    const auto add = [&](const std::string& name, const HistogramTuning& slices, const PartitionTuning& windows) {
      variants.push_back({name, [=, &comparison](Stream& stream) {
                            const WithTuning first{slices};
                            const WithTuning second{windows};
                            comparison.ptxx(stream);
                          }});
    };
    for (const u32 rows : {1U, 2U, 4U}) {
      add(fmt::format("slices, {} rows", rows), {.rows = rows, .slice_bins = 58'000, .most_slices = 32}, {});
    }
    for (const u32 items : {16U, 32U}) {
      for (const u32 counters : {1U, 4U}) {
        add(fmt::format("windows, {} items, {} counters", items, counters), {.most_slices = 1},
            {.items = items, .counters = counters});
      }
    }
    trial.sweep(variants, comparison);
  });
}

const Rows histogram_rows{[] {
  add_histogram_row<u8>(large, 256, Distribution::uniform, 1.3);
  add_histogram_row<u32>(large, 256, Distribution::uniform, 1.5);
  add_histogram_row<u32>(large, 4096, Distribution::uniform, 8);
  add_histogram_row<u32>(large, 65'536, Distribution::uniform, 33);
  add_histogram_row<u32>(large, 1 << 20, Distribution::uniform, 10);
  add_histogram_row<u32>(large, 4096, Distribution::zipf, 8);
  add_histogram_row<u32>(large, 65'536, Distribution::zipf, 13);
  add_histogram_row<u32>(large, 1 << 20, Distribution::zipf, 6);
  add_histogram_row<u8>(large, 256, Distribution::constant);
  for (const u64 bins : {256U, 4096U, 65'536U, 1U << 20}) add_histogram_row<u32>(large, bins, Distribution::constant);
  add_histogram_row<u16>(large, 65'536, Distribution::uniform);
  for (const u64 n : {1'003U, 300'007U, 3'000'017U, 20'000'003U}) {
    add_histogram_row<u8>(n, 256, Distribution::uniform);
    for (const u64 bins : {1000U, 50'000U, 200'000U, 3'000'000U})
      add_histogram_row<u32>(n, bins, Distribution::uniform);
    add_histogram_row<u32>(n, 500'000, Distribution::zipf);
  }
  for (const u64 n : {u64{300'007}, large}) {
    for (const u64 bins : {16U, 256U, 4096U}) {
      add_binning_rows<f32>(n, bins, 1);
      add_binning_rows<u32>(n, bins, 1 << 19);
    }
    add_image_row(n / 4);
  }
  for (const u64 bins : {65'536U, 300'000U, 1U << 20}) add_strategy_sweep(bins);
}};

}  // namespace
}  // namespace ptxx::bench
