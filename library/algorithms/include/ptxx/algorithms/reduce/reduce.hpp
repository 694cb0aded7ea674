// Reduction of a whole sequence.
#pragma once

#include <ptxx/algorithms/base/views.hpp>

namespace ptxx {

/// The shape of the reduction's kernel. See `WithTuning`.
struct ReduceTuning {
  u32 threads = 512;
  /// The runs of up to 16 bytes that each thread loads at once.
  u32 rows = 2;
  /// Bounds the grid.
  u32 blocks_per_multiprocessor = 2;
};

namespace algorithms {

void reduce(OnStream stream, const View& in, const View& out, const Operator& op, std::optional<HostValue> initial);

/// The type that `reduce` returns: a sum is 64 bits wide if it is of integers, and at least an `f32` otherwise.
template <class T, class Op>
using Reduced = std::conditional_t<
    builtin_of<Op> != Builtin::plus, T,
    std::conditional_t<std::is_integral_v<T>, std::conditional_t<std::is_signed_v<T>, i64, u64>, Accumulator<T>>>;

}  // namespace algorithms

/// Combines `initial` and the elements, in order, into the one element of `out`, in that element's type.
/// The operator must be associative. Only one from `ops` can do without `initial`.
template <InputRange In, OutputRange Out, class Op = algorithms::Plus, class Initial = algorithms::Identity>
void reduce(OnStream stream, const In& in, const Out& out, const Op& op = {}, const Initial& initial = {}) {
  using namespace algorithms;
  using T = RangeValue<Out>;
  algorithms::reduce(stream, view_of(in), view_of(out), accumulating<T>(op), algorithms::Initial<T>{op, initial});
}

/// The same, but waits and returns the result.
template <InputRange In, class Op = algorithms::Plus, class Initial = algorithms::Identity>
  requires(!InputRange<Op>)
[[nodiscard]] auto reduce(OnStream stream, const In& in, const Op& op = {}, const Initial& initial = {}) {
  const auto result = stream.stream.reply<algorithms::Reduced<RangeValue<In>, Op>>();
  reduce(stream, in, result, op, initial);
  return stream.stream.download_value(result);
}

}  // namespace ptxx
