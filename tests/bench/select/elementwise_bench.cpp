#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/elementwise/elementwise.hpp>

#include "bench/select/rows.hpp"

namespace ptxx::bench {
namespace {

Comparison filling(Trial& trial, u64 n) {
  const auto out = trial.outputs<u32>(n);
  return {
      .bytes = 4 * n, .ptxx = [=](Stream& stream) { fill(stream, out.ours, 7); }, .peer = peers::fill(out.theirs, 7)};
}

Comparison numbering(Trial& trial, u64 n) {
  const auto out = trial.outputs<u32>(n);
  const auto store_index = [=](Value<u64> i) { argument(out.ours)[i] = convert<u32>(i); };
  return {.bytes = 4 * n,
          .ptxx = [=](Stream& stream) { for_each_index(stream, n, store_index); },
          .peer = peers::for_each_index(out.theirs)};
}

Comparison differencing(Trial& trial, u64 n) {
  const auto in = trial.input<u32>(n);
  const auto out = trial.outputs<u32>(n);
  return {.bytes = 8 * n,
          .ptxx = [=](Stream& stream) { adjacent_difference(stream, in, out.ours); },
          .peer = peers::adjacent_difference(in, out.theirs)};
}

const Rows elementwise_rows{[] {
  add_sizes("fill/u32", filling);
  add_sizes("for_each_index/u32", numbering);
  add_sizes("adjacent_difference/u32", differencing);
}};

}  // namespace
}  // namespace ptxx::bench
