#include <ptxx/collectives/arrange/counts.hpp>
#include <ptxx/collectives/scan.hpp>

#include "groups.hpp"

namespace ptxx::collectives {
namespace {

// The last of the runs that starts no later than the place. Empty runs share their start with the next, so they lose.
Value<u32> run_at(const Shared<u32>& starts, u32 most_runs, const Value<u32>& runs, const Value<u64>& place) {
  AnyValue run = 0U;
  for (u32 left = most_runs; left > 1; left -= left / 2) {
    const Value<u32> later = min(run + left / 2, runs - 1);
    const Value<u32> start = starts[later];
    run = select(start <= place, later, run);
  }
  return run;
}

}  // namespace

void count_samples(Group group, const Items& samples, const Shared<u32>& counts, const Value<u32>& bins) {
  require_integers(samples, "the samples of a histogram");
  sync_group(group);
  for (const Value bin : range(rank_in(group), bins, threads_in(group))) { counts[bin] = 0U; }
  sync_group(group);
  for (const AnyValue& sample : samples) {
    if_ (convert<u64>(sample) < bins) { atomic_add(counts + convert<u32>(sample), 1U); }
  }
  sync_group(group);
}

DecodedRuns decode_runs(Group group, const Items& values, const Items& lengths, const Value<u32>& first, u32 items) {
  require_one_each(values, lengths, "run_length_decode", "length for each value");
  require_integers(lengths, "the lengths of runs");
  Items words;
  for (const AnyValue& length : lengths) { words.emplace_back(convert<u32>(length)); }
  const auto sums = Scan{group}(words, ops::plus);

  const auto own_runs = static_cast<u32>(values.size());
  const u32 most_runs = most_threads_in(group, "run_length_decode") * own_runs;
  const GroupScope scope{group};
  const Shared<u32> starts = shared_by(group, Scalar::u32, most_runs);
  const AnyPointer repeated = shared_by(group, item_layout(values), most_runs);
  for (u32 run = 0; run < own_runs; ++run) {
    starts[rank_in(group) * own_runs + run] = sums.exclusive[run];
    repeated[rank_in(group) * own_runs + run] = values[run];
  }
  sync_group(group);

  DecodedRuns decoded{{}, {}, sums.total};
  const AnyValue nothing = zero_of(repeated.element());
  for (u32 item = 0; item < items; ++item) {
    const Value<u64> place = convert<u64>(first) + (rank_in(group) * items + item);
    const Value run = run_at(starts, most_runs, threads_in(group) * own_runs, place);
    const Value<bool> exists = place < decoded.total;
    decoded.values.emplace_back(select(exists, repeated[run], nothing));
    decoded.offsets.emplace_back(select(exists, convert<u32>(place) - starts[run], 0U));
  }
  return decoded;
}

}  // namespace ptxx::collectives
