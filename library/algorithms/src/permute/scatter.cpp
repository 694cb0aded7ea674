#include "permute/scatter.hpp"

namespace ptxx::algorithms {

void scatter(OnStream stream, const View& values, const View& indices, const View& out, IndexOptions options) {
  Plan plan{stream, "scatter"};
  plan.require_same_length(values, "values", indices, "indices");
  plan.require_usable({values, indices}, {out});
  if (indices.size == 0) { return; }
  const ScatterCall call{values, indices, out, {options, "scatter: an index is outside the output"}};
  if (scatters_atomically(out, Builtin::none)) {
    plan_atomic_scatter(plan, call, Builtin::none);
  } else {
    plan_wide_scatter(plan, call);
  }
  plan.run();
}

void scatter_reduce(OnStream stream, const View& values, const View& indices, const View& out, const Operator& op,
                    IndexOptions options) {
  Plan plan{stream, "scatter_reduce"};
  plan.require_same_length(values, "values", indices, "indices");
  plan.require_usable({values, indices}, {out}, {op});
  if (indices.size == 0) { return; }
  const ScatterCall call{values, indices, out, {options, "scatter_reduce: an index is outside the output"}};
  if (op.builtin() != Builtin::none && scatters_atomically(out, op.builtin())) {
    plan_atomic_scatter(plan, call, op.builtin());
  } else {
    plan_ordered_scatter(stream, plan, call, op);
  }
  plan.run();
}

}  // namespace ptxx::algorithms
