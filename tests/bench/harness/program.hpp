// What the parts of the harness share.
#pragma once

#include "bench/harness.hpp"

namespace ptxx::bench {

struct Program {
  std::vector<void (*)()> adders;
  std::optional<Device> device;
  std::vector<u64> wide_seeds;
  bool sweeping = false;
  // A first pass over the rows of a wide sweep runs none of them, and learns which the filter has chosen.
  bool surveying = false;
  bool failed = false;
};

Program& program();

// `on_survey` is what the row does in the first pass.
void register_row(const std::string& name, const std::function<void(Trial&)>& body,
                  const std::function<void()>& on_survey = {});

}  // namespace ptxx::bench
