// Counting elements and finding their positions. The lowest position wins, and finding nothing gives the length.
#pragma once

#include <ptxx/algorithms/select/counted.hpp>

namespace ptxx {

/// The shape of a search's kernel. See `WithTuning`.
struct FindTuning {
  u32 threads = 256;
  /// The runs of up to 16 bytes that each thread loads at once.
  u32 rows = 4;
  /// Bounds the grid.
  u32 blocks_per_multiprocessor = 8;
};

namespace algorithms {

void count_if(OnStream stream, const View& in, const View& count, const Operator& predicate);
void find_if(OnStream stream, const View& in, const View& position, const Operator& predicate);
/// `extreme` is `Builtin::minimum` or `Builtin::maximum`.
void find_extreme(OnStream stream, const View& in, const View& position, Builtin extreme);

}  // namespace algorithms

/// Counts the elements for which the predicate holds.
template <InputRange In, CountOutput Count, class Predicate>
void count_if(OnStream stream, const In& in, const Count& count, const Predicate& predicate) {
  using namespace algorithms;
  algorithms::count_if(stream, view_of(in), view_of(count), predicate_over<In>(predicate));
}

/// The same, but waits and returns the count.
template <InputRange In, class Predicate>
[[nodiscard]] u64 count_if(OnStream stream, const In& in, const Predicate& predicate) {
  return algorithms::awaited_count(stream, [&](Span<u64> count) { count_if(stream, in, count, predicate); });
}

/// Finds the first element for which the predicate holds, and stops reading soon after it.
template <InputRange In, CountOutput Position, class Predicate>
void find_if(OnStream stream, const In& in, const Position& position, const Predicate& predicate) {
  using namespace algorithms;
  algorithms::find_if(stream, view_of(in), view_of(position), predicate_over<In>(predicate));
}

/// The same, but waits and returns the position.
template <InputRange In, class Predicate>
[[nodiscard]] u64 find_if(OnStream stream, const In& in, const Predicate& predicate) {
  return algorithms::awaited_count(stream, [&](Span<u64> position) { find_if(stream, in, position, predicate); });
}

/// Finds the first NaN, or else the first of the least elements.
template <InputRange In, CountOutput Position>
void arg_min(OnStream stream, const In& in, const Position& position) {
  static_assert(ScalarType<RangeValue<In>>, "ptxx: arg_min needs scalars; choose a member with mapped");
  algorithms::find_extreme(stream, algorithms::view_of(in), algorithms::view_of(position), Builtin::minimum);
}

/// The same, but waits and returns the position.
template <InputRange In>
[[nodiscard]] u64 arg_min(OnStream stream, const In& in) {
  return algorithms::awaited_count(stream, [&](Span<u64> position) { arg_min(stream, in, position); });
}

/// Finds the first NaN, or else the first of the greatest elements.
template <InputRange In, CountOutput Position>
void arg_max(OnStream stream, const In& in, const Position& position) {
  static_assert(ScalarType<RangeValue<In>>, "ptxx: arg_max needs scalars; choose a member with mapped");
  algorithms::find_extreme(stream, algorithms::view_of(in), algorithms::view_of(position), Builtin::maximum);
}

/// The same, but waits and returns the position.
template <InputRange In>
[[nodiscard]] u64 arg_max(OnStream stream, const In& in) {
  return algorithms::awaited_count(stream, [&](Span<u64> position) { arg_max(stream, in, position); });
}

}  // namespace ptxx
