// Where the instructions of sm_90a may stand.
#pragma once

#include "builder/builder.hpp"

namespace ptxx::detail {

// The current builder. Throws, naming the call, unless it may trace one of them.
Builder& warpgroup_builder(std::string_view call);

}  // namespace ptxx::detail
