#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/elementwise/elementwise.hpp>
#include <ptxx/algorithms/transform/transform.hpp>

#include "bench/select/rows.hpp"

namespace ptxx::bench {
namespace {

template <class T>
Comparison filling(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto out = trial.outputs<T>(n, 0, draw.offset);
  return {.bytes = sizeof(T) * n,
          .ptxx = [=](Stream& stream) { fill(stream, out.ours, 7); },
          .peer = peers::fill(out.theirs, 7)};
}

Comparison numbering(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto out = trial.outputs<u32>(n, 0, draw.offset);
  const auto store_index = [=](Value<u64> i) { argument(out.ours)[i] = convert<u32>(i); };
  return {.bytes = 4 * n,
          .ptxx = [=](Stream& stream) { for_each_index(stream, n, store_index); },
          .peer = peers::for_each_index(out.theirs)};
}

Comparison differencing(Trial& trial, const Draw& draw) {
  const u64 n = draw.size;
  const auto in = drawn<u32>(trial, draw);
  const auto out = trial.outputs<u32>(n, 0, draw.offset);
  return {.bytes = 8 * n,
          .ptxx = [=](Stream& stream) { adjacent_difference(stream, in, out.ours); },
          .peer = peers::adjacent_difference(in, out.theirs)};
}

void add_shape_sweeps(const std::string& name, const Setup& setup) {
  Named<TransformTuning> shapes;
  for (const u32 threads : {128U, 256U, 512U}) {
    for (const u32 rows : {1U, 2U, 4U, 8U}) {
      shapes.push_back({fmt::format("{}x{}", threads, rows), {threads, rows}});
    }
  }
  for (const u64 offset : {0U, 14U}) {
    add_tuning_sweep(
        fmt::format("{}/offset {}", name, offset), [=](Trial& trial) { return setup(trial, {1 << 27, offset}); },
        shapes);
  }
}

const Rows elementwise_rows{[] {
  const std::vector<std::pair<std::string, Setup>> calls{
      {"fill/u32", filling<u32>}, {"for_each_index/u32", numbering}, {"adjacent_difference/u32", differencing}};
  for (const auto& [name, setup] : calls) {
    add_sizes(name, setup);
    add_odd_sizes(name + "/unaligned", setup, {.offset = 1});
    add_wide({name}, setup);
    add_shape_sweeps(name, setup);
  }
  add_wide({"fill/u8"}, filling<u8>);
}};

}  // namespace
}  // namespace ptxx::bench
