// Compiled modules and graphs.
#pragma once

#include "api.hpp"

namespace ptxx::runtime::driver {

/// Compiles now, so that no launch has to. Throws a `compile` error with the driver's log and the offending line.
[[nodiscard]] std::unique_ptr<Program> compile_library(Context context, const std::string& text);

/// A kernel's name, and the sizes of its parameters. A context must be current.
[[nodiscard]] NativeKernel describe_kernel(CUkernel handle);

[[nodiscard]] std::unique_ptr<Replay> finish_capture(Context context, CUstream stream);
[[nodiscard]] std::shared_ptr<const std::atomic<bool>> watch_captured_graph(Context context, CUstream stream);

/// Needs a current context.
void encode_tensor(const emit::TensorDescription& tensor, std::span<std::byte> map);

}  // namespace ptxx::runtime::driver
