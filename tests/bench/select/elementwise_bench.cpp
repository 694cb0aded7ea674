#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/elementwise/elementwise.hpp>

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

const Rows elementwise_rows{[] {
  const std::vector<std::pair<std::string, Setup>> calls{
      {"fill/u32", filling<u32>}, {"for_each_index/u32", numbering}, {"adjacent_difference/u32", differencing}};
  for (const auto& [name, setup] : calls) {
    add_sizes(name, setup);
    add_odd_sizes(name + "/unaligned", setup, {.offset = 1});
    add_wide({name}, setup);
  }
  add_wide({"fill/u8"}, filling<u8>);
}};

}  // namespace
}  // namespace ptxx::bench
