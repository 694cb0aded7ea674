// Runs the rows under Google Benchmark and prints them.
#include "bench/harness/program.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace ptxx::bench {
namespace {

double mebibytes(u64 bytes) { return static_cast<double>(bytes) / (1 << 20); }

void print_figures(const std::string& name, const Figures& figures) {
  const double ratio = figures.peer_microseconds / figures.microseconds;
  const double target = figures.target > 0 ? figures.target : 1;
  fmt::print("{:44} {:9.1f} {:9.1f} {:6.2f}x {:6.2f}x {:4.0f}% {:7.1f} /{:6.0f}{}{}\n", name, figures.microseconds,
             figures.peer_microseconds, ratio, target, 100 * figures.copy_share, mebibytes(figures.scratch_bytes),
             mebibytes(figures.scratch_limit), ratio < target ? "  below target" : "",
             figures.scratch_bytes > figures.scratch_limit ? "  too much scratch" : "");
}

void record_figures(benchmark::State& state, const Figures& figures) {
  while (state.KeepRunning()) state.SetIterationTime(figures.microseconds * 1e-6);
  state.SetLabel(figures.peer);
  state.counters["peer_time"] = figures.peer_microseconds;
  state.counters["target"] = figures.target;
  state.counters["copy_share"] = figures.copy_share;
  state.counters["scratch_bytes"] = static_cast<double>(figures.scratch_bytes);
  state.counters["scratch_limit"] = static_cast<double>(figures.scratch_limit);
}

void run_row(benchmark::State& state, const std::string& name, const std::function<void(Trial&)>& body) {
  try {
    Trial trial{*program().device};
    body(trial);
    if (!trial.figures()) throw std::logic_error("the row called neither compare nor sweep");
    print_figures(name, *trial.figures());
    record_figures(state, *trial.figures());
  } catch (const std::exception& error) {
    fmt::print("{:44} FAILED: {}\n", name, error.what());
    state.SkipWithError(error.what());
    program().failed = true;
  }
  std::fflush(stdout);
}

// Prints the heading. Each row prints itself.
class HeadingReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    if (program().surveying) return true;
    fmt::print("{:44} {:>9} {:>9} {:>7} {:>7} {:>5} {:>15}\n", program().device->name(), "ptxx us", "peer us", "ratio",
               "target", "copy", "MiB / limit");
    return true;
  }
  void ReportRuns(const std::vector<Run>& /*runs*/) override {}
};

// Whether the argument is one of ours, and not Google Benchmark's.
bool take_flag(std::string_view argument) {
  constexpr std::string_view wide = "--wide=";
  if (argument == "--sweep") return program().sweeping = true;
  if (!argument.starts_with(wide)) return false;
  u64 seed = 0;
  const auto [end, failure] = std::from_chars(argument.data() + wide.size(), std::to_address(argument.end()), seed);
  if (failure != std::errc{} || end != std::to_address(argument.end())) return false;
  program().wide_seeds.push_back(seed);
  return true;
}

int run_program(int argc, char** argv) {
  argc = static_cast<int>(std::remove_if(argv, argv + argc, take_flag) - argv);
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;

  program().device = Device::gpu(0);
  benchmark::AddCustomContext("device", program().device->name());
  for (const auto add : program().adders) add();
  HeadingReporter reporter;
  if (!program().wide_seeds.empty()) {
    program().surveying = true;
    benchmark::RunSpecifiedBenchmarks(&reporter);
    program().surveying = false;
  }
  const std::size_t rows = benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  program().device.reset();
  return rows == 0 || program().failed ? 1 : 0;
}

}  // namespace

Program& program() {
  static Program the_program;
  return the_program;
}

// A row takes its own samples, because it must interleave them with the peer's.
void register_row(const std::string& name, const std::function<void(Trial&)>& body,
                  const std::function<void()>& on_survey) {
  const auto run = [=](benchmark::State& state) {
    if (!program().surveying) return run_row(state, name, body);
    if (on_survey) on_survey();
    state.SkipWithError("not run yet");
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

void add_row(const std::string& name, const std::function<void(Trial&)>& body) {
  if (!program().sweeping && program().wide_seeds.empty()) register_row(name, body);
}

void add_sweep(const std::string& name, const std::function<void(Trial&)>& body) {
  if (program().sweeping) register_row(name, body);
}

Rows::Rows(void (*add)()) { program().adders.push_back(add); }

std::string size_name(u64 size) {
  return std::has_single_bit(size) ? fmt::format("2^{}", std::countr_zero(size)) : std::to_string(size);
}

}  // namespace ptxx::bench

int main(int argc, char** argv) {
  try {
    return ptxx::bench::run_program(argc, argv);
  } catch (const ptxx::Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
