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
Comparison selecting(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<T>(trial, draw);
  const auto out = trial.outputs<T>(n, 0, draw.offset);
  const auto count = trial.outputs<u64>(1);
  const double target = n == 1 << 16 ? 1.6 : n == 1 << 28 ? 1.15 : 0;
  return {.bytes = in.size_bytes() * 3 / 2,
          .target = std::same_as<T, u32> ? target : 0,
          .ptxx = [=](Stream& stream) { select_if(stream, in, out.ours, count.ours, is_odd); },
          .peer = peers::select_odd(in, out.theirs, count.theirs)};
}

template <bool All>
Comparison selecting_constant(Trial& trial, const Draw& draw) {
  const auto in = drawn<u32>(trial, draw);
  trial.stream().fill_bytes(in, All ? 1 : 2);
  const auto out = trial.outputs<u32>(draw.size);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = in.size_bytes() * (All ? 2 : 1),
          .ptxx = [=](Stream& stream) { select_if(stream, in, out.ours, count.ours, is_odd); },
          .peer = peers::select_odd(in, out.theirs, count.theirs)};
}

// The input is a view, and both sides wait for the count.
Comparison selecting_returned(Trial& trial, const Draw& draw) {
  const auto in = drawn<u32>(trial, draw);
  const auto out = trial.outputs<u32>(draw.size);
  const auto count = trial.allocate<u64>(1);
  const auto counts = std::make_shared<std::pair<u64, u64>>(0, 1);
  peers::Peer peer = peers::select_odd(in, out.theirs, count);
  peer.front().run = [=, &trial, run = peer.front().run](void* scratch, peers::StreamHandle stream) {
    run(scratch, stream);
    counts->second = trial.stream().download_value(count);
  };
  const auto same = [](Value<u32> x) { return x; };
  return {.bytes = 6 * draw.size,
          .ptxx = [=](Stream& stream) { counts->first = select_if(stream, mapped(in, same), out.ours, is_odd); },
          .peer = peer,
          .check = [=] { return counts->first == counts->second; }};
}

// CUB works out of place, which is its faster way.
Comparison selecting_in_place(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<u32>(trial, draw);
  const auto ours = trial.allocate<u32>(n);
  const auto theirs = trial.allocate<u32>(n);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 6 * n,
          .ptxx = [=](Stream& stream) { select_if(stream, ours, ours, count.ours, is_odd); },
          .peer = peers::select_odd(in, theirs, count.theirs),
          .reset = [=](Stream& stream) { stream.copy(in, ours); },
          .check = [=, &trial] { return start_alike(trial, ours, theirs, count.theirs); }};
}

Comparison selecting_structs(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  using peers::Triple;
  const auto in = trial.input<u32>(3 * n, {}, draw.offset);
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

Comparison selecting_flagged(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<u32>(trial, draw);
  const auto flags = trial.input<u8>(n, {.range = 2}, draw.offset);
  const auto out = trial.outputs<u32>(n, 0, draw.offset);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 7 * n,
          .ptxx = [=](Stream& stream) { select_flagged(stream, in, flags, out.ours, count.ours); },
          .peer = peers::select_flagged(in, flags, out.theirs, count.theirs)};
}

template <bool ReverseRest>
Comparison partitioning(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<u32>(trial, draw);
  const auto out = trial.outputs<u32>(n, 0, draw.offset);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 8 * n,
          .ptxx = [=](Stream& stream) { partition(stream, in, out.ours, count.ours, is_odd, {ReverseRest}); },
          .peer = (ReverseRest ? peers::partition_odd : peers::stable_partition_odd)(in, out.theirs, count.theirs)};
}

Comparison partitioning_flagged(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<u32>(trial, draw);
  const auto flags = trial.input<u8>(n, {.range = 2}, draw.offset);
  const auto out = trial.outputs<u32>(n, 0, draw.offset);
  const auto count = trial.outputs<u64>(1);
  return {
      .bytes = 9 * n,
      .ptxx =
          [=](Stream& stream) { partition_flagged(stream, in, flags, out.ours, count.ours, {.reverse_rest = true}); },
      .peer = peers::partition_flagged(in, flags, out.theirs, count.theirs)};
}

