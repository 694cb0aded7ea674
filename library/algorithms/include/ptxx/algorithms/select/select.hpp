// Keeping some elements, in their order. An output may be shorter than the input: what does not fit is a data error,
// and the count is then the length that was needed. An output may be its input.
#pragma once

#include <ptxx/algorithms/select/counted.hpp>
#include <ptxx/algorithms/select/tuning.hpp>

namespace ptxx {
namespace algorithms {

void select_if(OnStream stream, const View& in, const View& out, const View& count, const Operator& predicate);
void select_flagged(OnStream stream, const View& in, const View& flags, const View& out, const View& count);
void unique(OnStream stream, const View& in, const View& out, const View& count);
void unique_by_key(OnStream stream, const View& keys, const View& values, const View& out_keys, const View& out_values,
                   const View& count);

}  // namespace algorithms

/// Copies the elements for which the predicate holds.
template <InputRange In, OutputRange Out, CountOutput Count, class Predicate>
void select_if(OnStream stream, const In& in, const Out& out, const Count& count, const Predicate& predicate) {
  using namespace algorithms;
  algorithms::select_if(stream, view_of(in), view_of(out), view_of(count), predicate_over<In>(predicate));
}

/// The same, but waits and returns the count.
template <InputRange In, OutputRange Out, class Predicate>
[[nodiscard]] u64 select_if(OnStream stream, const In& in, const Out& out, const Predicate& predicate) {
  return algorithms::awaited_count(stream, [&](Span<u64> count) { select_if(stream, in, out, count, predicate); });
}

/// Copies the elements whose flag is not zero.
template <InputRange In, InputRange Flags, OutputRange Out, CountOutput Count>
void select_flagged(OnStream stream, const In& in, const Flags& flags, const Out& out, const Count& count) {
  using namespace algorithms;
  static_assert(ScalarType<RangeValue<Flags>>, "ptxx: a flag must be a bool or a number");
  algorithms::select_flagged(stream, view_of(in), view_of(flags), view_of(out), view_of(count));
}

/// The same, but waits and returns the count.
template <InputRange In, InputRange Flags, OutputRange Out>
[[nodiscard]] u64 select_flagged(OnStream stream, const In& in, const Flags& flags, const Out& out) {
  return algorithms::awaited_count(stream, [&](Span<u64> count) { select_flagged(stream, in, flags, out, count); });
}

/// Copies the first element of each run of equal ones. Structs are equal when all their members are.
template <InputRange In, OutputRange Out, CountOutput Count>
void unique(OnStream stream, const In& in, const Out& out, const Count& count) {
  using namespace algorithms;
  algorithms::unique(stream, view_of(in), view_of(out), view_of(count));
}

/// The same, but waits and returns the count.
template <InputRange In, OutputRange Out>
[[nodiscard]] u64 unique(OnStream stream, const In& in, const Out& out) {
  return algorithms::awaited_count(stream, [&](Span<u64> count) { unique(stream, in, out, count); });
}

/// Copies the first key and the first value of each run of equal keys.
template <InputRange Keys, InputRange Values, OutputRange OutKeys, OutputRange OutValues, CountOutput Count>
void unique_by_key(OnStream stream, const Keys& keys, const Values& values, const OutKeys& out_keys,
                   const OutValues& out_values, const Count& count) {
  using namespace algorithms;
  algorithms::unique_by_key(stream, view_of(keys), view_of(values), view_of(out_keys), view_of(out_values),
                            view_of(count));
}

/// The same, but waits and returns the count.
template <InputRange Keys, InputRange Values, OutputRange OutKeys, OutputRange OutValues>
[[nodiscard]] u64 unique_by_key(OnStream stream, const Keys& keys, const Values& values, const OutKeys& out_keys,
                                const OutValues& out_values) {
  return algorithms::awaited_count(
      stream, [&](Span<u64> count) { unique_by_key(stream, keys, values, out_keys, out_values, count); });
}

}  // namespace ptxx
