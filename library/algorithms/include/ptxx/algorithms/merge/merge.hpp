// Merging two sorted sequences.
#pragma once

#include <ptxx/algorithms/merge/ordering.hpp>

namespace ptxx {
namespace algorithms {

/// Each list has the keys, and then the values if there are any.
void merge(OnStream stream, std::string_view call, const std::vector<View>& a, const std::vector<View>& b,
           const std::vector<View>& out, const Operator& less);

}  // namespace algorithms

/// Merges two sequences that are sorted by `less`. Of equal keys, those of `a` come first.
template <InputRange A, InputRange B, OutputRange Out, class Less = Ascending>
void merge(OnStream stream, const A& a, const B& b, const Out& out, const Less& less = {}) {
  using namespace algorithms;
  static_assert(check_same_elements<A, B, Out>());
  algorithms::merge(stream, "merge", {view_of(a)}, {view_of(b)}, {view_of(out)}, ordering<RangeValue<A>>(less));
}

/// The same, and each value moves with its key.
template <InputRange AKeys, InputRange AValues, InputRange BKeys, InputRange BValues, OutputRange OutKeys,
          OutputRange OutValues, class Less = Ascending>
void merge_pairs(OnStream stream, const AKeys& a_keys, const AValues& a_values, const BKeys& b_keys,
                 const BValues& b_values, const OutKeys& out_keys, const OutValues& out_values, const Less& less = {}) {
  using namespace algorithms;
  static_assert(check_same_elements<AKeys, BKeys, OutKeys>() && check_same_elements<AValues, BValues, OutValues>());
  algorithms::merge(stream, "merge_pairs", {view_of(a_keys), view_of(a_values)}, {view_of(b_keys), view_of(b_values)},
                    {view_of(out_keys), view_of(out_values)}, ordering<RangeValue<AKeys>>(less));
}

}  // namespace ptxx
