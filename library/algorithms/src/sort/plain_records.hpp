// Reduces a sort of any keys and values to one that moves plain records.
#pragma once

#include "sort/job.hpp"

namespace ptxx::algorithms {

// Throws unless the keys have the bits that the options select.
HostOrder checked_order(std::string_view call, const View& keys, const SortOptions& options);

// Makes the column's memory integers or opaque elements, so that types of one size share their kernels.
void make_plain_bits(SortColumn& column);

SortShape sort_shape(const HostOrder& order, const Columns<SortColumn>& columns);

// Each value is `words` elements of the views. With `indices`, value `i` comes from `indices[i]`.
struct ValueMove {
  View from;
  std::optional<View> indices;
  View to;
  u32 words = 1;
};

// Adds a step that moves as many values as there are keys.
void plan_moving(Plan& plan, const View& keys, const ValueMove& move);

using PlanSort = std::function<void(Columns<SortColumn>)>;

// Calls `plan_sort` once, with keys that are cut wherever the values are, and with values that are narrow and written
// to plain memory. Others are replaced by their indices, and moved by further steps.
void plan_with_carried_values(Plan& plan, Columns<SortColumn> columns, const PlanSort& plan_sort);

}  // namespace ptxx::algorithms
