// Stable sorts of any type under any comparator.
#pragma once

#include <ptxx/algorithms/merge/ordering.hpp>
#include <ptxx/algorithms/sort/radix_sort.hpp>

namespace ptxx {
namespace algorithms {

/// Sorts the keys, and the values if there is a second column.
void merge_sort(OnStream stream, std::string_view call, std::vector<SortColumn> columns, const Operator& less);

/// An output, or the `first` elements of one.
template <class R>
concept Rearrangeable = is_sortable_in_place<R>;

}  // namespace algorithms

/// Sorts in place. Equal keys keep their order.
template <algorithms::Rearrangeable Keys, algorithms::ComparatorArgument Less = Ascending>
void merge_sort(OnStream stream, const Keys& keys, const Less& less = {}) {
  using namespace algorithms;
  algorithms::merge_sort(stream, "merge_sort", {SortColumn::in_place(view_of(keys))}, ordering<RangeValue<Keys>>(less));
}

/// Sorts into `out`, and leaves `in` as it is unless they are the same.
template <InputRange In, OutputRange Out, class Less = Ascending>
void merge_sort(OnStream stream, const In& in, const Out& out, const Less& less = {}) {
  using namespace algorithms;
  static_assert(check_same_elements<In, Out>());
  algorithms::merge_sort(stream, "merge_sort", {{view_of(in), view_of(out), {}}}, ordering<RangeValue<In>>(less));
}

/// Sorts the keys in place, and moves each value with its key.
template <algorithms::Rearrangeable Keys, algorithms::Rearrangeable Values, class Less = Ascending>
void merge_sort_pairs(OnStream stream, const Keys& keys, const Values& values, const Less& less = {}) {
  using namespace algorithms;
  algorithms::merge_sort(stream, "merge_sort_pairs", {SortColumn::in_place(view_of(keys)), column_of(values)},
                         ordering<RangeValue<Keys>>(less));
}

/// The same into other memory.
template <InputRange Keys, InputRange Values, OutputRange OutKeys, OutputRange OutValues, class Less = Ascending>
void merge_sort_pairs(OnStream stream, const Keys& keys, const Values& values, const OutKeys& out_keys,
                      const OutValues& out_values, const Less& less = {}) {
  using namespace algorithms;
  static_assert(check_same_elements<Keys, OutKeys>());
  algorithms::merge_sort(stream, "merge_sort_pairs",
                         {{view_of(keys), view_of(out_keys), {}}, column_of(values, out_values)},
                         ordering<RangeValue<Keys>>(less));
}

}  // namespace ptxx
