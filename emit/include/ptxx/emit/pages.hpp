// Host memory for very long kernels.
#pragma once

#include <cstddef>

namespace ptxx::emit {

/// Asks the system for huge pages under a large block that is about to be filled. In small pages, taking the faults
/// costs about as much as tracing and printing do.
void prefer_huge_pages(void* block, std::size_t bytes) noexcept;

}  // namespace ptxx::emit
