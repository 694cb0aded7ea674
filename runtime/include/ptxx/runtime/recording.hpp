// Seeing the kernels behind some calls without running them.
#pragma once

#include <ptxx/runtime/stream.hpp>

namespace ptxx {
namespace runtime {

[[nodiscard]] std::vector<std::string> record_modules(Target target, Callback<void(Stream&)> calls);

}  // namespace runtime

/// The PTX of each module that `calls(stream)` would load on a typical GPU of that architecture, in order of first
/// use. No GPU is needed: the stream launches nothing, its buffers take no memory, and its downloads give zeros.
template <std::invocable<Stream&> Calls>
[[nodiscard]] std::vector<std::string> ptx_of(Target target, Calls calls) {
  return runtime::record_modules(target, calls);
}

}  // namespace ptxx
