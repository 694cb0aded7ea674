// A condition on a table's rows, as steps in postfix order, and what those steps mean.
#pragma once

#include "action.hpp"

#include <ptxx/dsl.hpp>

#include <algorithm>
#include <vector>

namespace samples {

using namespace ptxx;

struct Step {
  Action action;
  /// For `Action::column`, its place in the table.
  std::size_t column = 0;
  /// For `Action::number`.
  f64 number = 0;
};

using Filter = std::vector<Step>;

inline bool reads_column(const Filter& filter, std::size_t column) {
  return std::ranges::any_of(filter,
                             [&](const Step& step) { return step.action == Action::column && step.column == column; });
}

/// On the host a condition is kept as 0 or 1, and on the device as a `bool`.
inline bool holds(f64 condition) { return condition != 0; }
inline Value<bool> holds(const AnyValue& condition) { return condition; }

template <class Number>
Number combined(Action action, const Number& a, const Number& b) {
  switch (action) {
    case Action::add: return a + b;
    case Action::subtract: return a - b;
    case Action::multiply: return a * b;
    case Action::divide: return a / b;
    case Action::less: return a < b;
    case Action::less_equal: return a <= b;
    case Action::greater: return a > b;
    case Action::greater_equal: return a >= b;
    case Action::equal: return a == b;
    case Action::not_equal: return a != b;
    case Action::both: return holds(a) && holds(b);
    default: return holds(a) || holds(b);
  }
}

/// The filter's result for one row. With `f64` this computes it. With `AnyValue` the same code writes the
/// instructions that compute it, and the stack and the loop over the steps are gone by the time that they run.
template <class Number>
Number evaluate(const Filter& filter, const std::vector<Number>& row) {
  std::vector<Number> stack;
  for (const Step& step : filter) {
    switch (step.action) {
      case Action::column: stack.push_back(row[step.column]); break;
      case Action::number: stack.emplace_back(step.number); break;
      case Action::negate: stack.back() = Number(-stack.back()); break;
      case Action::invert: stack.back() = Number(!holds(stack.back())); break;
      default:
        const Number right = stack.back();
        stack.pop_back();
        stack.back() = combined(step.action, stack.back(), right);
    }
  }
  return stack.back();
}

}  // namespace samples
