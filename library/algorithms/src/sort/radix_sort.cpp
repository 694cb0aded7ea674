// Checks a sort, reduces it to one that moves plain records, and hands that to a strategy.
#include <fmt/core.h>

#include "sort/plain_records.hpp"

namespace ptxx::algorithms {
namespace {

bool plan_sort(Plan& plan, const HostOrder& order, Columns<SortColumn> columns, bool may_flip) {
  for (SortColumn& column : columns) { make_plain_bits(column); }
  const SortShape shape = sort_shape(order, columns);
  const SortJob job{order, std::move(columns), WithTuning<SortTuning>::or_else(sort_tuning(plan.device(), shape))};
  check_tuning(plan, job.tuning);
  const SortStrategy strategy = shape.bits == 0 ? SortStrategy::digits : job.tuning.strategy;
  if ((strategy == SortStrategy::ranks && plan_ranks(plan, job)) ||
      (strategy == SortStrategy::one_launch && plan_one_launch(plan, job)) ||
      (strategy == SortStrategy::two_levels && plan_two_levels(plan, job))) {
    return false;
  }
  return plan_digits(plan, job, may_flip);
}

}  // namespace

SortColumn SortColumn::in_place(const View& data) {
  return {data, data.kind == View::Kind::first ? data.parts.front() : data};
}

bool radix_sort(OnStream stream, std::string_view call, std::vector<SortColumn> given, const SortOptions& options) {
  Plan plan{stream, call};
  Columns<SortColumn> columns(std::move(given));
  const HostOrder order = checked_order(call, columns.keys().in, options);
  check_columns(plan, columns);
  if (columns.keys().in.size == 0) { return false; }

  bool flipped = false;
  plan_with_carried_values(plan, std::move(columns), [&](Columns<SortColumn> carried) {
    // A replay or a later trial must find the data where this call did.
    const bool may_flip = carried.keys().alternate && carried.values().alternate &&
                          carried.keys().in.kind == View::Kind::memory && !plan.stream().may_repeat();
    flipped = plan_sort(plan, order, std::move(carried), may_flip);
  });
  plan.run();
  return flipped && !plan.stream().is_recording();
}

void argsort(OnStream stream, const View& keys, const View& indices, const SortOptions& options) {
  Plan plan{stream, "argsort"};
  const HostOrder order = checked_order("argsort", keys, options);
  plan.require_same_length(keys, "keys", indices, "indices");
  plan.require_usable({keys}, {indices});
  if (keys.size == 0) { return; }
  const Scalar index = indices.element.scalar();
  plan.require_positions(indices, keys.size - 1);
  const View positions = View::counting(integer_of_size(size_of(index)), keys.size);
  plan_sort(plan, order, {{keys, plan.scratch(keys.element, keys.size)}, {positions, indices}}, false);
  plan.run();
}

void check_double_buffer(const AnySpan& first, const AnySpan& second, u64 element_bytes, i64 selector) {
  const auto fail = [](ErrorKind kind, const std::string& message) { throw Error{kind, "DoubleBuffer: " + message}; };
  if (selector != 0 && selector != 1) {
    fail(ErrorKind::configuration, fmt::format("the selector is {}; it must be 0 or 1", selector));
  }
  if (first.size_bytes() != second.size_bytes()) {
    fail(ErrorKind::length, fmt::format("the halves have {} and {} elements; the lengths must match",
                                        first.size_bytes() / element_bytes, second.size_bytes() / element_bytes));
  }
  if (first.on_other_device_than(second)) {
    fail(ErrorKind::device, "the halves are on different devices; allocate both from one device's streams");
  }
  if (first.overlaps(second)) { fail(ErrorKind::configuration, "the halves overlap; give each memory of its own"); }
}

}  // namespace ptxx::algorithms
