#include <ptxx/algorithms/select/partition.hpp>
#include <ptxx/algorithms/select/select.hpp>

#include "bench/select/rows.hpp"

namespace ptxx::bench {
namespace {

template <class T>
Comparison selecting(Trial& trial, u64 n) {
  const auto in = trial.input<T>(n);
  const auto out = trial.outputs<T>(n);
  const auto count = trial.outputs<u64>(1);
  const double target = n == 1 << 16 ? 1.6 : n == 1 << 28 ? 1.15 : 0;
  return {.bytes = sizeof(T) * n * 3 / 2,
          .target = std::same_as<T, u32> ? target : 0,
          .ptxx = [=](Stream& stream) { select_if(stream, in, out.ours, count.ours, is_odd); },
          .peer = peers::select_odd(in, out.theirs, count.theirs)};
}

Comparison selecting_flagged(Trial& trial, u64 n) {
  const auto in = trial.input<u32>(n);
  const auto flags = trial.input<u8>(n, {.range = 2});
  const auto out = trial.outputs<u32>(n);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 7 * n,
          .ptxx = [=](Stream& stream) { select_flagged(stream, in, flags, out.ours, count.ours); },
          .peer = peers::select_flagged(in, flags, out.theirs, count.theirs)};
}

// CUB writes the rest in reverse, so only the selected elements can be compared.
Comparison partitioning(Trial& trial, u64 n, bool one_output) {
  const auto in = trial.input<u32>(n);
  const auto ours = trial.allocate<u32>(n);
  const auto rest = trial.allocate<u32>(n);
  const auto theirs = trial.allocate<u32>(n);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 8 * n,
          .ptxx =
              [=](Stream& stream) {
                one_output ? partition(stream, in, ours, count.ours, is_odd)
                           : partition_copy(stream, in, ours, rest, count.ours, is_odd);
              },
          .peer = peers::partition_odd(in, theirs, count.theirs),
          .check =
              [=, &trial] {
                const u64 selected = trial.stream().download_value(count.theirs);
                return trial.equal(ours.subspan(0, selected), theirs.subspan(0, selected));
              }};
}

Comparison partitioning_three_ways(Trial& trial, u64 n) {
  const auto in = trial.input<u32>(n);
  const u64 room = n / 2;
  const std::array out{trial.outputs<u32>(room), trial.outputs<u32>(room), trial.outputs<u32>(room)};
  const auto counts = trial.outputs<u64>(2);
  return {.bytes = 8 * n,
          .ptxx =
              [=](Stream& stream) {
                partition(
                    stream, in, out[0].ours, out[1].ours, out[2].ours, counts.ours,
                    [](Value<u32> x) { return x % 3 == 0; }, [](Value<u32> x) { return x % 3 == 1; });
              },
          .peer = peers::partition_three_ways(in, out[0].theirs, out[1].theirs, out[2].theirs, counts.theirs)};
}

Comparison dropping_repeats(Trial& trial, u64 n) {
  const auto in = trial.input<u32>(n, {Distribution::runs});
  const auto out = trial.outputs<u32>(n / 4);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 4 * n + n / 2,
          .ptxx = [=](Stream& stream) { unique(stream, in, out.ours, count.ours); },
          .peer = peers::unique(in, out.theirs, count.theirs)};
}

Comparison dropping_repeated_keys(Trial& trial, u64 n) {
  const auto keys = trial.input<u32>(n, {Distribution::runs});
  const auto values = trial.input<u32>(n);
  const std::array out{trial.outputs<u32>(n / 4), trial.outputs<u32>(n / 4)};
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 9 * n,
          .ptxx = [=](Stream& stream) { unique_by_key(stream, keys, values, out[0].ours, out[1].ours, count.ours); },
          .peer = peers::unique_by_key(keys, values, out[0].theirs, out[1].theirs, count.theirs)};
}

const Rows select_rows{[] {
  add_sizes("select_if/u32/half", selecting<u32>);
  add_sizes("select_if/u8/half", selecting<u8>, {1'000'003, 1 << 28});
  add_sizes("select_if/u64/half", selecting<u64>, {1'000'003, 100'000'007});
  add_sizes("select_flagged/u32/half", selecting_flagged);
  add_sizes("partition/u32/half", [](Trial& trial, u64 n) { return partitioning(trial, n, true); });
  add_sizes("partition_copy/u32/half", [](Trial& trial, u64 n) { return partitioning(trial, n, false); });
  add_sizes("partition/u32/thirds", partitioning_three_ways);
  add_sizes("unique/u32/runs of 8", dropping_repeats);
  add_sizes("unique_by_key/u32/runs of 8", dropping_repeated_keys);

  add_tuning_sweep("select_if/u32", selecting<u32>, 1 << 28, large_tunings());
  add_tuning_sweep("select_if/u32", selecting<u32>, 1 << 16, small_tunings());
  add_tuning_sweep("select_if/u32", selecting<u32>, 1 << 20, small_tunings());
  add_tuning_sweep("select_if/u8", selecting<u8>, 1 << 28,
                   {{256, 32, 16, 4}, {256, 32, 16, 6}, {512, 32, 16, 2}, {512, 32, 16, 3}, {512, 32, 4, 3}});
  add_tuning_sweep("unique/u32", dropping_repeats, 1 << 28, large_tunings());
}};

}  // namespace
}  // namespace ptxx::bench