// CUB writes the rest in reverse, so only the selected elements can be compared.
Comparison partitioning_apart(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<u32>(trial, draw);
  const auto ours = trial.allocate<u32>(n);
  const auto rest = trial.allocate<u32>(n);
  const auto theirs = trial.allocate<u32>(n);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 8 * n,
          .ptxx = [=](Stream& stream) { partition_copy(stream, in, ours, rest, count.ours, is_odd); },
          .peer = peers::partition_odd(in, theirs, count.theirs),
          .check = [=, &trial] { return start_alike(trial, ours, theirs, count.theirs); }};
}

Comparison partitioning_three_ways(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<u32>(trial, draw);
  const std::array out{trial.outputs<u32>(n), trial.outputs<u32>(n), trial.outputs<u32>(n)};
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
Comparison dropping_repeats(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn_runs<T>(trial, draw);
  const auto out = trial.outputs<T>(runs_in(draw));
  const auto count = trial.outputs<u64>(1);
  return {.bytes = sizeof(T) * (n + runs_in(draw)),
          .ptxx = [=](Stream& stream) { unique(stream, in, out.ours, count.ours); },
          .peer = peers::unique(in, out.theirs, count.theirs)};
}

Comparison dropping_repeated_keys(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto keys = drawn_runs<u32>(trial, draw);
  const auto values = drawn<u32>(trial, draw);
  const std::array out{trial.outputs<u32>(runs_in(draw)), trial.outputs<u32>(runs_in(draw))};
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 8 * (n + runs_in(draw)),
          .ptxx = [=](Stream& stream) { unique_by_key(stream, keys, values, out[0].ours, out[1].ours, count.ours); },
          .peer = peers::unique_by_key(keys, values, out[0].theirs, out[1].theirs, count.theirs)};
}

const Rows select_rows{[] {
  add_call("select_if/u32", "half", selecting<u32>);
  add_call("select_flagged/u32", "half", selecting_flagged);
  add_call("partition/u32/stable", "half", partitioning<false>);
  add_call("partition/u32/rest reversed", "half", partitioning<true>);
  add_call("partition_flagged/u32", "half", partitioning_flagged);
  add_call("partition_copy/u32", "half", partitioning_apart);
  add_call("partition/u32/three ways", "thirds", partitioning_three_ways);
  add_call_on_runs("unique/u32", dropping_repeats<u32>);
  add_call_on_runs("unique_by_key/u32", dropping_repeated_keys);

  const std::vector<std::pair<std::string, Setup>> others{{"select_if/u8", selecting<u8>},
                                                          {"select_if/u64", selecting<u64>},
                                                          {"select_if/12 bytes", selecting_structs},
                                                          {"select_if/u32/all", selecting_constant<true>},
                                                          {"select_if/u32/none", selecting_constant<false>},
                                                          {"select_if/u32/in place", selecting_in_place}};
  for (const auto& [name, setup] : others) {
    add_odd_sizes(name, setup);
    add_wide({.name = name, .largest = 500'000'000}, setup);
  }
  add_odd_sizes("select_if/u32/unaligned", selecting<u32>, {.offset = 1});
  add_wide({.name = "select_if/u32/view, returned", .waits = true}, selecting_returned);
  add_wide_runs("unique/u64", dropping_repeats<u64>);

  add_select_sweep("select_if/u32", selecting<u32>, 1 << 28, large_tunings({{256, 128, 16, 3}, {256, 128, 32, 3}}));
  add_select_sweep("select_if/u32", selecting<u32>, 1 << 16, small_tunings());
  add_select_sweep("select_if/u32", selecting<u32>, 1 << 20, small_tunings());
}};

}  // namespace
}  // namespace ptxx::bench
