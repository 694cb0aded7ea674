// The merge sort as a step of other primitives.
#pragma once

#include <ptxx/algorithms/merge/merge_sort.hpp>

#include "sort/columns.hpp"

namespace ptxx::algorithms {

// Adds the steps of a merge sort of checked columns.
void plan_merge_sort(Plan& plan, const Columns<SortColumn>& columns, const Operator& less);

}  // namespace ptxx::algorithms
