// Building, timing and ranking candidates.
#include "api/access.hpp"
#include "core/backup.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::runtime {
namespace {

// Enough to keep every core compiling, and few enough that all their modules stay in the cache until they have run.
constexpr std::size_t candidates_a_batch = 32;
constexpr std::size_t fewest_gpu_trials = 3;
constexpr std::size_t most_trials = 101;
// L2 does not evict in order, so writing its size once would leave some of it.
constexpr u64 cache_overwrites = 4;

class Tuner {
 public:
  Tuner(const Stream& stream, const Candidates& candidates, const AutotuneOptions& options)
      : stream_(stream), candidates_(candidates), options_(options), backup_(Access::state(stream)) {
    for (const AnySpan& memory : options.also_restore) { backup_.save(memory); }
    if (options.cold_cache && on_gpu_) {
      filler_.emplace(stream.allocate<u8>(cache_overwrites * stream.device().properties().l2_bytes));
    }
  }
  Tuner(const Tuner&) = delete;
  Tuner& operator=(const Tuner&) = delete;
  // Also when an exception passes through.
  ~Tuner() {
    succeeds([&] {
      backup_.restore();
      stream_.synchronize();
    });
  }

  void try_batch(std::size_t first, std::size_t end) {
    show(fmt::format("compiling {} to {} of {}", first + 1, end, candidates_.names.size()));
    std::vector<std::size_t> built;
    for (std::size_t index = first; index < end; ++index) {
      if (attempt(index, TrialStage::build, [&] { candidates_.build(index); })) { built.push_back(index); }
    }
    compile(built);
    for (const std::size_t index : built) { try_candidate(index); }
  }

  Ranking<std::size_t> ranking() {
    std::ranges::stable_sort(ranking_.timed, {}, &Ranking<std::size_t>::Timed::microseconds);
    std::ranges::sort(ranking_.failed, {}, &Ranking<std::size_t>::Failed::configuration);
    if (ranking_.timed.empty()) {
      const auto& first = ranking_.failed.front();
      throw Error(ErrorKind::configuration, fmt::format("autotune: none of the {} candidates works; the first, {}",
                                                        ranking_.failed.size(), describe(first)));
    }
    show(fmt::format("the fastest is {}", candidates_.names[ranking_.best()]));
    return ranking_;
  }

 private:
  // Whatever fails here fails again in its own trial, which reports it.
  void compile(const std::vector<std::size_t>& indices) {
    succeeds([&] {
      stream_.device().prepare([&](Stream& recording) {
        for (const std::size_t index : indices) {
          const auto launch = [&] { candidates_.launch(recording, index); };
          succeeds([&] { backup_.forbid(launch); });
        }
      });
    });
  }

  void try_candidate(std::size_t index) {
    const auto first_trial = [&] {
      backup_.restore();
      launch(index);
      stream_.synchronize();
    };
    const auto check = [&] {
      if (options_.check && !options_.check()) { throw Error(ErrorKind::data, "its results are wrong"); }
    };
    const auto time = [&] {
      const double microseconds = median_microseconds(index);
      ranking_.timed.push_back({index, microseconds});
      show_outcome(fmt::format("{}: {:.1f} us", candidates_.names[index], microseconds));
    };
    if (attempt(index, TrialStage::launch, first_trial) && attempt(index, TrialStage::check, check)) {
      attempt(index, TrialStage::launch, time);
    }
  }

  void launch(std::size_t index) {
    const auto work = [&] { candidates_.launch(stream_, index); };
    backup_.watch(work);
  }

  double median_microseconds(std::size_t index) {
    const std::size_t fewest = on_gpu_ ? fewest_gpu_trials : 1;
    const Event beginning = stream_.record();
    std::vector<double> times;
    for (bool more = true; more;) {
      backup_.restore();
      if (filler_) { stream_.fill_bytes(*filler_, 0); }
      const Event start = stream_.record();
      launch(index);
      const Event end = stream_.record();
      times.push_back(1000 * end.milliseconds_since(start));
      more = times.size() < fewest ||
             (times.size() < most_trials && end.milliseconds_since(beginning) < options_.milliseconds);
    }
    stream_.check();
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  template <class Step>
  bool attempt(std::size_t index, TrialStage stage, const Step& step) {
    try {
      step();
      return true;
    } catch (const Error& error) {
      const bool unbuilt = error.kind() == ErrorKind::trace || error.kind() == ErrorKind::compile;
      fail({index, unbuilt && stage == TrialStage::launch ? TrialStage::build : stage, error.what()});
    } catch (const std::exception& error) { fail({index, stage, error.what()}); }
    return false;
  }

  void fail(const Ranking<std::size_t>::Failed& failure) {
    ranking_.failed.push_back(failure);
    show_outcome(describe(failure));
    // A data error that this candidate left must not be laid at the next one's door. One that persists is a fault.
    if (succeeds([&] { stream_.synchronize(); }) || succeeds([&] { stream_.synchronize(); })) { return; }
    throw Error(ErrorKind::fault, fmt::format("autotune: the device cannot be used after {}", describe(failure)));
  }

  [[nodiscard]] std::string describe(const Ranking<std::size_t>::Failed& failure) const {
    constexpr std::array verdicts{"does not build", "does not run", "fails the check"};
    return fmt::format("{} {}: {}", candidates_.names[failure.configuration],
                       verdicts.at(static_cast<std::size_t>(failure.stage)), failure.message);
  }

  void show_outcome(std::string_view text) const {
    show(fmt::format("[{}/{}] {}", ranking_.timed.size() + ranking_.failed.size(), candidates_.names.size(),
                     text.substr(0, text.find('\n'))));
  }

  void show(std::string_view text) const {
    if (options_.progress) { fmt::print(stderr, "autotune: {}\n", text); }
  }

  Stream stream_;
  bool on_gpu_ = !stream_.device().is_simulator();
  const Candidates& candidates_;
  const AutotuneOptions& options_;
  Backup backup_;
  std::optional<Buffer<u8>> filler_;
  Ranking<std::size_t> ranking_;
};

}  // namespace

Ranking<std::size_t> rank(const Stream& stream, const Candidates& candidates, const AutotuneOptions& options) {
  const std::size_t count = candidates.names.size();
  if (count == 0) { throw Error(ErrorKind::configuration, "autotune: there are no configurations; give at least one"); }
  Access::state(stream).require_not_captured("autotune");
  // An error from earlier work is the caller's, and no candidate's.
  stream.synchronize();
  Tuner tuner{stream, candidates, options};
  for (std::size_t first = 0; first < count; first += candidates_a_batch) {
    tuner.try_batch(first, std::min(first + candidates_a_batch, count));
  }
  return tuner.ranking();
}

}  // namespace ptxx::runtime
