// What calls to the user's functions and to the driver's have in common.
#pragma once

#include "values/lowering.hpp"

namespace ptxx::detail {

// Traces `call`. The result, if there is one, arrives in a `.param` variable like `result`, whose name this gives.
std::optional<u32> emit_call(const std::string& callee, std::span<const Handle> arguments,
                             std::optional<emit::Variable> result);

}  // namespace ptxx::detail
