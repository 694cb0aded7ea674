// Run-length coding. What does not fit in an output is a data error, and the count is then the length that was needed.
#pragma once

#include <ptxx/algorithms/select/counted.hpp>
#include <ptxx/algorithms/select/tuning.hpp>

namespace ptxx {
namespace algorithms {

void run_length_encode(OnStream stream, const View& in, const View& out_values, const View& out_lengths,
                       const View& count);
void repeated_runs(OnStream stream, const View& in, const View& out_offsets, const View& out_lengths,
                   const View& count);
void run_length_decode(OnStream stream, const View& values, const View& lengths, const View& out, const View& count);

}  // namespace algorithms

/// Writes the first element and the length of each run of equal ones. A length that its type cannot hold is a data
/// error.
template <InputRange In, OutputRange Values, IntegerOutput Lengths, CountOutput Count>
void run_length_encode(OnStream stream, const In& in, const Values& out_values, const Lengths& out_lengths,
                       const Count& count) {
  using namespace algorithms;
  algorithms::run_length_encode(stream, view_of(in), view_of(out_values), view_of(out_lengths), view_of(count));
}

/// The same, but waits and returns the number of runs.
template <InputRange In, OutputRange Values, IntegerOutput Lengths>
[[nodiscard]] u64 run_length_encode(OnStream stream, const In& in, const Values& out_values,
                                    const Lengths& out_lengths) {
  return algorithms::awaited_count(
      stream, [&](Span<u64> count) { run_length_encode(stream, in, out_values, out_lengths, count); });
}

/// Writes the position and the length of each run of two or more equal elements.
template <InputRange In, IntegerOutput Offsets, IntegerOutput Lengths, CountOutput Count>
void repeated_runs(OnStream stream, const In& in, const Offsets& out_offsets, const Lengths& out_lengths,
                   const Count& count) {
  using namespace algorithms;
  algorithms::repeated_runs(stream, view_of(in), view_of(out_offsets), view_of(out_lengths), view_of(count));
}

/// The same, but waits and returns the number of such runs.
template <InputRange In, IntegerOutput Offsets, IntegerOutput Lengths>
[[nodiscard]] u64 repeated_runs(OnStream stream, const In& in, const Offsets& out_offsets, const Lengths& out_lengths) {
  return algorithms::awaited_count(
      stream, [&](Span<u64> count) { repeated_runs(stream, in, out_offsets, out_lengths, count); });
}

/// Writes each value as many times as its length says, and their number. A negative length is a data error.
template <InputRange Values, IntegerRange Lengths, OutputRange Out, CountOutput Count>
void run_length_decode(OnStream stream, const Values& values, const Lengths& lengths, const Out& out,
                       const Count& count) {
  using namespace algorithms;
  algorithms::run_length_decode(stream, view_of(values), view_of(lengths), view_of(out), view_of(count));
}

/// The same, but waits and returns the number of elements.
template <InputRange Values, IntegerRange Lengths, OutputRange Out>
[[nodiscard]] u64 run_length_decode(OnStream stream, const Values& values, const Lengths& lengths, const Out& out) {
  return algorithms::awaited_count(stream,
                                   [&](Span<u64> count) { run_length_decode(stream, values, lengths, out, count); });
}

}  // namespace ptxx
