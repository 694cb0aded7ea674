// The host's time to trace, print and load a kernel. Each row's peer is the time that it is allowed.
#include "bench/harness.hpp"
#include "bench/language/workload.hpp"

#include <algorithm>
#include <chrono>
#include <random>

namespace ptxx::bench {
namespace {

template <class Call>
double median_microseconds(std::size_t rounds, const Call& call) {
  std::vector<double> times;
  while (times.size() < rounds) {
    const auto start = std::chrono::steady_clock::now();
    call();
    times.push_back(std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count());
  }
  std::ranges::sort(times);
  return times[rounds / 2];
}

void report_against(Trial& trial, double microseconds, double allowed) {
  trial.report({.microseconds = microseconds, .peer_microseconds = allowed, .peer = "allowed time"});
}

// A new addend makes a new text, which no cache of the driver's has seen.
auto saxpy(f32 addend) {
  return kernel("saxpy", {.block = 256}, [addend](Value<f32> a, Global<const f32> x, Global<f32> y, Value<u64> n) {
    for (Value i : grid_stride(n)) { y[i] = fma(a, x[i], y[i]) + addend; }
  });
}

void time_first_result(Trial& trial) {
  const Stream& stream = trial.stream();
  const Buffer<f32> x = stream.upload(std::vector{3.0F});
  std::random_device seeds;
  const auto first_result = [&] {
    const auto addend = static_cast<f32>(seeds() % (1U << 23));
    const Buffer<f32> y = stream.zeros<f32>(1);
    stream.launch(saxpy(addend), {.grid = 1}, 2.0F, x, y, 1);
    if (stream.download_value(y) != 6 + addend) throw std::runtime_error("saxpy is wrong");
  };
  report_against(trial, median_microseconds(15, first_result), 18'000);
}

const Rows tracing_rows{[] {
  for (const u32 rounds : {56U, 556U, 5556U, 55556U}) {
    add_row(fmt::format("language/trace and print/{}", rounds * instructions_per_round), [=](Trial& trial) {
      constexpr double instructions_per_microsecond = 3;
      const auto instructions = static_cast<double>(std::ranges::count(long_kernel_ptx(rounds), ';'));
      report_against(trial, median_microseconds(rounds < 1000 ? 51 : 3, [=] { long_kernel_ptx(rounds); }),
                     instructions / instructions_per_microsecond);
    });
  }
  add_row("language/trace and print/saxpy", [](Trial& trial) {
    report_against(trial, median_microseconds(101, [] { static_cast<void>(saxpy(1).ptx(sm_90)); }), 100);
  });
  add_row("language/identity of a short lambda", [](Trial& trial) {
    constexpr int calls = 1000;
    const auto identify = [] {
      for (int call = 0; call < calls; ++call) trace_identity(sm_90, [] { keep(parameter(Scalar::u32) * 3 + 1); });
    };
    report_against(trial, median_microseconds(21, identify) / calls, 1);
  });
  add_row("language/first result/saxpy", time_first_result);
}};

}  // namespace
}  // namespace ptxx::bench
