// Calls of the library that between them run its kernels.
#pragma once

#include <ptxx/runtime.hpp>

namespace ptxx::checked {

struct Workload {
  const char* name;
  /// Returns whether the result is right.
  bool (*run)(Stream& stream);
};

const std::vector<Workload>& workloads();

}  // namespace ptxx::checked
