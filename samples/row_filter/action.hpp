// What one step of a filter does to its stack.
#pragma once

#include <cstdint>

namespace samples {

enum class Action : std::uint8_t {
  // These push a number.
  column,
  number,
  // These change the top of the stack.
  negate,
  invert,
  // These combine the top two.
  add,
  subtract,
  multiply,
  divide,
  less,
  less_equal,
  greater,
  greater_equal,
  equal,
  not_equal,
  both,
  either
};

}  // namespace samples
