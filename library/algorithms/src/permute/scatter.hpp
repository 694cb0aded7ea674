// The strategies behind `scatter` and `scatter_reduce`.
#pragma once

#include "permute/indices.hpp"

namespace ptxx::algorithms {

// The arguments of a call, which have been checked.
struct ScatterCall {
  const View& values;
  const View& indices;
  const View& out;
  BadIndexError error;
};

// Whether one atomic operation can update an element of `out`. `Builtin::none` stands for replacing it.
bool scatters_atomically(const View& out, Builtin op);
void plan_atomic_scatter(Plan& plan, const ScatterCall& call, Builtin op);
// Adds the grouping kernel if it may repay and its memory is to be had. Returns the word that says whether it ran.
std::optional<Span<u32>> plan_scatter_by_windows(Plan& plan, const ScatterCall& call, Builtin op);

// For elements that take several stores: the values first agree on who writes each.
void plan_wide_scatter(Plan& plan, const ScatterCall& call);

// For any operator and element: sorts by index, and folds each index's values in their order.
void plan_ordered_scatter(OnStream stream, Plan& plan, const ScatterCall& call, const Operator& op);

// The indices of a scatter, as many as both inputs have on the device.
inline DeviceIndices scatter_indices(const DeviceView& values, const DeviceView& indices, const Value<u64>& out_size,
                                     BadIndexError error) {
  return {indices, min(values.size(), indices.size()), out_size, error};
}

}  // namespace ptxx::algorithms
