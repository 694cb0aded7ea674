// An allocator that stands for a host framework's.
#pragma once

#include <ptxx/runtime.hpp>

namespace ptxx::inline testing {

/// Hands out one buffer from front to back, and starts again when everything has come back.
class Arena final : public Allocator {
 public:
  Arena(const Stream& stream, u64 bytes) : memory_(stream.zeros<u8>(bytes)) { stream.synchronize(); }

  void* allocate(std::size_t bytes, CUstream stream) override {
    last_stream = stream;
    if (bytes > memory_.size() - used_) { return nullptr; }
    const u64 address = memory_.address() + used_ + misalignment;
    used_ += (bytes + alignment - 1) / alignment * alignment;
    live_bytes += bytes;
    ++allocations;
    return reinterpret_cast<void*>(address);
  }
  void release(void* /*memory*/, std::size_t bytes, CUstream /*stream*/) noexcept override {
    live_bytes -= bytes;
    if (live_bytes == 0) { used_ = 0; }
  }

  [[nodiscard]] bool holds(const AnySpan& span) const { return span.overlaps(memory_); }

  /// Added to each address.
  u64 misalignment = 0;
  u64 live_bytes = 0;
  int allocations = 0;
  CUstream last_stream = nullptr;

 private:
  Buffer<u8> memory_;
  u64 used_ = 0;
};

}  // namespace ptxx::inline testing
