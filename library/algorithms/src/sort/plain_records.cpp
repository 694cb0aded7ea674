#include "sort/plain_records.hpp"

#include <algorithm>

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

// Makes the memory elements of another layout. A lazy view stays as it is.
void retype(SortColumn& column, Layout layout) {
  const auto retype_view = [&](View& view) {
    if (view.kind != View::Kind::memory) { return; }
    if (view.element.size() != layout.size()) { view.size = view.memory.size_bytes() / layout.size(); }
    view.element = layout;
  };
  retype_view(column.in);
  retype_view(column.out);
  if (column.alternate) { retype_view(*column.alternate); }
}

// Copies values, each of which is `words` elements of the views. With `indices`, value `i` comes from `indices[i]`.
void move_values(const DeviceView& keys, const DeviceView& in, const std::optional<AnyPointer>& indices,
                 const DeviceView& out, u32 words) {
  for (const Value word : grid_stride(min(keys.size() * words, in.size()))) {
    const Value<u64> from = indices ? Value<u64>{convert<u64>((*indices)[word / words]) * words + word % words} : word;
    // Sorting segments that overlap leaves indices that mean nothing.
    out.write(word, bit_cast(in.read(min(from, in.size() - 1)), out.element()));
  }
}

void plan_sort_by_indices(Plan& plan, const SortColumn& keys, SortColumn values, const PlanSort& plan_sort) {
  const u64 count = keys.in.size;
  const Scalar index = index_type(count);
  const View indices = plan.scratch(index, count);
  const bool is_in_place = values.out.kind != View::Kind::memory || may_be_in_place(values);
  u32 words = 1;
  if (values.in.kind == View::Kind::memory && values.out.kind == View::Kind::memory) {
    const u32 alignment = common_alignment(values);
    words = values.out.element.size() / alignment;
    retype(values, Layout::opaque(alignment, alignment));
  }
  if (is_in_place) {
    const View copy = values.alternate ? *values.alternate : plan.scratch(values.out.element, values.out.size);
    plan_moving(plan, keys.in, {values.in, std::nullopt, copy, words});
    values.in = copy;
  }
  plan_sort({keys, {View::counting(index, count), indices}});
  plan_moving(plan, keys.in, {values.in, indices, values.out, words});
}

// The keys say how many records there are, so they are cut wherever the values are.
void cut_like(View& keys, const View& values) {  // NOLINT(misc-no-recursion): as deep as the view's type
  if (values.kind == View::Kind::first) { keys = View::first(keys, values.parts.back()); }
  for (const View& part : values.parts) { cut_like(keys, part); }
}

}  // namespace

HostOrder checked_order(std::string_view call, const View& keys, const SortOptions& options) {
  return {keys.element.scalar(), options.descending, selected_bits(call, keys.element.scalar(), options)};
}

void make_plain_bits(SortColumn& column) {
  const u32 size = column.out.element.size();
  const u32 alignment = common_alignment(column);
  retype(column, size == alignment && size <= sizeof(u64) ? integer_of_size(size) : Layout::opaque(size, alignment));
}

SortShape sort_shape(const HostOrder& order, const Columns<SortColumn>& columns) {
  return {columns.keys().in.size, size_of(order.key), columns.has_values() ? columns.values().out.element.size() : 0,
          order.bits.size(), is_float(order.key)};
}

void plan_moving(Plan& plan, const View& keys, const ValueMove& move) {
  constexpr u32 threads = 256;
  plan.launch("sort_move_values", {.block = threads}, move_values, keys, move.from, move.indices, move.to, move.words)
      .blocks(std::min<u64>(tiles_covering(move.to.size, threads), plan.device().max_grid.x));
}

void plan_with_carried_values(Plan& plan, Columns<SortColumn> columns, const PlanSort& plan_sort) {
  if (columns.has_values()) { cut_like(columns.front().in, columns.values().in); }
  const View& out_values = columns.values().out;
  if (out_values.element.size() > widest_carried_value || out_values.kind != View::Kind::memory) {
    plan_sort_by_indices(plan, columns.keys(), columns.values(), plan_sort);
  } else {
    plan_sort(std::move(columns));
  }
}

}  // namespace ptxx::algorithms
