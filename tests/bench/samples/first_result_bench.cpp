// The time from wanting a kernel that no cache has seen to having its result, beside NVRTC.
#include "bench/samples/nvrtc_kernel.hpp"
#include "bench/samples/orders.hpp"

#include <chrono>
#include <random>

namespace ptxx::bench {
namespace {

std::string cuda_expression(const samples::Filter& filter) {
  constexpr std::array spellings{"", "", "-", "!", "+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=", "&&", "||"};
  std::vector<std::string> stack;
  for (const auto& [action, column, number] : filter) {
    if (action <= Action::number) {
      stack.push_back(action == Action::column ? fmt::format("f{}", column) : fmt::format("{:.17e}", number));
      continue;
    }
    const std::string right = spellings.at(static_cast<std::size_t>(action)) + (" " + stack.back());
    stack.pop_back();
    if (action < Action::add) stack.emplace_back();
    stack.back() = fmt::format("({} {})", stack.back(), right);
  }
  return stack.back();
}

// The sample's kernel, in CUDA C++ with no headers.
std::string cuda_filter(const samples::Filter& filter, const Orders& orders, u32 turns) {
  std::string parameters;
  std::string loads;
  for (std::size_t column = 0; column < orders.table.size(); ++column) {
    parameters += fmt::format(", const {}* __restrict__ c{}", orders.cuda_types[column], column);
    if (reads_column(filter, column)) loads += fmt::format("const double f{0} = (c{0} + first)[readable];", column);
  }
  return fmt::format(R"(
    extern "C" __global__ void __launch_bounds__(256) entry(size_t rows, unsigned* mask {0}) {{
      const unsigned lane = threadIdx.x % 32;
      const size_t first = size_t{{blockIdx.x * 8 + threadIdx.x / 32}} * ({1} * 32);
      if (first >= rows) return;
      const unsigned own_rows = min(rows - first, {1} * 32ul);
      unsigned word = 0;
      for (unsigned turn = 0; turn < {1}; ++turn) {{
        const unsigned row = turn * 32 + lane;
        const unsigned readable = min(row, own_rows - 1);
        {2}
        const unsigned votes = __ballot_sync(~0u, {3} && row < own_rows);
        word = lane == turn ? votes : word;
      }}
      if (lane * 32 < own_rows) mask[first / 32 + lane] = word;
    }})",
                     parameters, turns, loads, cuda_expression(filter));
}

/// From a number, which makes a text that no cache has seen, to a downloaded result.
using FirstResult = std::function<std::vector<u32>(u32 novelty)>;

void compare_first_results(Trial& trial, const FirstResult& ours, const FirstResult& theirs) {
  constexpr std::size_t rounds = 9;
  std::random_device seeds;
  std::array<std::vector<double>, 2> times;
  for (std::size_t round = 0; round < rounds; ++round) {
    const u32 novelty = seeds() % (1U << 23);
    const auto timed = [&](const FirstResult& call, std::vector<double>& log) {
      const auto start = std::chrono::steady_clock::now();
      std::vector<u32> result = call(novelty);
      log.push_back(std::chrono::duration<double, std::micro>{std::chrono::steady_clock::now() - start}.count());
      return result;
    };
    if (timed(ours, times[0]) != timed(theirs, times[1])) throw std::runtime_error("the results differ");
  }
  for (std::vector<double>& side : times) std::ranges::sort(side);
  trial.report({times[0][rounds / 2], times[1][rounds / 2], "NVRTC", 3});
}

void time_first_filter(Trial& trial, const std::string& text) {
  constexpr u64 rows = 100'003;
  const Stream& stream = trial.stream();
  const Orders orders{trial, rows};
  const auto first_result = [&](u32 novelty, const auto& run) {
    const Buffer<u32> mask = stream.zeros<u32>(samples::parts_for(rows, 32));
    return run(samples::parse_filter(fmt::format("{} or quantity = {}", text, novelty), orders.table), mask);
  };
  const auto ours = [&](const samples::Filter& filter, Span<u32> mask) {
    samples::RowFilter{filter, orders.table}(stream, rows, mask);
    return stream.download(mask);
  };
  const auto theirs = [&](const samples::Filter& filter, Span<u32> mask) {
    const samples::Table& table = orders.table;
    const u32 turns = samples::RowFilter::turns_for(filter, table);
    stream.launch(nvrtc_kernel(stream.device(), cuda_filter(filter, orders, turns)),
                  {samples::parts_for(rows, 256 * turns), 256}, rows, mask, table[0].data, table[1].data, table[2].data,
                  table[3].data, table[4].data);
    return stream.download(mask);
  };
  compare_first_results(
      trial, [&](u32 novelty) { return first_result(novelty, ours); },
      [&](u32 novelty) { return first_result(novelty, theirs); });
}

void time_first_saxpy(Trial& trial) {
  const Stream& stream = trial.stream();
  const Span<f32> x = trial.input<f32>(256);
  const auto result_of = [&](const auto& saxpy) {
    const Buffer<f32> y = stream.zeros<f32>(x.size());
    stream.launch(saxpy, {.block = 256}, x, y, x.size());
    return stream.download(Span<u32>{AnySpan{y}});
  };
  const auto ours = [&](u32 a) {
    return result_of(kernel("saxpy", [a](Global<const f32> xs, Global<f32> ys, Value<u64> n) {
      Value i = global_index();
      if_ (i < n) { ys[i] = fma(static_cast<f32>(a), xs[i], ys[i]); }
    }));
  };
  const auto theirs = [&](u32 a) {
    return result_of(nvrtc_kernel(stream.device(), fmt::format(R"(
      extern "C" __global__ void entry(const float* xs, float* ys, size_t n) {{
        const size_t i = size_t{{blockIdx.x}} * blockDim.x + threadIdx.x;
        if (i < n) ys[i] = fmaf({}.0f, xs[i], ys[i]);
      }})",
                                                               a)));
  };
  compare_first_results(trial, ours, theirs);
}

const Rows first_result_rows{[] {
  add_row("first result/saxpy", time_first_saxpy);
  for (const NamedFilter& filter : filters) {
    add_row(fmt::format("first result/row filter/{}", filter.name),
            [=](Trial& trial) { time_first_filter(trial, filter.text); });
  }
}};

}  // namespace
}  // namespace ptxx::bench
