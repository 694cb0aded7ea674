// Reductions and scans over runs of equal adjacent keys. Structs are equal when all their members are.
#pragma once

#include <ptxx/algorithms/select/counted.hpp>
#include <ptxx/algorithms/select/tuning.hpp>

namespace ptxx {
namespace algorithms {

void reduce_by_key(OnStream stream, const View& keys, const View& values, const View& out_keys, const View& out_values,
                   const View& count, const Operator& op);
void scan_by_key(OnStream stream, const View& keys, const View& values, const View& out, const Operator& op);
void exclusive_scan_by_key(OnStream stream, const View& keys, const View& values, const View& out, const Operator& op,
                           std::optional<HostValue> initial);

}  // namespace algorithms

/// Writes each run's first key, and its values combined in order, in the output's type. More runs than the outputs
/// hold are a data error.
template <InputRange Keys, InputRange Values, OutputRange OutKeys, OutputRange OutValues, CountOutput Count,
          class Op = algorithms::Plus>
void reduce_by_key(OnStream stream, const Keys& keys, const Values& values, const OutKeys& out_keys,
                   const OutValues& out_values, const Count& count, const Op& op = {}) {
  using namespace algorithms;
  algorithms::reduce_by_key(stream, view_of(keys), view_of(values), view_of(out_keys), view_of(out_values),
                            view_of(count), accumulating<RangeValue<OutValues>>(op));
}

/// The same, but waits and returns the number of runs.
template <InputRange Keys, InputRange Values, OutputRange OutKeys, OutputRange OutValues, class Op = algorithms::Plus>
  requires(!InputRange<Op>)
[[nodiscard]] u64 reduce_by_key(OnStream stream, const Keys& keys, const Values& values, const OutKeys& out_keys,
                                const OutValues& out_values, const Op& op = {}) {
  return algorithms::awaited_count(
      stream, [&](Span<u64> count) { reduce_by_key(stream, keys, values, out_keys, out_values, count, op); });
}

/// An inclusive scan of the values that starts afresh with each run. The output may be the values or the keys.
template <InputRange Keys, InputRange Values, OutputRange Out, class Op = algorithms::Plus>
void scan_by_key(OnStream stream, const Keys& keys, const Values& values, const Out& out, const Op& op = {}) {
  using namespace algorithms;
  algorithms::scan_by_key(stream, view_of(keys), view_of(values), view_of(out), accumulating<RangeValue<Out>>(op));
}

/// The exclusive form, in which each run starts with `initial`. Only an operator from `ops` can do without it.
template <InputRange Keys, InputRange Values, OutputRange Out, class Op = algorithms::Plus,
          class Initial = algorithms::Identity>
void exclusive_scan_by_key(OnStream stream, const Keys& keys, const Values& values, const Out& out, const Op& op = {},
                           const Initial& initial = {}) {
  using namespace algorithms;
  using T = RangeValue<Out>;
  algorithms::exclusive_scan_by_key(stream, view_of(keys), view_of(values), view_of(out), accumulating<T>(op),
                                    algorithms::Initial<T>{op, initial});
}

}  // namespace ptxx
