// Checks a sort, reduces it to one that moves plain records, and hands that to a strategy.
#include <fmt/core.h>

#include <algorithm>

#include "sort/job.hpp"

namespace ptxx::algorithms {
namespace {

// Larger values are moved only once, by the order of their indices.
constexpr u32 widest_carried_value = 16;

// The largest power of two, up to 16, that divides the element's size and every address of the column.
u32 common_alignment(const SortColumn& column) {
  u64 bits = column.out.element.size() | column.out.memory.address() | column.in.memory.address();
  if (column.alternate) { bits |= column.alternate->memory.address(); }
  return access_alignment(bits);
}

// The same memory as elements of another layout. A lazy view stays as it is.
SortColumn retyped(SortColumn column, Layout layout) {
  const auto retype = [&](View& view) {
    if (view.kind == View::Kind::memory) { view = View::of_memory(layout, view.memory); }
  };
  retype(column.in);
  retype(column.out);
  if (column.alternate) { retype(*column.alternate); }
  return column;
}

// Types of one size share their kernels.
SortColumn as_plain_bits(const SortColumn& column) {
  const u32 size = column.out.element.size();
  const u32 alignment = common_alignment(column);
  return retyped(column,
                 size == alignment && size <= sizeof(u64) ? integer_of_size(size) : Layout::opaque(size, alignment));
}

bool plan_sort(Plan& plan, const HostOrder& order, const Columns<SortColumn>& given, bool may_flip) {
  const Columns<SortColumn> columns = given.map(as_plain_bits);
  const SortShape shape{columns.keys().in.size, size_of(order.key),
                        columns.has_values() ? columns.values().out.element.size() : 0, order.bits.size(),
                        is_float(order.key)};
  const SortJob job{order, columns, WithTuning<SortTuning>::or_else(sort_tuning(plan.device(), shape))};
  check_tuning(plan, job.tuning);
  const SortStrategy strategy = shape.bits == 0 ? SortStrategy::digits : job.tuning.strategy;
  if ((strategy == SortStrategy::one_block && plan_one_block(plan, job)) ||
      (strategy == SortStrategy::one_launch && plan_one_launch(plan, job)) ||
      (strategy == SortStrategy::two_levels && plan_two_levels(plan, job))) {
    return false;
  }
  return plan_digits(plan, job, may_flip);
}

// Copies values, each of which is `words` elements of the views. With `indices`, value `i` comes from `indices[i]`.
void move_values(const DeviceView& keys, const DeviceView& in, const std::optional<AnyPointer>& indices,
                 const DeviceView& out, u32 words) {
  for (const Value word : grid_stride(min(keys.size() * words, in.size()))) {
    const Value<u64> from = indices ? Value<u64>{convert<u64>((*indices)[word / words]) * words + word % words} : word;
    out.write(word, bit_cast(in.read(from), out.element()));
  }
}

void plan_sort_by_indices(Plan& plan, const HostOrder& order, const SortColumn& keys, SortColumn values) {
  const u64 count = keys.in.size;
  const Scalar index = index_type(count);
  const View indices = plan.scratch(index, count);
  const bool is_in_place = values.out.kind != View::Kind::memory || may_be_in_place(values);
  u32 words = 1;
  if (values.in.kind == View::Kind::memory && values.out.kind == View::Kind::memory) {
    const u32 alignment = common_alignment(values);
    words = values.out.element.size() / alignment;
    values = retyped(values, Layout::opaque(alignment, alignment));
  }
  const auto plan_move = [&](const View& from, const std::optional<View>& by, const View& to) {
    constexpr u32 threads = 256;
    plan.launch("sort_move_values", {.block = threads}, move_values, keys.in, from, by, to, words)
        .blocks(std::min<u64>(tiles_covering(to.size, threads), plan.device().max_grid.x));
  };
  if (is_in_place) {
    const View copy = values.alternate ? *values.alternate : plan.scratch(values.out.element, values.out.size);
    plan_move(values.in, std::nullopt, copy);
    values.in = copy;
  }
  plan_sort(plan, order, {keys, {View::counting(index, count), indices}}, false);
  plan_move(values.in, indices, values.out);
}

// The keys say how many records there are, so they are cut wherever the values are.
void cut_like(View& keys, const View& values) {  // NOLINT(misc-no-recursion): as deep as the view's type
  if (values.kind == View::Kind::first) { keys = View::first(keys, values.parts.back()); }
  for (const View& part : values.parts) { cut_like(keys, part); }
}

HostOrder checked_order(std::string_view call, const View& keys, const SortOptions& options) {
  return {keys.element.scalar(), options.descending, selected_bits(call, keys.element.scalar(), options)};
}

}  // namespace

SortColumn SortColumn::in_place(const View& data) {
  return {data, data.kind == View::Kind::first ? data.parts.front() : data};
}

bool radix_sort(OnStream stream, std::string_view call, std::vector<SortColumn> given, const SortOptions& options) {
  Plan plan{stream, call};
  Columns<SortColumn> columns(std::make_move_iterator(given.begin()), std::make_move_iterator(given.end()));
  const HostOrder order = checked_order(call, columns.keys().in, options);
  check_columns(plan, columns);
  if (columns.keys().in.size == 0) { return false; }
  if (columns.has_values()) { cut_like(columns.front().in, columns.values().in); }

  bool flipped = false;
  const View& out_values = columns.values().out;
  if (out_values.element.size() > widest_carried_value || out_values.kind != View::Kind::memory) {
    plan_sort_by_indices(plan, order, columns.keys(), columns.values());
  } else {
    // A replay must find the data where the capture did.
    const bool may_flip = columns.keys().alternate && columns.values().alternate &&
                          columns.keys().in.kind == View::Kind::memory && !plan.stream().is_capturing();
    flipped = plan_sort(plan, order, columns, may_flip);
  }
  plan.run();
  return flipped;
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
