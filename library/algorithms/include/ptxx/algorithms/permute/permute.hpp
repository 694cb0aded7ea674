// Moving elements by index.
#pragma once

#include <ptxx/algorithms/base/views.hpp>
#include <ptxx/algorithms/permute/tuning.hpp>

namespace ptxx {

/// How `gather`, `scatter` and `scatter_reduce` treat their indices.
struct IndexOptions {
  /// Whether an index that is negative or too large goes without a data error.
  bool ignore_bad_indices = false;
};

namespace algorithms {

void gather(OnStream stream, const View& source, const View& indices, const View& out, IndexOptions options);
void scatter(OnStream stream, const View& values, const View& indices, const View& out, IndexOptions options);
void scatter_reduce(OnStream stream, const View& values, const View& indices, const View& out, const Operator& op,
                    IndexOptions options);

template <class From, class Index, class To>
constexpr bool check_permute() {
  static_assert(std::integral<Index> && !std::same_as<Index, bool>, "ptxx: indices must be integers");
  static_assert(std::same_as<From, To> || (ScalarType<From> && ScalarType<To>),
                "ptxx: only scalars convert to the output's type; write mapped(in, f)");
  return true;
}

}  // namespace algorithms

/// `out[i] = source[indices[i]]`. A bad index writes zero, and is a data error.
template <InputRange Source, InputRange Indices, OutputRange Out>
void gather(OnStream stream, const Source& source, const Indices& indices, const Out& out, IndexOptions options = {}) {
  using namespace algorithms;
  static_assert(check_permute<RangeValue<Source>, RangeValue<Indices>, RangeValue<Out>>());
  algorithms::gather(stream, view_of(source), view_of(indices), view_of(out), options);
}

/// `out[indices[i]] = values[i]`; other elements keep their contents. Of equal indices any one wins, whole. A bad
/// index is skipped, and is a data error.
template <InputRange Values, InputRange Indices, OutputRange Out>
void scatter(OnStream stream, const Values& values, const Indices& indices, const Out& out, IndexOptions options = {}) {
  using namespace algorithms;
  static_assert(check_permute<RangeValue<Values>, RangeValue<Indices>, RangeValue<Out>>());
  algorithms::scatter(stream, view_of(values), view_of(indices), view_of(out), options);
}

/// `out[indices[i]] = op(out[indices[i]], values[i])` for each `i` in order, in the output's type. The operator must
/// be associative. A bad index is skipped, and is a data error.
template <InputRange Values, InputRange Indices, OutputRange Out, class Op>
void scatter_reduce(OnStream stream, const Values& values, const Indices& indices, const Out& out, const Op& op,
                    IndexOptions options = {}) {
  using namespace algorithms;
  static_assert(check_permute<RangeValue<Values>, RangeValue<Indices>, RangeValue<Out>>());
  algorithms::scatter_reduce(stream, view_of(values), view_of(indices), view_of(out), accumulating<RangeValue<Out>>(op),
                             options);
}

}  // namespace ptxx
