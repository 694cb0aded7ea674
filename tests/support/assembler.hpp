// Has NVIDIA's assembler judge PTX. Where ptxas is not on the PATH, these skip the calling test.
#pragma once

#include <ptxx/emit/target.hpp>

#include <array>

namespace ptxx::inline testing {

/// Every target that ptxx names.
inline constexpr std::array named_targets{sm_75, sm_80, sm_86, sm_89, sm_90, sm_90a, sm_100, sm_120};

/// What ptxas prints when it refuses the module for its own `.target`, or nothing if it assembles.
std::string assembler_errors(const std::string& ptx);

/// Fails the test, showing the text, unless the module assembles.
void check_assembles(const std::string& ptx);

/// Assembles a kernel, or anything else with `ptx(target)`, for each named target from `lowest` on.
template <class Source>
void check_assembles_for_all_targets(const Source& source, Target lowest = sm_75) {
  for (const Target target : named_targets) {
    if (target >= lowest) check_assembles(source.ptx(target));
  }
}

}  // namespace ptxx::inline testing
