// Typed references to loaded kernels.
#pragma once

#include <ptxx/emit/scalars.hpp>
#include <ptxx/runtime/handles.hpp>
#include <ptxx/runtime/launch_options.hpp>

#include <string_view>
#include <type_traits>

namespace ptxx {
namespace runtime {

/// A driver handle, and which of ptxx's loads it came from, since handles are reused. A bare handle has serial 0.
struct KernelKey {
  CUkernel handle = nullptr;
  u64 serial = 0;
};

enum class AttributeCode : u8;

[[nodiscard]] std::string_view name_of(KernelKey kernel);
[[nodiscard]] int resident_blocks_of(KernelKey kernel, const Device& device, u32 block_threads, u32 shared_bytes);
[[nodiscard]] int resident_clusters_of(KernelKey kernel, const Device& device, const LaunchOptions& options);
[[noreturn]] void throw_not_a_kernel(const char* reason);

}  // namespace runtime

/// A non-owning handle to a kernel with parameters `Sig`. With no `Sig`, arguments are checked only at each launch.
template <class Sig = void>
class KernelRef {
  static_assert(std::is_void_v<Sig> || std::is_function_v<Sig>, "write a signature such as void(int*, int)");

 public:
  using value_type = CUkernel;
  using signature = Sig;

  /// Refers to anybody's kernel. `Sig` is checked at launch.
  constexpr explicit KernelRef(CUkernel handle) noexcept : key_{handle} {}

#ifdef __CUDACC__
  /// Refers to a `__global__` function.
  template <class... Parameters>
    requires(std::is_void_v<Sig> || std::is_same_v<Sig, void(Parameters...)>)
  KernelRef(void (*entry)(Parameters...)) {
    const cudaError_t status = cudaGetKernel(&key_.handle, reinterpret_cast<const void*>(entry));
    if (status != cudaSuccess) {
      cudaGetLastError();
      runtime::throw_not_a_kernel(cudaGetErrorString(status));
    }
  }
#endif

  /// The driver's handle.
  [[nodiscard]] constexpr CUkernel get() const noexcept { return key_.handle; }
  /// The name in the PTX, valid while the kernel is loaded.
  [[nodiscard]] std::string_view name() const { return runtime::name_of(key_); }
  /// One of `attributes::`, in its own type.
  template <class Attribute>
  [[nodiscard]] typename Attribute::type attribute(const Attribute& which, const Device& device) const {
    return which(*this, device);
  }
  /// How many blocks of this size, with this much dynamic shared memory, one multiprocessor holds at once.
  [[nodiscard]] int resident_blocks(const Device& device, u32 block_threads, u32 shared_bytes = 0) const {
    return runtime::resident_blocks_of(key_, device, block_threads, shared_bytes);
  }
  /// How many clusters of such a launch the whole device holds at once. The grid is ignored.
  [[nodiscard]] int resident_clusters(const Device& device, const LaunchOptions& options = {}) const {
    return runtime::resident_clusters_of(key_, device, options);
  }

  friend constexpr bool operator==(KernelRef a, KernelRef b) noexcept { return a.get() == b.get(); }

 private:
  friend Device;
  friend Module;
  friend Stream;
  template <runtime::AttributeCode Code, class T>
  friend struct KernelAttribute;

  constexpr explicit KernelRef(runtime::KernelKey key) noexcept : key_(key) {}

  runtime::KernelKey key_;
};

template <class... Parameters>
KernelRef(void (*)(Parameters...)) -> KernelRef<void(Parameters...)>;

}  // namespace ptxx
