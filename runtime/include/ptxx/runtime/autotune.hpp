// Finding the fastest of several configurations by trying them.
#pragma once

#include <ptxx/runtime/stream.hpp>

namespace ptxx {

/// How `autotune` tries its candidates.
struct AutotuneOptions {
  /// Runs after each candidate's first trial, while its results are still in place, and says whether they are right.
  runtime::Callback<bool()> check{};
  /// Memory that trials may write without being given it: through a pointer kept in device memory, or a module's
  /// variable. Whatever they are given is restored without being listed.
  std::vector<AnySpan> also_restore{};
  /// About how long the device spends on each candidate. A GPU runs at least three timed trials.
  double milliseconds = 5;
  /// Whether L2 is overwritten before each trial.
  bool cold_cache = true;
  /// Whether each candidate's time or failure is written to standard error as it becomes known.
  bool progress = true;
};

/// The step at which a candidate failed.
enum class TrialStage : u8 { build, launch, check };

/// What `autotune` found.
template <class Configuration>
struct Ranking {
  /// A candidate that works.
  struct Timed {
    Configuration configuration;
    /// The median of its trials.
    double microseconds = 0;
  };
  /// A candidate that does not, and why.
  struct Failed {
    Configuration configuration;
    TrialStage stage = TrialStage::build;
    std::string message;
  };

  /// The fastest first. There is at least one.
  std::vector<Timed> timed;
  /// In the order in which they were given.
  std::vector<Failed> failed;

  /// The fastest.
  [[nodiscard]] const Configuration& best() const { return timed.front().configuration; }
};

namespace runtime {

/// The candidates of one `autotune`, by number.
struct Candidates {
  std::vector<std::string> names;
  Callback<void(std::size_t)> build;
  Callback<void(Stream&, std::size_t)> launch;
};

[[nodiscard]] Ranking<std::size_t> rank(const Stream& stream, const Candidates& candidates,
                                        const AutotuneOptions& options);

template <class Configuration>
std::string name_of_candidate(const Configuration& configuration, std::size_t index) {
  using std::to_string;
  if constexpr (requires { std::string{to_string(configuration)}; }) {
    return std::string{to_string(configuration)};
  } else {
    return "candidate " + to_string(index);
  }
}

}  // namespace runtime

/// Builds a kernel with `make(configuration)` for each configuration, compiles them in parallel, and times
/// `launch(stream, kernel, configuration)`. Every trial starts from the caller's data, and leaves them as they were.
/// Waits. Throws if no candidate works.
template <class Configuration, std::invocable<const Configuration&> Make, class Launch>
[[nodiscard]] Ranking<Configuration> autotune(const Stream& stream, const std::vector<Configuration>& configurations,
                                              Make make, Launch launch, const AutotuneOptions& options = {})
  requires std::invocable<Launch&, Stream&, decltype(make(configurations[0]))&, const Configuration&>
{
  std::vector<std::optional<std::remove_cvref_t<decltype(make(configurations[0]))>>> kernels(configurations.size());
  const auto build_one = [&](std::size_t index) { kernels[index].emplace(make(configurations[index])); };
  const auto launch_one = [&](Stream& on, std::size_t index) { launch(on, *kernels[index], configurations[index]); };
  runtime::Candidates candidates{{}, build_one, launch_one};
  for (const Configuration& configuration : configurations) {
    candidates.names.push_back(runtime::name_of_candidate(configuration, candidates.names.size()));
  }

  const Ranking<std::size_t> numbers = runtime::rank(stream, candidates, options);
  Ranking<Configuration> ranking;
  for (const auto& [index, microseconds] : numbers.timed) {
    ranking.timed.push_back({configurations[index], microseconds});
  }
  for (const auto& [index, stage, message] : numbers.failed) {
    ranking.failed.push_back({configurations[index], stage, message});
  }
  return ranking;
}

/// The same for `work(stream, configuration)`, which finds its own kernels, as a primitive does.
template <class Configuration, std::invocable<Stream&, const Configuration&> Work>
[[nodiscard]] Ranking<Configuration> autotune(const Stream& stream, const std::vector<Configuration>& configurations,
                                              Work work, const AutotuneOptions& options = {}) {
  return autotune(
      stream, configurations, [](const Configuration& /*configuration*/) { return nullptr; },
      [&](Stream& on, std::nullptr_t, const Configuration& configuration) { work(on, configuration); }, options);
}

}  // namespace ptxx
