// Splitting elements into two or three groups, each of which keeps its order.
#pragma once

#include <ptxx/algorithms/select/counted.hpp>
#include <ptxx/algorithms/select/tuning.hpp>

namespace ptxx {

/// How a partition into one output lays out the elements that are not chosen.
struct PartitionOptions {
  /// Backwards from the end, which spares a large input its second read.
  bool reverse_rest = false;
};

namespace algorithms {

void partition(OnStream stream, const View& in, const View& out, const View& count, const Operator& predicate,
               PartitionOptions options);
void partition_flagged(OnStream stream, const View& in, const View& flags, const View& out, const View& count,
                       PartitionOptions options);
void partition_copy(OnStream stream, const View& in, const View& selected, const View& rest, const View& count,
                    const Operator& predicate);
void partition(OnStream stream, const View& in, const View& firsts, const View& seconds, const View& rest,
               const View& counts, const Operator& is_first, const Operator& is_second);

}  // namespace algorithms

/// Writes the `count` elements for which the predicate holds, and after them the rest.
template <InputRange In, OutputRange Out, CountOutput Count, class Predicate>
void partition(OnStream stream, const In& in, const Out& out, const Count& count, const Predicate& predicate,
               PartitionOptions options = {}) {
  using namespace algorithms;
  algorithms::partition(stream, view_of(in), view_of(out), view_of(count), predicate_over<In>(predicate), options);
}

/// The same, but waits and returns the count.
template <InputRange In, OutputRange Out, class Predicate>
  requires(!InputRange<Predicate>)
[[nodiscard]] u64 partition(OnStream stream, const In& in, const Out& out, const Predicate& predicate,
                            PartitionOptions options = {}) {
  return algorithms::awaited_count(stream,
                                   [&](Span<u64> count) { partition(stream, in, out, count, predicate, options); });
}

/// Writes the `count` elements whose flag is not zero, and after them the rest.
template <InputRange In, InputRange Flags, OutputRange Out, CountOutput Count>
void partition_flagged(OnStream stream, const In& in, const Flags& flags, const Out& out, const Count& count,
                       PartitionOptions options = {}) {
  using namespace algorithms;
  static_assert(ScalarType<RangeValue<Flags>>, "ptxx: a flag must be a bool or a number");
  algorithms::partition_flagged(stream, view_of(in), view_of(flags), view_of(out), view_of(count), options);
}

/// The same, but waits and returns the count.
template <InputRange In, InputRange Flags, OutputRange Out>
[[nodiscard]] u64 partition_flagged(OnStream stream, const In& in, const Flags& flags, const Out& out,
                                    PartitionOptions options = {}) {
  return algorithms::awaited_count(stream,
                                   [&](Span<u64> count) { partition_flagged(stream, in, flags, out, count, options); });
}

/// Partitions into two outputs, reading the input once. An output too short for its group is a data error.
template <InputRange In, OutputRange Selected, OutputRange Rest, CountOutput Count, class Predicate>
void partition_copy(OnStream stream, const In& in, const Selected& selected, const Rest& rest, const Count& count,
                    const Predicate& predicate) {
  using namespace algorithms;
  algorithms::partition_copy(stream, view_of(in), view_of(selected), view_of(rest), view_of(count),
                             predicate_over<In>(predicate));
}

/// The same, but waits and returns the count.
template <InputRange In, OutputRange Selected, OutputRange Rest, class Predicate>
[[nodiscard]] u64 partition_copy(OnStream stream, const In& in, const Selected& selected, const Rest& rest,
                                 const Predicate& predicate) {
  return algorithms::awaited_count(
      stream, [&](Span<u64> count) { partition_copy(stream, in, selected, rest, count, predicate); });
}

/// Partitions into three outputs. An element that passes both tests is among the firsts. `counts` has two elements:
/// the numbers of firsts and of seconds.
template <InputRange In, OutputRange Firsts, OutputRange Seconds, OutputRange Rest, CountOutput Counts, class IsFirst,
          class IsSecond>
void partition(OnStream stream, const In& in, const Firsts& firsts, const Seconds& seconds, const Rest& rest,
               const Counts& counts, const IsFirst& is_first, const IsSecond& is_second) {
  using namespace algorithms;
  algorithms::partition(stream, view_of(in), view_of(firsts), view_of(seconds), view_of(rest), view_of(counts),
                        predicate_over<In>(is_first), predicate_over<In>(is_second));
}

}  // namespace ptxx
