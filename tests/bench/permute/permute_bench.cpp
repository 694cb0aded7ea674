#include "bench/tuning_sweep.hpp"
#include "bench/wide.hpp"

#include <ptxx/algorithms/permute/permute.hpp>

namespace ptxx::bench {
namespace {

constexpr u64 large = u64{1} << 28;
constexpr u64 medium = u64{1} << 24;
// These calls may take what scratch they need, since they fall back without it.
constexpr double any_scratch = 8;

using Make = Comparison (*)(Trial&, u64 n, peers::Pattern, u64 offset);

template <class T>
Comparison gather_of(Trial& trial, u64 n, peers::Pattern pattern, u64 offset) {
  const auto source = trial.input<T>(n);
  const auto indices = trial.input<u32>(n, pattern, offset);
  const auto out = trial.outputs<T>(n, 0, offset);
  return {.bytes = n * (2 * sizeof(T) + sizeof(u32)),
          .ptxx = [=](Stream& stream) { gather(stream, source, indices, out.ours); },
          .peer = peers::gather(source, indices, out.theirs),
          .scratch_share = any_scratch};
}

// Equal indices get equal values, so that it does not matter which wins.
template <class T>
Comparison scatter_of(Trial& trial, u64 n, peers::Pattern pattern, u64 offset) {
  const auto table = trial.input<T>(n);
  const auto indices = trial.input<u32>(n, pattern, offset);
  const auto values = trial.allocate<T>(n);
  trial.run(peers::gather(table, indices, values));
  const auto out = trial.outputs<T>(n, 0, offset);
  return {.bytes = n * (2 * sizeof(T) + sizeof(u32)),
          .ptxx = [=](Stream& stream) { scatter(stream, values, indices, out.ours); },
          .peer = peers::scatter(values, indices, out.theirs),
          .scratch_share = any_scratch};
}

Comparison scatter_sum_of(Trial& trial, u64 n, peers::Pattern pattern, u64 offset) {
  const auto values = trial.input<u32>(n);
  const auto indices = trial.input<u32>(n, pattern, offset);
  const auto out = trial.outputs<u32>(n);
  return {.bytes = n * 4 * sizeof(u32),
          .ptxx = [=](Stream& stream) { scatter_reduce(stream, values, indices, out.ours, ops::plus); },
          .peer = peers::scatter_add(values, indices, out.theirs),
          .scratch_share = any_scratch};
}

// `window` keeps a permutation local.
void add_permute_row(std::string_view call, Make make, u64 n, Distribution distribution, double target = 0,
                     u64 window = 0) {
  const std::string within = window != 0 ? " within " + size_name(window) : "";
  add_row(fmt::format("{}/{}{}/{}", call, name_of(distribution), within, size_name(n)), [=](Trial& trial) {
    Comparison comparison = make(trial, n, {distribution, n, window}, 0);
    comparison.target = target;
    trial.compare(comparison);
  });
}

void add_other_rows(std::string_view call, Make make) {
  for (const u64 n : {medium, large}) {
    add_permute_row(call, make, n, Distribution::counting);
    add_permute_row(call, make, n, Distribution::zipf);
    for (const u64 window : {1U << 12, 1U << 20}) add_permute_row(call, make, n, Distribution::permutation, 0, window);
  }
  for (const u64 n : {1'003U, 300'007U, 6'000'011U, 12'000'017U, 100'000'007U}) {
    add_permute_row(call, make, n, Distribution::uniform);
  }
  for (const Distribution distribution : {Distribution::sorted, Distribution::constant, Distribution::few_distinct}) {
    add_permute_row(call, make, 50'000'017, distribution);
  }
}

template <class Tuning>
void add_permute_sweep(std::string_view call, Make make, u64 n, Distribution distribution,
                       const Named<Tuning>& tunings) {
  add_tuning_sweep(
      fmt::format("{}/{}/{}", call, name_of(distribution), size_name(n)),
      [=](Trial& trial) { return make(trial, n, {distribution, n}, 0); }, tunings);
}

void add_sweeps() {
  std::vector<std::pair<std::string, PermuteTuning>> direct;
  for (const u32 threads : {128U, 256U, 512U}) {
    for (const u32 items : {1U, 2U, 4U}) direct.push_back({fmt::format("{} x {}", threads, items), {threads, items}});
  }
  std::vector<std::pair<std::string, PartitionTuning>> shapes;
  for (const auto& [threads, items, blocks] : {std::array{512U, 16U, 2U}, {512U, 32U, 1U}, {1024U, 16U, 1U}}) {
    shapes.push_back({fmt::format("{} x {}, {} blocks", threads, items, blocks), {threads, items, blocks}});
  }
  auto fetches = shapes;
  for (const auto& [lanes, items] : {std::pair{16U, 6U}, {32U, 3U}, {32U, 9U}}) {
    fetches.push_back({fmt::format("fetch {} x {}", lanes, items), {.fetch_lanes = lanes, .fetch_items = items}});
  }
  for (const u64 n : {medium, large}) {
    add_permute_sweep("gather/u32", gather_of<u32>, n, Distribution::counting, direct);
    add_permute_sweep("scatter/u32", scatter_of<u32>, n, Distribution::counting, direct);
    add_permute_sweep("gather/u32", gather_of<u32>, n, Distribution::permutation, fetches);
    add_permute_sweep("scatter/u32", scatter_of<u32>, n, Distribution::permutation, shapes);
  }
}

void add_wide_permute(const std::string& name, Make make) {
  add_wide(
      {.name = name,
       .largest = 500'000'000,
       .distributions = {Distribution::uniform, Distribution::permutation, Distribution::zipf, Distribution::sorted,
                         Distribution::reversed, Distribution::few_distinct, Distribution::normal}},
      [=](Trial& trial, const Draw& draw) {
        return make(trial, draw.size, {draw.pattern.distribution, draw.size, 0, draw.pattern.seed}, draw.offset);
      });
}

const Rows permute_rows{[] {
  add_permute_row("gather/u32", gather_of<u32>, medium, Distribution::permutation, 1.2);
  add_permute_row("gather/u32", gather_of<u32>, large, Distribution::permutation, 1.5);
  add_permute_row("scatter/u32", scatter_of<u32>, medium, Distribution::permutation, 2.5);
  add_permute_row("scatter/u32", scatter_of<u32>, large, Distribution::permutation, 4);
  add_other_rows("gather/u32", gather_of<u32>);
  add_other_rows("scatter/u32", scatter_of<u32>);
  for (const Distribution distribution : {Distribution::uniform, Distribution::sorted}) {
    constexpr u64 n = 100'000'007;
    add_permute_row("gather/u8", gather_of<u8>, n, distribution);
    add_permute_row("gather/u64", gather_of<u64>, n, distribution);
    add_permute_row("scatter/u8", scatter_of<u8>, n, distribution);
    add_permute_row("scatter/u64", scatter_of<u64>, n, distribution);
    add_permute_row("scatter_reduce/u32", scatter_sum_of, n, distribution);
  }
  add_permute_row("scatter_reduce/u32", scatter_sum_of, 300'007, Distribution::uniform);
  add_permute_row("scatter_reduce/u32", scatter_sum_of, 400'009, Distribution::few_distinct);
  add_permute_row("scatter_reduce/u32", scatter_sum_of, medium, Distribution::zipf);
  add_permute_row("scatter_reduce/u32", scatter_sum_of, medium, Distribution::constant);
  add_sweeps();
  add_wide_permute("gather/u8", gather_of<u8>);
  add_wide_permute("gather/u32", gather_of<u32>);
  add_wide_permute("gather/u64", gather_of<u64>);
  add_wide_permute("scatter/u8", scatter_of<u8>);
  add_wide_permute("scatter/u32", scatter_of<u32>);
  add_wide_permute("scatter/u64", scatter_of<u64>);
  add_wide_permute("scatter_reduce/u32", scatter_sum_of);
}};

}  // namespace
}  // namespace ptxx::bench
