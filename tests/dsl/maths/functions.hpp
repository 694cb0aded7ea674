// Each maths function beside its reference in long double.
#pragma once

#include <ptxx/dsl.hpp>

#include <span>
#include <string_view>

namespace ptxx::maths_test {

using Exact = long double;

// Functions of one operand ignore the second.
struct Function {
  std::string_view name;
  int operands;
  AnyValue (*on_device)(const AnyValue& x, const AnyValue& y);
  Exact (*reference)(Exact x, Exact y);
  double allowed_ulps;
  // Where it changes most, and so where inputs are densest.
  double low;
  double high;
};

std::span<const Function> accurate_functions();

}  // namespace ptxx::maths_test
