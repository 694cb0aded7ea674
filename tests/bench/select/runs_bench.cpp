#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/elementwise/elementwise.hpp>
#include <ptxx/algorithms/runs/by_key.hpp>
#include <ptxx/algorithms/runs/copy_batched.hpp>
#include <ptxx/algorithms/runs/run_length.hpp>

#include "bench/select/rows.hpp"

namespace ptxx::bench {
namespace {

template <class T>
Comparison summing_runs(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto keys = drawn_runs<u32>(trial, draw);
  const auto values = drawn<T>(trial, draw);
  const auto out_keys = trial.outputs<u32>(runs_in(draw));
  const auto sums = trial.outputs<T>(runs_in(draw), std::is_floating_point_v<T> ? 1e-3 : 0);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 8 * (n + runs_in(draw)),
          .target = n == 1 << 28 && draw.choice == 0 ? 1.1 : 0,
          .ptxx = [=](Stream& stream) { reduce_by_key(stream, keys, values, out_keys.ours, sums.ours, count.ours); },
          .peer = peers::sum_by_key(keys, values, out_keys.theirs, sums.theirs, count.theirs)};
}

Comparison scanning_runs(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto keys = drawn_runs<u32>(trial, draw);
  const auto values = drawn<u32>(trial, draw);
  const auto out = trial.outputs<u32>(n, 0, draw.offset);
  return {.bytes = 12 * n,
          .ptxx = [=](Stream& stream) { scan_by_key(stream, keys, values, out.ours); },
          .peer = peers::inclusive_sum_by_key(keys, values, out.theirs)};
}

Comparison encoding_runs(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn_runs<u32>(trial, draw);
  const std::array out{trial.outputs<u32>(runs_in(draw)), trial.outputs<u32>(runs_in(draw))};
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 4 * n + 8 * runs_in(draw),
          .ptxx = [=](Stream& stream) { run_length_encode(stream, in, out[0].ours, out[1].ours, count.ours); },
          .peer = peers::run_length_encode(in, out[0].theirs, out[1].theirs, count.theirs)};
}

Comparison finding_repeats(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn_runs<u32>(trial, draw);
  const std::array out{trial.outputs<u32>(runs_in(draw)), trial.outputs<u32>(runs_in(draw))};
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 4 * n + 8 * runs_in(draw),
          .ptxx = [=](Stream& stream) { repeated_runs(stream, in, out[0].ours, out[1].ours, count.ours); },
          .peer = peers::repeated_runs(in, out[0].theirs, out[1].theirs, count.theirs)};
}

Span<u32> equal_lengths(Trial& trial, u64 count, u32 length) {
  const auto lengths = trial.allocate<u32>(count);
  fill(trial.stream(), lengths, length);
  return lengths;
}

Comparison decoding_runs(Trial& trial, const Draw& draw) {
  const u64 runs = runs_in(draw);
  const u32 length = run_lengths.at(draw.choice);
  const auto values = trial.input<u32>(runs, {}, draw.offset);
  const auto lengths = equal_lengths(trial, runs, length);
  const auto out = trial.outputs<u32>(runs * length, 0, draw.offset);
  const auto count = trial.allocate<u64>(1);
  return {.bytes = out.ours.size_bytes() + 8 * runs,
          .ptxx = [=](Stream& stream) { run_length_decode(stream, values, lengths, out.ours, count); },
          .peer = peers::run_length_decode(values, lengths, out.theirs)};
}

// The ranges go to the output in the opposite order.
Comparison copying_ranges(Trial& trial, const Draw& draw) {
  const u64 count = runs_in(draw);
  const u32 length = run_lengths.at(draw.choice);
  const u64 n = count * length;
  const auto in = trial.input<u8>(n, {}, draw.offset);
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
  add_call_on_runs("reduce_by_key/u32", summing_runs<u32>);
  add_call_on_runs("scan_by_key/u32", scanning_runs);
  add_call_on_runs("run_length_encode/u32", encoding_runs);
  add_call_on_runs("repeated_runs/u32", finding_repeats);
  add_call_on_runs("run_length_decode/u32", decoding_runs);
  add_wide_runs("reduce_by_key/f32", summing_runs<f32>);
  add_sizes("copy_batched/u8/ranges of 100", copying_ranges, {.choice = 3});
  add_odd_sizes("copy_batched/u8/ranges of 3", copying_ranges, {.choice = 2});
  add_wide_runs("copy_batched/u8", copying_ranges, 200'000'000);
  for (const std::size_t choice : {1U, 4U, 5U}) {
    const std::string length = size_name(run_lengths.at(choice));
    add_odd_sizes("reduce_by_key/u32/runs of " + length, summing_runs<u32>, {.choice = choice});
    add_odd_sizes("run_length_encode/u32/runs of " + length, encoding_runs, {.choice = choice});
    add_odd_sizes("run_length_decode/u32/runs of " + length, decoding_runs, {.choice = choice});
    add_odd_sizes("copy_batched/u8/ranges of " + length, copying_ranges, {.choice = choice});
  }

  const auto for_pairs = large_tunings({{256, 192, 16, 2},
                                        {256, 192, 32, 2},
                                        {192, 256, 32, 2},
                                        {384, 128, 32, 2},
                                        {512, 192, 32, 1},
                                        {128, 256, 32, 3}});
  add_select_sweep("reduce_by_key/u32", summing_runs<u32>, 1 << 28, for_pairs);
  add_select_sweep("scan_by_key/u32", scanning_runs, 1 << 28, for_pairs);
  add_select_sweep("run_length_encode/u32", encoding_runs, 1 << 28,
                   large_tunings({{256, 192, 32, 2}, {256, 192, 16, 2}, {512, 96, 16, 2}, {512, 192, 16, 1}}));
}};

}  // namespace
}  // namespace ptxx::bench
