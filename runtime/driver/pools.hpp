// Driver resources that are dear to make, and so are kept.
#pragma once

#include "api.hpp"

namespace ptxx::runtime::driver {

/// A GPU's primary context, which the CUDA runtime uses too.
class PrimaryContext {
 public:
  explicit PrimaryContext(int ordinal);
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;
  ~PrimaryContext();

  [[nodiscard]] Context get() const noexcept { return context_; }
  [[nodiscard]] int device() const noexcept { return device_; }

 private:
  int device_ = 0;
  Context context_ = nullptr;
};

/// ptxx's own pool of device memory, which keeps up to `kept_bytes` that are not in use.
class DevicePool {
 public:
  DevicePool(const PrimaryContext& context, u64 kept_bytes);
  DevicePool(const DevicePool&) = delete;
  DevicePool& operator=(const DevicePool&) = delete;
  ~DevicePool();

  [[nodiscard]] u64 allocate(CUstream stream, u64 bytes);
  void release(CUstream stream, u64 address, u64 bytes) noexcept;
  void trim();

 private:
  void set_use(u64 bytes) noexcept;

  Context context_;
  Pool pool_ = nullptr;
  u64 kept_bytes_;
  std::mutex mutex_;
  u64 used_ = 0;
  u64 threshold_ = 0;
};

/// Pinned host memory. Pinning takes about a millisecond, so small pieces are cut from slabs.
class PinnedPool {
 public:
  explicit PinnedPool(Context context) : context_(context) {}
  PinnedPool(const PinnedPool&) = delete;
  PinnedPool& operator=(const PinnedPool&) = delete;
  ~PinnedPool();

  [[nodiscard]] u64 allocate(u64 bytes);
  void release(u64 address, u64 bytes) noexcept;

 private:
  [[nodiscard]] u64 pin(u64 bytes) const;

  Context context_;
  std::mutex mutex_;
  std::vector<u64> slabs_;
  std::vector<u64> free_pieces_;
};

/// Events of one kind.
class EventPool {
 public:
  EventPool(Context context, unsigned flags) : context_(context), flags_(flags) {}
  EventPool(const EventPool&) = delete;
  EventPool& operator=(const EventPool&) = delete;
  ~EventPool();

  [[nodiscard]] CUevent record(CUstream stream);
  void release(CUevent event) noexcept;

 private:
  Context context_;
  unsigned flags_;
  std::mutex mutex_;
  std::vector<CUevent> free_;
};

}  // namespace ptxx::runtime::driver
