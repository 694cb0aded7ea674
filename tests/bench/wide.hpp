// The wide sweep: every form of every primitive, on seeded random inputs that no tuning has seen.
#pragma once

#include "bench/harness.hpp"

namespace ptxx::bench {

/// One primitive in one form and type, and what may be drawn for it.
struct WideCase {
  /// The family comes first, as in "sort/u32/in place".
  std::string name;
  /// Sizes are spread evenly over the logarithm from 10 to this.
  u64 largest = 1'000'000'000;
  std::vector<Distribution> distributions{Distribution::uniform};
  /// The names of any further alternatives, such as shapes of segments.
  std::vector<std::string> choices;
  /// Whether ptxx or the peer waits for the device, so that they cannot be timed inside a graph.
  bool waits = false;
};

/// What was drawn.
struct Draw {
  u64 size = 0;
  /// Elements past an aligned address: 0 half of the time, and otherwise up to 15.
  u64 offset = 0;
  /// With a distribution of the case's and a seed.
  peers::Pattern pattern;
  /// An index into the case's choices.
  std::size_t choice = 0;
};

/// Adds a case, which runs only under `--wide=SEED`, once for each seed given. A quarter of the draws time both sides
/// as graphs. The comparison is used after `make` returns, so its functions must capture by value.
void add_wide(const WideCase& description, const std::function<Comparison(Trial&, const Draw&)>& make);

}  // namespace ptxx::bench
