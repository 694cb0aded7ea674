// What the rows for selections, runs and searches have in common.
#pragma once

#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/select/tuning.hpp>

#include "bench/harness.hpp"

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

inline void add_tuning_sweep(const std::string& name, const Setup& setup, u64 n,
                             const std::vector<SelectTuning>& tunings) {
  add_sweep(name + "/" + size_name(n), [=](Trial& trial) {
    const Comparison comparison = setup(trial, n);
    std::vector<Variant> variants;
    variants.reserve(tunings.size());
    for (const SelectTuning& tuning : tunings) {
      variants.push_back({fmt::format("{} threads, {} bytes, runs of {}, {} blocks", tuning.threads,
                                      tuning.thread_bytes, tuning.run_bytes, tuning.blocks_per_multiprocessor),
                          [&](Stream& stream) {
                            const WithTuning with{tuning};
                            comparison.ptxx(stream);
                          }});
    }
    trial.sweep(variants, comparison);
  });
}

inline std::vector<SelectTuning> large_tunings() {
  return {{128, 128, 16, 6}, {256, 128, 16, 3}, {256, 128, 32, 3}, {256, 96, 16, 4},
          {512, 64, 16, 3},  {512, 96, 16, 2},  {384, 128, 16, 2}, {256, 192, 16, 2},
          {256, 192, 32, 2}, {512, 192, 32, 1}, {128, 256, 32, 3}};
}

inline std::vector<SelectTuning> small_tunings() {
  return {{128, 32, 16, 4}, {256, 16, 16, 4}, {256, 32, 16, 4}, {256, 64, 16, 4}, {512, 32, 16, 2}, {128, 128, 16, 4}};
}

}  // namespace ptxx::bench
