#include <ptxx/algorithms/select/partition.hpp>
#include <ptxx/algorithms/select/select.hpp>

#include "bench/select/rows.hpp"

namespace ptxx::bench {
namespace {

bool start_alike(Trial& trial, Span<u32> ours, Span<u32> theirs, Span<u64> count) {
  const u64 length = trial.stream().download_value(count);
  return trial.equal(ours.subspan(0, length), theirs.subspan(0, length));
}

template <class T>
Comparison selecting_from(Trial& trial, Span<T> in, u64 offset = 0) {
  const auto out = trial.outputs<T>(in.size(), 0, offset);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = in.size_bytes() * 3 / 2,
          .ptxx = [=](Stream& stream) { select_if(stream, in, out.ours, count.ours, is_odd); },
          .peer = peers::select_odd(in, out.theirs, count.theirs)};
}

template <class T>
Comparison selecting(Trial& trial, u64 n) {
  Comparison comparison = selecting_from(trial, trial.input<T>(n));
  if (std::same_as<T, u32>) { comparison.target = n == 1 << 16 ? 1.6 : n == 1 << 28 ? 1.15 : 0; }
  return comparison;
}

Comparison selecting_constant(Trial& trial, u64 n, u8 byte) {
  const auto in = trial.input<u32>(n);
  trial.stream().fill_bytes(in, byte);
  Comparison comparison = selecting_from(trial, in);
  comparison.bytes = is_odd(byte) ? 8 * n : 4 * n;
  return comparison;
}

Comparison selecting_unaligned(Trial& trial, u64 n) { return selecting_from(trial, trial.input<u32>(n, {}, 1), 3); }

// CUB works out of place, which is its faster way.
Comparison selecting_in_place(Trial& trial, u64 n) {
  const auto in = trial.input<u32>(n);
  const auto ours = trial.allocate<u32>(n);
  const auto theirs = trial.allocate<u32>(n);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 6 * n,
          .ptxx = [=](Stream& stream) { select_if(stream, ours, ours, count.ours, is_odd); },
          .peer = peers::select_odd(in, theirs, count.theirs),
          .reset = [=](Stream& stream) { stream.copy(in, ours); },
          .check = [=, &trial] { return start_alike(trial, ours, theirs, count.theirs); }};
}

Comparison selecting_structs(Trial& trial, u64 n) {
  using peers::Triple;
  const auto in = trial.input<u32>(3 * n);
  const auto out = trial.outputs<u32>(3 * n);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 18 * n,
          .ptxx =
              [=](Stream& stream) {
                select_if(stream, Span<Triple>{AnySpan{in}}, Span<Triple>{AnySpan{out.ours}}, count.ours,
                          [](Value<Triple> triple) { return is_odd(triple[&Triple::key]); });
              },
          .peer = peers::select_odd_triples(in, out.theirs, count.theirs)};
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

Comparison partitioning(Trial& trial, u64 n, PartitionOptions options) {
  const auto in = trial.input<u32>(n);
  const auto out = trial.outputs<u32>(n);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 8 * n,
          .ptxx = [=](Stream& stream) { partition(stream, in, out.ours, count.ours, is_odd, options); },
          .peer = (options.reverse_rest ? peers::partition_odd : peers::stable_partition_odd)(in, out.theirs, count.theirs)};
}

Comparison partitioning_flagged(Trial& trial, u64 n) {
  const auto in = trial.input<u32>(n);
  const auto flags = trial.input<u8>(n, {.range = 2});
  const auto out = trial.outputs<u32>(n);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 9 * n,
          .ptxx = [=](Stream& stream) { partition_flagged(stream, in, flags, out.ours, count.ours, {.reverse_rest = true}); },
          .peer = peers::partition_flagged(in, flags, out.theirs, count.theirs)};
}

// CUB writes the rest in reverse, so only the selected elements can be compared.
Comparison partitioning_apart(Trial& trial, u64 n) {
  const auto in = trial.input<u32>(n);
  const auto ours = trial.allocate<u32>(n);
  const auto rest = trial.allocate<u32>(n);
  const auto theirs = trial.allocate<u32>(n);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 8 * n,
          .ptxx = [=](Stream& stream) { partition_copy(stream, in, ours, rest, count.ours, is_odd); },
          .peer = peers::partition_odd(in, theirs, count.theirs),
          .check = [=, &trial] { return start_alike(trial, ours, theirs, count.theirs); }};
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

template <class T>
Comparison dropping_repeats(Trial& trial, u64 n, u64 length) {
  const auto in = trial.input<T>(n, {.distribution = Distribution::runs, .period = length});
  const auto out = trial.outputs<T>(n / length + 1);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = sizeof(T) * (n + n / length),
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
  add_sizes("select_flagged/u32/half", selecting_flagged);
  add_sizes("partition/u32/half, stable", with(partitioning, PartitionOptions{}));
  add_sizes("partition/u32/half, rest reversed", with(partitioning, PartitionOptions{.reverse_rest = true}));
  add_sizes("partition_flagged/u32/half", partitioning_flagged);
  add_sizes("partition_copy/u32/half", partitioning_apart);
  add_sizes("partition/u32/thirds", partitioning_three_ways);
  add_sizes("unique/u32/runs of 8", with(dropping_repeats<u32>, 8U));
  add_sizes("unique_by_key/u32/runs of 8", dropping_repeated_keys);

  add_odd_sizes("select_if/u8/half", selecting<u8>);
  add_odd_sizes("select_if/u64/half", selecting<u64>);
  add_odd_sizes("select_if/12 bytes/half", selecting_structs);
  add_odd_sizes("select_if/u32/all", with(selecting_constant, u8{1}));
  add_odd_sizes("select_if/u32/none", with(selecting_constant, u8{2}));
  add_odd_sizes("select_if/u32/unaligned", selecting_unaligned);
  add_odd_sizes("select_if/u32/in place", selecting_in_place);
  add_odd_sizes("unique/u64/runs of 1", with(dropping_repeats<u64>, 1U));

  add_tuning_sweep("select_if/u32", selecting<u32>, 1 << 28, large_tunings({{256, 128, 16, 3}, {128, 128, 16, 6}}));
  add_tuning_sweep("select_if/u32", selecting<u32>, 1 << 16, small_tunings());
  add_tuning_sweep("select_if/u32", selecting<u32>, 1 << 20, small_tunings());
}};

}  // namespace
}  // namespace ptxx::bench
