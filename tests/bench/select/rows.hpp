// What the rows for selections, runs and searches have in common.
#pragma once

#include <ptxx/algorithms/select/tuning.hpp>

#include "bench/peers/selection.hpp"
#include "bench/tuning_sweep.hpp"
#include "bench/wide.hpp"

namespace ptxx::bench {

/// Makes a row's data, and says what to compare.
using Setup = std::function<Comparison(Trial&, const Draw&)>;

inline constexpr auto is_odd = [](auto x) { return (x & 1U) != 0; };

/// The lengths of runs or ranges, by `Draw::choice`.
inline constexpr std::array<u32, 6> run_lengths{8, 1, 3, 100, 10'007, 1 << 20};

template <class T>
Span<T> drawn(Trial& trial, const Draw& draw) {
  return trial.input<T>(draw.size, draw.pattern, draw.offset);
}

template <class T>
Span<T> drawn_runs(Trial& trial, const Draw& draw) {
  return trial.input<T>(draw.size, {.distribution = Distribution::runs, .period = run_lengths.at(draw.choice)},
                        draw.offset);
}

inline u64 runs_in(const Draw& draw) { return (draw.size - 1) / run_lengths.at(draw.choice) + 1; }

/// Adds rows that are drawn as `like` is, but for their sizes.
inline void add_sizes(const std::string& name, const Setup& setup, Draw like = {},
                      std::initializer_list<u64> sizes = {1 << 10, 1 << 16, 1 << 20, 1 << 24, 1 << 28}) {
  for (const u64 size : sizes) {
    like.size = size;
    add_row(name + "/" + size_name(size), [=](Trial& trial) { trial.compare(setup(trial, like)); });
  }
}

/// For inputs other than the usual ones: a size that fits L2, and one that does not.
inline void add_odd_sizes(const std::string& name, const Setup& setup, const Draw& like = {}) {
  add_sizes(name, setup, like, {1'000'003, 100'000'007});
}

/// Adds the usual rows of a call, and its case in the wide sweep.
inline void add_call(const std::string& name, const std::string& usual, const Setup& setup) {
  add_sizes(name + "/" + usual, setup);
  add_wide({.name = name,
            .distributions = {Distribution::uniform, Distribution::zipf, Distribution::sorted, Distribution::constant}},
           setup);
}

inline void add_wide_runs(const std::string& name, const Setup& setup, u64 largest = 500'000'000) {
  WideCase description{.name = name, .largest = largest};
  for (const u32 length : run_lengths) { description.choices.push_back("runs of " + size_name(length)); }
  add_wide(description, setup);
}

/// The same as `add_call`, for a call on runs.
inline void add_call_on_runs(const std::string& name, const Setup& setup) {
  add_sizes(name + "/runs of 8", setup);
  add_wide_runs(name, setup);
}

inline void add_select_sweep(const std::string& name, const Setup& setup, u64 size,
                             const std::vector<SelectTuning>& tunings) {
  Named<SelectTuning> named;
  for (const SelectTuning& tuning : tunings) {
    named.emplace_back(
        fmt::format("{} threads, {} bytes, runs of {}, {} blocks, prefetch {}", tuning.threads, tuning.thread_bytes,
                    tuning.run_bytes, tuning.blocks_per_multiprocessor, tuning.prefetch_quarters),
        tuning);
  }
  add_tuning_sweep(name + "/" + size_name(size), [=](Trial& trial) { return setup(trial, {.size = size}); }, named);
}

/// Each shape with each distance of the prefetch.
inline std::vector<SelectTuning> large_tunings(std::initializer_list<SelectTuning> shapes) {
  std::vector<SelectTuning> tunings;
  for (SelectTuning tuning : shapes) {
    for (const u32 quarters : {0U, 1U, 2U}) {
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
