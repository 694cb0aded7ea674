// Small kernels with one planted bug each, beside their corrected twins.
#pragma once

#include "simulator/rig.hpp"

namespace ptxx::simulator::test {

/// In the snippet, `<<wrong|right>>` marks where the twins differ.
struct Twins {
  const char* name;
  /// Parts of the finding.
  std::vector<std::string> says;
  Snippet snippet;
};

/// Checks under several seeds that each bug is found, and that its twin then runs clean on the same machine.
void check_twins(const std::vector<Twins>& corpus);

}  // namespace ptxx::simulator::test
