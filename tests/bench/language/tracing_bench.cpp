// The host's time to trace and print a kernel. Each row's peer is the time that it is allowed.
#include "bench/harness.hpp"
#include "bench/language/workload.hpp"

#include <algorithm>
#include <chrono>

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

auto saxpy() {
  return kernel("saxpy", {.block = 256}, [](Value<f32> a, Global<const f32> x, Global<f32> y, Value<u64> n) {
    for (Value i : grid_stride(n)) { y[i] = fma(a, x[i], y[i]); }
  });
}

const Rows tracing_rows{[] {
  for (const u32 rounds : {48U, 477U, 4762U, 47620U}) {
    add_row(fmt::format("language/trace and print/{}", rounds * instructions_per_round), [=](Trial& trial) {
      constexpr double instructions_per_microsecond = 3;
      const auto instructions = static_cast<double>(std::ranges::count(long_kernel_ptx(rounds), ';'));
      report_against(trial, median_microseconds(rounds < 1000 ? 51 : 3, [=] { long_kernel_ptx(rounds); }),
                     instructions / instructions_per_microsecond);
    });
  }
  add_row("language/trace and print/saxpy", [](Trial& trial) {
    report_against(trial, median_microseconds(101, [] { static_cast<void>(saxpy().ptx(sm_90)); }), 100);
  });
  add_row("language/identity of a short lambda", [](Trial& trial) {
    constexpr int calls = 1000;
    const auto identify = [] {
      for (int call = 0; call < calls; ++call) trace_identity(sm_90, [] { keep(parameter(Scalar::u32) * 3 + 1); });
    };
    report_against(trial, median_microseconds(21, identify) / calls, 1);
  });
}};

}  // namespace
}  // namespace ptxx::bench
