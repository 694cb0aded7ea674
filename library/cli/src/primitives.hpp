// The library's primitives, by name.
#pragma once

#include "operands.hpp"

namespace ptxx::cli {

/// Which element types a primitive takes.
enum class Takes : u8 { numbers, integers, bytes };

struct Primitive {
  std::string_view name;
  std::string_view summary;
  /// Makes one typical call.
  void (*call)(Operands&);
  Takes takes = Takes::numbers;
};

[[nodiscard]] std::vector<Primitive> primitives();

}  // namespace ptxx::cli
