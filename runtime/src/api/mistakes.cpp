// The errors that the public templates throw.
#include <ptxx/runtime.hpp>

#include <fmt/core.h>

namespace ptxx::runtime {

void throw_outside_span(u64 offset, u64 count, u64 size) {
  throw Error(ErrorKind::length,
              fmt::format("subspan: {} elements from offset {} do not fit in a span of {}", count, offset, size));
}

void throw_does_not_fit(const char* place, bool negative, u64 magnitude, i64 lowest, u64 highest) {
  throw Error(ErrorKind::configuration, fmt::format("launch: {}{} does not fit {}, which holds {} to {}",
                                                    negative ? "-" : "", magnitude, place, lowest, highest));
}

void throw_not_a_kernel(const char* reason) {
  throw Error(ErrorKind::device,
              fmt::format("KernelRef: the CUDA runtime has no kernel for this function ({}); it must be a __global__ "
                          "function, and needs a GPU",
                          reason));
}

}  // namespace ptxx::runtime
