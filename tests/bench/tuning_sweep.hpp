// Sweeps over a primitive's tuning struct.
#pragma once

#include <ptxx/algorithms/base/tuning.hpp>

#include "bench/harness.hpp"

namespace ptxx::bench {

/// Tunings, each with the name that the ranking shows.
template <class Tuning>
using Named = std::vector<std::pair<std::string, Tuning>>;

/// Adds a sweep that runs the comparison from `make(trial)` under each tuning.
template <class Tuning>
void add_tuning_sweep(const std::string& name, const std::function<Comparison(Trial&)>& make,
                      const Named<Tuning>& tunings) {
  add_sweep(name, [=](Trial& trial) {
    const Comparison comparison = make(trial);
    std::vector<Variant> variants;
    variants.reserve(tunings.size());
    for (const auto& [label, values] : tunings) {
      variants.push_back({label, [&, tuning = values](Stream& stream) {
                            const WithTuning with{tuning};
                            comparison.ptxx(stream);
                          }});
    }
    trial.sweep(variants, comparison);
  });
}

}  // namespace ptxx::bench
