#include "bench/wide.hpp"

#include <ptxx/algorithms/histogram/histogram.hpp>

namespace ptxx::bench {
namespace {

constexpr u64 large = u64{1} << 28;
// A histogram may take what scratch it needs, since it falls back without it.
constexpr double any_scratch = 8;

template <class T>
Comparison histogram_of(Trial& trial, u64 n, u64 bins, Distribution distribution, u64 offset = 0) {
  const auto samples = trial.input<T>(n, {distribution, bins}, offset);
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
constexpr T upper_bound_of = std::integral<T> ? 1 << 19 : 1;

template <class T>
Span<T> samples_in_bounds(Trial& trial, u64 n, Distribution distribution, u64 offset) {
  return trial.input<T>(n, {distribution, std::integral<T> ? static_cast<u64>(upper_bound_of<T>) : 0}, offset);
}

template <class T>
Comparison even_histogram_of(Trial& trial, u64 n, u64 bins, Distribution distribution, u64 offset = 0) {
  const auto samples = samples_in_bounds<T>(trial, n, distribution, offset);
  const auto counts = trial.outputs<u32>(bins);
  return {.bytes = n * sizeof(T),
          .ptxx = [=](Stream& stream) { histogram_even(stream, samples, 0, upper_bound_of<T>, counts.ours); },
          .peer = peers::histogram_even(samples, 0, static_cast<double>(upper_bound_of<T>), counts.theirs),
          .scratch_share = any_scratch};
}

template <class T>
Comparison range_histogram_of(Trial& trial, u64 n, u64 bins, Distribution distribution, u64 offset = 0) {
  std::vector<T> edges;
  for (u64 edge = 0; edge <= bins; ++edge) {
    const double share = static_cast<double>(edge * (edge + bins)) / static_cast<double>(2 * bins * bins);
    edges.push_back(static_cast<T>(static_cast<double>(upper_bound_of<T>) * share));
  }
  const auto samples = samples_in_bounds<T>(trial, n, distribution, offset);
  const auto levels = trial.input(edges);
  const auto counts = trial.outputs<u32>(bins);
  return {.bytes = n * sizeof(T),
          .ptxx = [=](Stream& stream) { histogram_range(stream, samples, levels, counts.ours); },
          .peer = peers::histogram_range(samples, levels, counts.theirs),
          .scratch_share = any_scratch};
}

template <class T>
void add_binning_rows(u64 n, u64 bins) {
  constexpr Distribution uniform = Distribution::uniform;
  add_row(row_name<T>("histogram_even", n, bins, uniform),
          [=](Trial& trial) { trial.compare(even_histogram_of<T>(trial, n, bins, uniform)); });
  add_row(row_name<T>("histogram_range", n, bins, uniform),
          [=](Trial& trial) { trial.compare(range_histogram_of<T>(trial, n, bins, uniform)); });
}

Comparison image_histogram_of(Trial& trial, u64 n, u64 bins, Distribution distribution, u64 offset = 0) {
  const auto samples = trial.input<u8>(n / 4 * 4, {distribution}, offset);
  const auto counts = trial.outputs<u32>(4 * bins);
  return {.bytes = samples.size(),
          .ptxx = [=](Stream& stream) { histogram(stream, samples, counts.ours, {.channels = 4}); },
          .peer = peers::histogram_of_four_channels(samples, counts.theirs)};
}

void add_image_row(u64 pixels) {
  add_row(fmt::format("histogram/u8/4 channels/uniform/{}", size_name(pixels)),
          [=](Trial& trial) { trial.compare(image_histogram_of(trial, 4 * pixels, 256, Distribution::uniform)); });
}

void add_wide_histogram(const std::string& name, Comparison (*make)(Trial&, u64, u64, Distribution, u64),
                        const std::vector<u64>& bins) {
  WideCase description{.name = name,
                       .distributions = {Distribution::uniform, Distribution::normal, Distribution::zipf,
                                         Distribution::few_distinct, Distribution::sorted, Distribution::constant}};
  for (const u64 count : bins) description.choices.push_back(fmt::format("{} bins", count));
  add_wide(description, [=](Trial& trial, const Draw& draw) {
    return make(trial, draw.size, bins[draw.choice], draw.pattern.distribution, draw.offset);
  });
}

void add_wide_cases() {
  add_wide_histogram("histogram/u8", histogram_of<u8>, {10, 256});
  add_wide_histogram("histogram/u16", histogram_of<u16>, {100, 4000, 65'536});
  add_wide_histogram("histogram/u32", histogram_of<u32>, {7, 200, 3000, 40'000, 150'000, 2'000'000});
  add_wide_histogram("histogram/u8/4 channels", image_histogram_of, {256});
  add_wide_histogram("histogram_even/u32", even_histogram_of<u32>, {8, 128, 2048, 65'536});
  add_wide_histogram("histogram_even/f32", even_histogram_of<f32>, {8, 128, 2048, 65'536});
  add_wide_histogram("histogram_range/u32", range_histogram_of<u32>, {5, 100, 3000});
  add_wide_histogram("histogram_range/f32", range_histogram_of<f32>, {5, 100, 3000});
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
      add_binning_rows<f32>(n, bins);
      add_binning_rows<u32>(n, bins);
    }
    add_image_row(n / 4);
  }
  for (const u64 bins : {65'536U, 300'000U, 1U << 20}) add_strategy_sweep(bins);
  add_wide_cases();
}};

}  // namespace
}  // namespace ptxx::bench
