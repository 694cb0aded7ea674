#include <ptxx/collectives/arrange/counts.hpp>
#include <ptxx/collectives/scan.hpp>

namespace ptxx::collectives {
namespace {

// The last of the runs that starts no later than the place. Empty runs share their start with the next, so they lose.
Value<u32> run_at(const Shared<u32>& starts, u32 runs, const Value<u64>& place) {
  AnyValue run = 0U;
  for (u32 left = runs; left > 1; left -= left / 2) {
    const Value<u32> later = run + left / 2;
    const Value<u32> start = starts[later];
    run = select(start <= place, later, run);
  }
  return run;
}

}  // namespace

void count_samples(const Items& samples, const Shared<u32>& counts, const Value<u32>& bins) {
  const Layout layout = item_layout(samples);
  if (!layout.is_scalar() || is_float(layout.scalar())) {
    throw_trace_error("the samples of block::histogram are the numbers of their bins; convert them to integers");
  }
  sync_block();
  for (const Value bin : range(thread_index(), bins, block_size())) { counts[bin] = 0U; }
  sync_block();
  for (const AnyValue& sample : samples) {
    if_ (convert<u64>(sample) < bins) { atomic_add(counts + convert<u32>(sample), 1U); }
  }
  sync_block();
}

DecodedRuns decode_runs(const Items& values, const Items& lengths, const Value<u32>& first, u32 items) {
  if (lengths.size() != values.size()) {
    throw_trace_error("block::run_length_decode needs one length for each value");
  }
  Items words;
  for (const AnyValue& length : lengths) { words.emplace_back(convert<u32>(length)); }
  const auto sums = block::scan(words, ops::plus);

  const auto own_runs = static_cast<u32>(values.size());
  const u32 runs = declared_block_size("block::run_length_decode") * own_runs;
  const SharedScope scope;
  const Shared<u32> starts = shared<u32>(runs);
  const AnyPointer repeated = shared(item_layout(values), runs);
  for (u32 run = 0; run < own_runs; ++run) {
    starts[thread_index() * own_runs + run] = sums.exclusive[run];
    repeated[thread_index() * own_runs + run] = values[run];
  }
  sync_block();

  DecodedRuns decoded{{}, {}, sums.total};
  const AnyValue nothing = zero_of(repeated.element());
  for (u32 item = 0; item < items; ++item) {
    const Value<u64> place = convert<u64>(first) + (thread_index() * items + item);
    const Value run = run_at(starts, runs, place);
    const Value<bool> exists = place < decoded.total;
    decoded.values.emplace_back(select(exists, repeated[run], nothing));
    decoded.offsets.emplace_back(select(exists, convert<u32>(place) - starts[run], 0U));
  }
  return decoded;
}

}  // namespace ptxx::collectives
