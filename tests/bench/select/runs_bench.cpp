#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/elementwise/elementwise.hpp>
#include <ptxx/algorithms/runs/by_key.hpp>
#include <ptxx/algorithms/runs/copy_batched.hpp>
#include <ptxx/algorithms/runs/run_length.hpp>

#include "bench/select/rows.hpp"

namespace ptxx::bench {
namespace {

Comparison summing_runs(Trial& trial, u64 n, u64 length) {
  const auto keys = trial.input<u32>(n, {.distribution = Distribution::runs, .period = length});
  const auto values = trial.input<u32>(n);
  const std::array out{trial.outputs<u32>(n / length + 1), trial.outputs<u32>(n / length + 1)};
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 8 * (n + n / length),
          .target = n == 1 << 28 && length == 8 ? 1.1 : 0,
          .ptxx = [=](Stream& stream) { reduce_by_key(stream, keys, values, out[0].ours, out[1].ours, count.ours); },
          .peer = peers::sum_by_key(keys, values, out[0].theirs, out[1].theirs, count.theirs)};
}

Comparison scanning_runs(Trial& trial, u64 n) {
  const auto keys = trial.input<u32>(n, {Distribution::runs});
  const auto values = trial.input<u32>(n);
  const auto out = trial.outputs<u32>(n);
  return {.bytes = 12 * n,
          .ptxx = [=](Stream& stream) { scan_by_key(stream, keys, values, out.ours); },
          .peer = peers::inclusive_sum_by_key(keys, values, out.theirs)};
}

Comparison encoding_runs(Trial& trial, u64 n) {
  const auto in = trial.input<u32>(n, {Distribution::runs});
  const std::array out{trial.outputs<u32>(n / 4), trial.outputs<u32>(n / 4)};
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 5 * n,
          .ptxx = [=](Stream& stream) { run_length_encode(stream, in, out[0].ours, out[1].ours, count.ours); },
          .peer = peers::run_length_encode(in, out[0].theirs, out[1].theirs, count.theirs)};
}

Span<u32> equal_lengths(Trial& trial, u64 count, u32 length) {
  const auto lengths = trial.allocate<u32>(count);
  fill(trial.stream(), lengths, length);
  return lengths;
}

Comparison decoding_runs(Trial& trial, u64 n, u32 length) {
  const auto values = trial.input<u32>(n / length);
  const auto lengths = equal_lengths(trial, n / length, length);
  const auto out = trial.outputs<u32>(n);
  const auto count = trial.allocate<u64>(1);
  return {.bytes = 4 * n + 8 * n / length,
          .ptxx = [=](Stream& stream) { run_length_decode(stream, values, lengths, out.ours, count); },
          .peer = peers::run_length_decode(values, lengths, out.theirs)};
}

// The ranges of `n` bytes go to the output in the opposite order.
Comparison copying_ranges(Trial& trial, u64 n, u32 length) {
  const u64 count = n / length;
  const auto in = trial.input<u8>(n);
  const auto out = trial.outputs<u8>(n);
  const auto addresses = [&](u64 first, i64 step) {
    const auto all = trial.allocate<u64>(count);
    for_each_index(trial.stream(), count,
                   [&](Value<u64> i) { argument(all)[i] = argument(first) + i * argument(static_cast<u64>(step)); });
    return all;
  };
  const auto sources = addresses(in.address() + n - length, -i64{length});
  const auto destinations = addresses(out.ours.address(), length);
  const auto bytes = equal_lengths(trial, count, length);
  return {.bytes = 2 * n + 20 * count,
          .ptxx = [=](Stream& stream) { copy_batched(stream, sources, destinations, bytes); },
          .peer = peers::copy_batched(sources, addresses(out.theirs.address(), length), bytes)};
}

const Rows runs_rows{[] {
  const auto with_length = [](auto setup, u32 length) -> Setup {
    return [=](Trial& trial, u64 n) { return setup(trial, n, length); };
  };
  add_sizes("reduce_by_key/u32/runs of 8", with_length(summing_runs, 8));
  add_sizes("reduce_by_key/u32/runs of 1", with_length(summing_runs, 1), {100'000'007});
  add_sizes("reduce_by_key/u32/runs of 10007", with_length(summing_runs, 10'007), {100'000'007});
  add_sizes("scan_by_key/u32/runs of 8", scanning_runs);
  add_sizes("run_length_encode/u32/runs of 8", encoding_runs);
  add_sizes("run_length_decode/u32/runs of 8", with_length(decoding_runs, 8));
  add_sizes("run_length_decode/u32/runs of 65536", with_length(decoding_runs, 65'536), {1 << 28});
  add_sizes("copy_batched/u8/ranges of 100", with_length(copying_ranges, 100));
  add_sizes("copy_batched/u8/ranges of 4099", with_length(copying_ranges, 4099), {1 << 28});
  add_sizes("copy_batched/u8/ranges of 2^20", with_length(copying_ranges, 1 << 20), {1 << 28});

  add_tuning_sweep("reduce_by_key/u32", with_length(summing_runs, 8), 1 << 28, large_tunings());
  add_tuning_sweep("run_length_encode/u32", encoding_runs, 1 << 28, large_tunings());
  add_tuning_sweep("scan_by_key/u32", scanning_runs, 1 << 28, large_tunings());
}};

}  // namespace
}  // namespace ptxx::bench
