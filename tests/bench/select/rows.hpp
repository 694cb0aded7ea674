// What the rows for selections, runs and searches have in common.
#pragma once

#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/select/tuning.hpp>

#include "bench/harness.hpp"
#include "bench/peers/selection.hpp"

namespace ptxx::bench {

/// Makes a row's data, for so many elements, and says what to compare.
using Setup = std::function<Comparison(Trial&, u64)>;

inline constexpr auto is_odd = [](auto x) { return (x & 1U) != 0; };

inline void add_sizes(const std::string& name, const Setup& setup,
                      std::initializer_list<u64> sizes = {1 << 10, 1 << 16, 1 << 20, 1 << 24, 1 << 28}) {
  for (const u64 n : sizes) {
    add_row(name + "/" + size_name(n), [=](Trial& trial) { trial.compare(setup(trial, n)); });
  }
}

/// For inputs other than the usual ones: a size that fits L2 and one that does not.
inline void add_odd_sizes(const std::string& name, const Setup& setup) {
  add_sizes(name, setup, {1'000'003, 100'000'007});
}

/// A setup with its further arguments.
template <class Function, class... Arguments>
Setup with(Function setup, Arguments... arguments) {
  return [=](Trial& trial, u64 n) { return setup(trial, n, arguments...); };
}

inline void add_tuning_sweep(const std::string& name, const Setup& setup, u64 n,
                             const std::vector<SelectTuning>& tunings) {
  add_sweep(name + "/" + size_name(n), [=](Trial& trial) {
    const Comparison comparison = setup(trial, n);
    std::vector<Variant> variants;
    variants.reserve(tunings.size());
    for (const SelectTuning& tuning : tunings) {
      variants.push_back({fmt::format("{} threads, {} bytes, runs of {}, {} blocks, prefetch {}", tuning.threads,
                                      tuning.thread_bytes, tuning.run_bytes, tuning.blocks_per_multiprocessor, tuning.prefetch_quarters),
                          [&](Stream& stream) {
                            const WithTuning chosen{tuning};
                            comparison.ptxx(stream);
                          }});
    }
    trial.sweep(variants, comparison);
  });
}

/// Each shape with each distance of prefetch.
inline std::vector<SelectTuning> large_tunings(std::initializer_list<SelectTuning> shapes) {
  std::vector<SelectTuning> tunings;
  for (SelectTuning tuning : shapes) {
    for (const u32 quarters : {0U, 1U, 2U, 4U}) {
      tuning.prefetch_quarters = quarters;
      tunings.push_back(tuning);
    }
  }
  return tunings;
}

inline std::vector<SelectTuning> small_tunings() {
  return {{128, 32, 16, 4}, {256, 16, 16, 4}, {256, 32, 16, 4}, {256, 64, 16, 4}, {512, 32, 16, 2}, {128, 128, 16, 4}};
}

}  // namespace ptxx::bench
