// The search of `split_widely`.
#include <ptxx/collectives/reduce.hpp>

#include "merge/splits.hpp"

namespace ptxx::algorithms {
namespace {

// The places of one run's probes.
struct Grid {
  Value<u32> first;
  Value<u32> step;
};

// Keys from what is left of each run, between `low` and `high`. Lane `i` has number `i / ways` of run `i % ways`.
class Probes {
 public:
  // How many records of all runs come before a key.
  struct Rank {
    AnyValue least;
    AnyValue most;
  };

  Probes(const RunKeys& own, const Value<u32>& low, const Value<u32>& high, const Grid& grid, u32 ways)
      : own_(own),
        ways_(ways),
        high_(high),
        place_(min(grid.first + lane_index() / ways * grid.step, high)),
        gap_start_(select(lane_index() < ways, low, min(grid.first + (lane_index() / ways - 1) * grid.step + 1, high))),
        present_(ballot(place_ < high)),
        key_(zero_of(own.layout)) {
    if_ (place_ < high) { key_ = own.key(place_); }
  }

  // The lanes that have a key.
  [[nodiscard]] Value<u32> present() const { return present_; }

  [[nodiscard]] Rank own_rank(const Comparator& less) const {
    Rank rank{place_, place_};
    for (u32 distance = 1; distance < ways_; ++distance) {
      const Rank part = rank_in_run((lane_index() ^ distance) % ways_, less);
      rank = {rank.least + part.least, rank.most + part.most};
    }
    return rank;
  }

 private:
  [[nodiscard]] Value<bool> has_key(const Value<u32>& lane) const { return (present_ >> lane & 1U) != 0U; }

  // A wide key is read again, so that only the members that are compared move.
  [[nodiscard]] AnyValue key_of(const Value<u32>& lane) const {
    constexpr std::size_t most_shuffled = 4;
    if (own_.layout.leaves().size() <= most_shuffled) { return shuffle(key_, lane); }
    const Value<u64> position = shuffle(own_.begin + place_, lane);
    const AnyValue nothing = zero_of(own_.layout);
    return select(has_key(lane), [&] { return own_.read(position); }, nothing);
  }

  // A binary search among another run's probes. Of equal keys, the earlier run's come first.
  [[nodiscard]] Rank rank_in_run(const Value<u32>& run, const Comparator& less) const {
    const Value<bool> is_earlier = run < lane_index() % ways_;
    const auto is_before = [&](const Value<u32>& lane) -> Value<bool> {
      const AnyValue theirs = key_of(lane);
      const AnyValue late = select(is_earlier, key_, theirs);
      const AnyValue early = select(is_earlier, theirs, key_);
      return place_ < high_ && has_key(lane) && less(late, early) != is_earlier;
    };
    AnyValue lane = run;
    for (u32 half = warp_size / 2; half >= ways_; half /= 2) {
      const Value passes = is_before(lane + (half - ways_));
      lane = select(passes, lane + half, lane);
    }
    const Value is_past_all = is_before(lane);
    const Value gap_start = shuffle(gap_start_, lane);
    const Value place = shuffle(place_, lane);
    const Value high = shuffle(high_, run);
    return {select(is_past_all, place + 1, gap_start), select(is_past_all, high, place)};
  }

  const RunKeys& own_;
  u32 ways_;
  Value<u32> high_;
  Value<u32> place_;
  // The place after the probe before.
  Value<u32> gap_start_;
  Value<u32> present_;
  AnyVar key_;
};

Grid even_grid(const Value<u32>& low, const Value<u32>& high, u32 probes) {
  const Value<u32> step = (high - low) / (probes + 1) + 1;
  return {low + step - 1, step};
}

// Runs of keys that came in no particular order have nearly proportional shares, and this spans some seven standard
// deviations around those. For any other keys, it costs at most one round.
Grid likely_grid(const Value<u32>& wanted, const Value<u32>& size, const Value<u32>& total, const Value<u32>& low,
                 u32 probes) {
  const Value<f32> share = convert<f32>(wanted) * fast::divide(convert<f32>(size), convert<f32>(total));
  const Value<f32> span = 3 * fast::sqrt(convert<f32>(min(wanted, total - wanted)));
  return {max(convert<u32>(share - span * 0.5F), low), convert<u32>(span) / (probes - 1) + 1};
}

}  // namespace

// Each share lies between `low` and `high`. Comparing the probes with each other gives each one's rank to within a gap
// of every other run, which puts all but a few on one side of the split.
Value<u64> split_widely(const RunKeys& own, const Value<u64>& rank, const Comparator& less, u32 ways) {
  const u32 per_run = warp_size / ways;
  const Value<u32> own_run = all_lanes / ((1U << ways) - 1) << lane_index() % ways;
  const Value wanted = convert<u32>(rank);
  const Value size = convert<u32>(own.size);
  const Value<u32> total = warp::reduce(select(lane_index() < ways, size, 0U), ops::plus);
  Var<u32> low = size - min(total - wanted, size);
  Var<u32> high = min(wanted, size);
  const Grid guess = likely_grid(wanted, size, total, low, per_run);
  Var<bool> is_guessing = true;
  while_ (vote_any(low < high)) {
    const Grid even = even_grid(low, high, per_run);
    const Value<bool> guesses = is_guessing && guess.step < even.step;
    const Grid grid{select(guesses, guess.first, even.first), select(guesses, guess.step, even.step)};
    const Probes probes{own, low, high, grid, ways};
    const auto [least, most] = probes.own_rank(less);
    const Value<u32> inside = ballot(most < wanted) & probes.present();
    const Value<u32> outside = ballot(least >= wanted) & probes.present();
    // Under a strict weak order, an even grid always settles some probe.
    if_ ((inside | outside) == 0 && !is_guessing) { break_(); }
    const Value<u32> taken = convert<u32>(popcount(inside & own_run));
    const Value<u32> kept = convert<u32>(popcount(probes.present() & ~outside & own_run));
    low = select(taken != 0, grid.first + (taken - 1) * grid.step + 1, low);
    high = select(kept != per_run, min(grid.first + kept * grid.step, high), high);
    is_guessing = false;
  }
  return low;
}

}  // namespace ptxx::algorithms
