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

Comparison encoding_runs(Trial& trial, u64 n, u64 length) {
  const auto in = trial.input<u32>(n, {.distribution = Distribution::runs, .period = length});
  const std::array out{trial.outputs<u32>(n / length + 1), trial.outputs<u32>(n / length + 1)};
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 4 * n + 8 * n / length,
          .ptxx = [=](Stream& stream) { run_length_encode(stream, in, out[0].ours, out[1].ours, count.ours); },
          .peer = peers::run_length_encode(in, out[0].theirs, out[1].theirs, count.theirs)};
}

Comparison finding_repeats(Trial& trial, u64 n) {
  const auto in = trial.input<u32>(n, {Distribution::runs});
  const std::array out{trial.outputs<u32>(n / 4), trial.outputs<u32>(n / 4)};
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 5 * n,
          .ptxx = [=](Stream& stream) { repeated_runs(stream, in, out[0].ours, out[1].ours, count.ours); },
          .peer = peers::repeated_runs(in, out[0].theirs, out[1].theirs, count.theirs)};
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
  add_sizes("reduce_by_key/u32/runs of 8", with(summing_runs, 8U));
  add_sizes("scan_by_key/u32/runs of 8", scanning_runs);
  add_sizes("run_length_encode/u32/runs of 8", with(encoding_runs, 8U));
  add_sizes("repeated_runs/u32/runs of 8", finding_repeats);
  add_sizes("run_length_decode/u32/runs of 8", with(decoding_runs, 8U));
  add_sizes("copy_batched/u8/ranges of 100", with(copying_ranges, 100U));
  for (const u32 length : {1U, 10'007U}) {
    add_odd_sizes(fmt::format("reduce_by_key/u32/runs of {}", length), with(summing_runs, length));
    add_odd_sizes(fmt::format("run_length_encode/u32/runs of {}", length), with(encoding_runs, length));
    add_odd_sizes(fmt::format("run_length_decode/u32/runs of {}", length), with(decoding_runs, length));
  }
  add_sizes("run_length_decode/u32/runs of 65536", with(decoding_runs, 65'536U), {1 << 28});
  for (const u32 length : {7U, 4099U, 1U << 20}) {
    add_sizes("copy_batched/u8/ranges of " + size_name(length), with(copying_ranges, length), {1 << 28});
  }

  const auto for_pairs = large_tunings({{128, 256, 16, 3}, {256, 128, 16, 3}, {128, 256, 32, 3}});
  add_tuning_sweep("reduce_by_key/u32", with(summing_runs, 8U), 1 << 28, for_pairs);
  add_tuning_sweep("scan_by_key/u32", scanning_runs, 1 << 28, for_pairs);
  add_tuning_sweep("run_length_encode/u32", with(encoding_runs, 8U), 1 << 28,
                   large_tunings({{128, 192, 16, 4}, {256, 192, 16, 2}, {192, 192, 16, 3}}));
}};

}  // namespace
}  // namespace ptxx::bench
