// The untyped way into the module cache, for libraries that generate their kernels.
#pragma once

#include <ptxx/emit/source.hpp>
#include <ptxx/runtime/callback.hpp>
#include <ptxx/runtime/handles.hpp>
#include <ptxx/runtime/launch_options.hpp>

#include <memory>

namespace ptxx {

/// Asks the cache for one kernel. Requests with equal identities share one module.
struct KernelRequest {
  KernelIdentity identity;
  std::string_view name;
  /// Writes the module. It is called only on a miss.
  runtime::Callback<std::string(Target)> ptx;
  /// Whether `ptx` may run on a thread other than the requesting one, so that several texts are written at once.
  bool on_any_thread = false;
};

/// A kernel that stays loaded while this handle, or work launched with it, exists.
class LoadedKernel {
 public:
  /// Holds no kernel until `Device::load` fills it.
  LoadedKernel() = default;
  LoadedKernel(const LoadedKernel&) = default;
  LoadedKernel(LoadedKernel&&) noexcept = default;
  // Member by member, the old device would close before its kernel was let go.
  LoadedKernel& operator=(LoadedKernel other) noexcept {
    device_.swap(other.device_);
    kernel_.swap(other.kernel_);
    return *this;
  }
  ~LoadedKernel() = default;

  explicit operator bool() const noexcept { return kernel_ != nullptr; }
  [[nodiscard]] std::string_view name() const;
  /// How many blocks of this size, with this much dynamic shared memory, one multiprocessor holds at once.
  /// The kernel's own dynamic shared memory is added. Answers are remembered.
  [[nodiscard]] int resident_blocks(u32 block_threads, u32 shared_bytes = 0) const;
  /// How many clusters of such a launch the whole device holds at once. The grid is ignored.
  [[nodiscard]] int resident_clusters(const LaunchOptions& options = {}) const;

 private:
  friend runtime::Access;

  std::shared_ptr<runtime::DeviceState> device_;
  std::shared_ptr<const runtime::Kernel> kernel_;
};

}  // namespace ptxx
