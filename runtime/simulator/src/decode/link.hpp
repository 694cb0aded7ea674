#pragma once

#include "code/kernel.hpp"

namespace ptxx::simulator {

/// Decodes a kernel and the functions that it may call. The result refers to the module. Throws a `compile` error that
/// names any instruction that is invalid or not implemented.
[[nodiscard]] Kernel link(const emit::Module& module, const emit::Function& entry, const Symbols& symbols);

}  // namespace ptxx::simulator
