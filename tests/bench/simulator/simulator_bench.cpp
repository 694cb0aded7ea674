// The simulator's speed on one core. It needs no GPU, so this program has its own `main`.
#include <ptxx/ptxx.hpp>

#include <benchmark/benchmark.h>
#include <sys/resource.h>

#include <algorithm>
#include <numeric>

namespace ptxx::bench {
namespace {

constexpr u32 threads = 256;
constexpr u32 elements = 1 << 20;
constexpr double unchecked_target = 500e6;
constexpr double checked_target = 100e6;

using Words = Global<u32>;
using Workload = void (*)(Words in, Words out);

void stream_through(Words in, Words out) {
  const Value index = global_index();
  out[index] = in[index] * 3U + 1U;
}

void hash(Words in, Words out) {
  Var state = in[global_index()];
  for (const Value round : range(16U)) { state = (state ^ (state >> 15)) * 0x2c1b3c6dU + round; }
  out[global_index()] = state;
}

void diverge(Words in, Words out) {
  Var value = in[global_index()] % 16U + 1U;
  Var steps = 0U;
  while_ (value != 1U) {
    if_ (value % 2U == 0U) {
      value = value / 2U;
    } else {
      value = 3U * value + 1U;
    }
    steps += 1U;
  }
  out[global_index()] = steps;
}

void exchange(Words in, Words out) {
  const Shared<u32> tile = shared<u32>(threads);
  Var sum = in[global_index()];
  for (u32 distance = 1; distance < threads; distance *= 2) {
    if (distance < 32) {
      sum += shuffle_xor(sum, distance);
    } else {
      tile[thread_index()] = sum;
      sync_block();
      sum += tile[thread_index() ^ distance];
      sync_block();
    }
  }
  out[global_index()] = sum;
}

void count(Words in, Words out) {
  const Shared<u32> bins = shared<u32>(threads);
  bins[thread_index()] = 0U;
  sync_block();
  atomic_add(bins + in[global_index()] % threads, 1U);
  sync_block();
  atomic_add(out + thread_index(), Value{bins[thread_index()]});
}

/// What the report compares with is the time that the target allows.
void record(benchmark::State& state, double allowed_seconds, double bytes = 0, double allowed_bytes = 0) {
  state.SetLabel("the time allowed");
  state.counters["peer_time"] = allowed_seconds * 1e6;
  state.counters["scratch_bytes"] = bytes;
  state.counters["scratch_limit"] = allowed_bytes;
  state.counters["target"] = state.counters["copy_share"] = 0;
}

std::vector<u32> scrambled(std::size_t size) {
  std::vector<u32> values(size);
  std::ranges::generate(values, [state = 1U]() mutable { return (state = state * 1664525U + 1013904223U) >> 8; });
  return values;
}

void time_workload(benchmark::State& state, Workload workload, bool checks) {
  const auto source = kernel("workload", {.block = threads}, [workload](Words in, Words out) { workload(in, out); });
  const auto run_on = [&](const Device& device, auto repeats) {
    Stream stream{device};
    Buffer<u32> in = stream.upload(scrambled(elements));
    Buffer<u32> out = stream.zeros<u32>(elements);
    const auto loaded = device.load(source);
    while (repeats()) {
      stream.launch(loaded, {.grid = elements / threads}, in, out);
      stream.synchronize();
    }
  };
  const Device profiler = Device::simulator({.checks = false, .profile = true});
  run_on(profiler, [left = 1]() mutable { return left-- > 0; });
  run_on(Device::simulator({.checks = checks}), [&] { return state.KeepRunning(); });

  const auto instructions = static_cast<double>(profiler.last_profile().total.thread_instructions);
  state.counters["instructions"] = benchmark::Counter(instructions, benchmark::Counter::kIsIterationInvariantRate);
  record(state, instructions / (checks ? checked_target : unchecked_target));
}

/// The memory is the peak of the whole process, the host's own copies included.
void time_checked_scan(benchmark::State& state) {
  constexpr double allowed_seconds = 10;
  constexpr double allowed_bytes = 1 << 30;
  std::vector<u32> values = scrambled(10'000'000);
  Stream stream{Device::simulator()};
  Buffer<u32> in = stream.upload(values);
  Buffer<u32> out = stream.allocate<u32>(values.size());
  while (state.KeepRunning()) {
    inclusive_scan(stream, in, out);
    stream.synchronize();
  }
  std::partial_sum(values.begin(), values.end(), values.begin());
  if (stream.download(out) != values) { state.SkipWithError("the scan is wrong"); }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  record(state, allowed_seconds, 1024.0 * static_cast<double>(usage.ru_maxrss), allowed_bytes);
}

}  // namespace
}  // namespace ptxx::bench

int main(int argc, char** argv) {
  using namespace ptxx::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) { return 2; }
  benchmark::AddCustomContext("device", "one CPU core for the simulator");
  const std::vector<std::pair<std::string, Workload>> workloads{
      {"stream", stream_through}, {"hash", hash}, {"diverge", diverge}, {"exchange", exchange}, {"count", count}};
  for (const auto& [name, workload] : workloads) {
    for (const bool checks : {false, true}) {
      const std::string row = "simulator/" + name + (checks ? "/checked" : "/unchecked");
      benchmark::RegisterBenchmark(row.c_str(), time_workload, workload, checks)->Unit(benchmark::kMicrosecond);
    }
  }
  benchmark::RegisterBenchmark("simulator/scan of 10^7/checked", time_checked_scan)->Unit(benchmark::kMicrosecond);
  return benchmark::RunSpecifiedBenchmarks() == 0 ? 1 : 0;
}
