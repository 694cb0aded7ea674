// Filling, visiting indices, and differences of neighbours.
#pragma once

#include <ptxx/algorithms/base/views.hpp>

namespace ptxx {

/// Which neighbour `adjacent_difference` takes.
struct DifferenceOptions {
  /// `out[i] = op(in[i], in[i + 1])` instead, and the last element stays as it is.
  bool with_next = false;
};

namespace algorithms {

void fill(OnStream stream, const View& out, HostValue value);
void for_each_index(OnStream stream, u64 count, const Operator& function);
void adjacent_difference(OnStream stream, const View& in, const View& out, const Operator& op,
                         DifferenceOptions options);

}  // namespace algorithms

/// Sets every element to `value`.
template <OutputRange Out>
void fill(OnStream stream, const Out& out, const RangeValue<Out>& value) {
  algorithms::fill(stream, algorithms::view_of(out), algorithms::HostValue::of(value));
}

/// Calls `function` once with each `Value<u64>` from 0 up to `count`, in no order. It reaches memory through
/// `argument`, and must not wait for other threads.
template <class Function>
void for_each_index(OnStream stream, u64 count, const Function& function) {
  algorithms::for_each_index(stream, count, algorithms::Operator::of<void, u64>(function));
}

/// `out[0] = in[0]` and `out[i] = op(in[i], in[i - 1])`, in the output's type. The output may be the input.
template <InputRange In, OutputRange Out, class Op = BuiltinOperator<Builtin::minus>>
void adjacent_difference(OnStream stream, const In& in, const Out& out, const Op& op = {},
                         DifferenceOptions options = {}) {
  using namespace algorithms;
  using T = Accumulator<RangeValue<Out>>;
  static_assert(builtin_of<Op> == Builtin::none || ScalarType<T>,
                "ptxx: the operators in ops need scalars; write a lambda");
  algorithms::adjacent_difference(stream, view_of(in), view_of(out), Operator::of<T, T, T>(op), options);
}

}  // namespace ptxx
