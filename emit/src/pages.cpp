#include <ptxx/emit/pages.hpp>

#include <sys/mman.h>
#include <unistd.h>
#include <cstdint>

namespace ptxx::emit {

void prefer_huge_pages(void* block, std::size_t bytes) noexcept {
  constexpr std::size_t least_bytes = std::size_t{4} << 20;
  if (bytes < least_bytes) { return; }
  // Advising only part of the block's mapping would split it, and `realloc` could then no longer move it whole.
  const auto address = reinterpret_cast<std::uintptr_t>(block);
  const std::uintptr_t before = address % static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  madvise(reinterpret_cast<void*>(address - before), before + bytes, MADV_HUGEPAGE);
}

}  // namespace ptxx::emit
