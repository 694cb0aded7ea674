// Taking a stream's memory from somebody else's pool.
#pragma once

#include <ptxx/runtime/handles.hpp>

#include <cstddef>

namespace ptxx {

/// A source of device memory, such as a host framework's pool, for `Stream::with_allocator`. Any thread that uses ptxx
/// may call it.
class Allocator {
 public:
  /// What every allocation must be aligned to.
  static constexpr std::size_t alignment = 256;

  Allocator() = default;
  Allocator(const Allocator&) = delete;
  Allocator& operator=(const Allocator&) = delete;
  virtual ~Allocator() = default;

  /// Memory that later work on `stream` may use, or null if there is none left. `bytes` is never zero.
  [[nodiscard]] virtual void* allocate(std::size_t bytes, CUstream stream) = 0;
  /// Takes back what `allocate` gave. Work that is already on `stream` may still be using it, and no other work is.
  virtual void release(void* memory, std::size_t bytes, CUstream stream) noexcept = 0;
};

}  // namespace ptxx
