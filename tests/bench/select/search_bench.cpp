#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/search/search.hpp>

#include "bench/select/rows.hpp"

namespace ptxx::bench {
namespace {

Comparison finding_least(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<u32>(trial, draw);
  const auto position = trial.outputs<u64>(1);
  return {.bytes = 4 * n,
          .ptxx = [=](Stream& stream) { arg_min(stream, in, position.ours); },
          .peer = peers::arg_min(in, position.theirs)};
}

Comparison finding_greatest(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<f32>(trial, draw);
  const auto position = trial.outputs<u64>(1);
  return {.bytes = 4 * n,
          .ptxx = [=](Stream& stream) { arg_max(stream, in, position.ours); },
          .peer = peers::arg_max(in, position.theirs)};
}

Comparison counting_odd(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<u32>(trial, draw);
  const auto count = trial.outputs<u64>(1);
  return {.bytes = 4 * n,
          .ptxx = [=](Stream& stream) { count_if(stream, in, count.ours, is_odd); },
          .peer = peers::count_odd(in, count.theirs)};
}

// Both sides wait for the position.
Comparison finding_middle(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = trial.input<u32>(n, {Distribution::counting}, draw.offset);
  const auto wanted = static_cast<u32>(n / 2);
  const auto found = std::make_shared<std::array<u64, 2>>();
  return {.bytes = 2 * n,
          .ptxx =
              [=](Stream& stream) {
                found->front() = find_if(stream, in, [=](Value<u32> x) { return x == argument(wanted); });
              },
          .peer = peers::find(in, wanted, found->back()),
          .check = [=] { return found->front() == found->back(); }};
}

const Rows search_rows{[] {
  add_call("arg_min/u32", "uniform", finding_least);
  add_sizes("arg_max/f32/sorted", finding_greatest, {.pattern = {Distribution::sorted}});
  add_wide({.name = "arg_max/f32", .distributions = {Distribution::normal, Distribution::sorted}}, finding_greatest);
  add_call("count_if/u32", "half", counting_odd);
  add_sizes("find_if/u32/middle", finding_middle);
  add_wide({.name = "find_if/u32", .waits = true}, finding_middle);
}};

}  // namespace
}  // namespace ptxx::bench
