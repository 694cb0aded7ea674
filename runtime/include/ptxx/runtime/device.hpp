// GPUs and the simulator.
#pragma once

#include <ptxx/emit/error.hpp>
#include <ptxx/emit/profile.hpp>
#include <ptxx/runtime/buffer.hpp>
#include <ptxx/runtime/loaded_kernel.hpp>
#include <ptxx/runtime/module.hpp>

namespace ptxx {

/// What a device is and can do. Sizes are in bytes.
struct DeviceProperties {
  std::string name;
  Target target = sm_90;
  u32 multiprocessors = 0;
  u32 warp_size = 32;
  u64 memory = 0;
  u64 l2_bytes = 0;
  /// The most that one block can have, static and dynamic together.
  u32 shared_bytes_per_block = 0;
  u32 shared_bytes_per_multiprocessor = 0;
  u32 threads_per_block = 1024;
  u32 threads_per_multiprocessor = 0;
  u32 blocks_per_multiprocessor = 0;
  u32 registers_per_multiprocessor = 65536;
  Dimensions max_block{1024, 1024, 64};
  Dimensions max_grid{0x7fffffff, 65535, 65535};
};

/// What `Device::simulator` pretends to be.
struct SimulatorOptions {
  /// Chooses the order of blocks, warps and atomics. The default is `PTXX_SEED`, or 0.
  std::optional<u64> seed{};
  /// Whether to look for races and uninitialised values.
  bool checks = true;
  /// Whether to count each launch's work for `Device::last_profile`, which slows it.
  bool profile = false;
  /// The architecture, which also sets the limits on shared memory and threads.
  Target target = sm_90;
  /// From 1 to 1024. Each holds two blocks.
  u32 multiprocessors = 4;
  /// The most bytes that its buffers may hold.
  u64 memory = u64{4} << 30;
  /// Changes each module's text before it runs, to see whether tests notice. Its kernels must keep their parameters.
  std::string (*edit_ptx)(std::string) = nullptr;
};

/// A release number.
struct Version {
  int major = 0;
  int minor = 0;
  int patch = 0;

  friend constexpr auto operator<=>(Version, Version) = default;
  /// Such as "13.0.0".
  [[nodiscard]] std::string text() const;
};

/// ptxx's own version.
[[nodiscard]] Version version();
/// The CUDA version that the driver supports, or nothing without a driver.
[[nodiscard]] std::optional<Version> driver_version();

/// A cheap, shared handle to a GPU or a simulator. Any thread may use it.
class Device {
 public:
  /// What `PTXX_DEVICE` names (`gpu`, `simulator` or an ordinal); else GPU 0; else the process's default simulator.
  [[nodiscard]] static Device open();
  /// The number of GPUs.
  [[nodiscard]] static int count();
  /// One of the GPUs, which stays open until the process exits.
  [[nodiscard]] static Device gpu(int ordinal = 0);
  /// A new simulator, with its own memory.
  [[nodiscard]] static Device simulator(const SimulatorOptions& options = {});

  /// Its sizes and limits. The next four are short for some of them.
  [[nodiscard]] const DeviceProperties& properties() const noexcept { return *properties_; }
  [[nodiscard]] const std::string& name() const noexcept { return properties_->name; }
  [[nodiscard]] Target compute_capability() const noexcept { return properties_->target; }
  [[nodiscard]] int multiprocessor_count() const noexcept { return static_cast<int>(properties_->multiprocessors); }
  [[nodiscard]] int warp_size() const noexcept { return static_cast<int>(properties_->warp_size); }
  /// The GPU's number, or nothing for a simulator.
  [[nodiscard]] std::optional<int> ordinal() const noexcept;
  [[nodiscard]] bool is_simulator() const noexcept { return !ordinal(); }

  /// In bytes.
  [[nodiscard]] u64 total_memory() const noexcept { return properties_->memory; }
  /// Bytes that nobody holds, not even ptxx's pool.
  [[nodiscard]] u64 free_memory() const;
  /// Bytes in ptxx's buffers, counting those that only a graph still holds.
  [[nodiscard]] u64 allocated_bytes() const noexcept;
  /// Makes an allocation fail as `out_of_memory` if it would take `allocated_bytes` above `bytes`.
  void set_memory_limit(u64 bytes) const noexcept;
  /// Waits for ptxx's work, then returns the memory that the pool keeps.
  void trim() const;

  /// Page-locked host memory, uninitialised.
  template <class T>
  [[nodiscard]] PinnedBuffer<T> allocate_pinned(std::size_t count) const {
    return PinnedBuffer<T>{pinned_storage(count, sizeof(T))};
  }

  /// Loads anybody's PTX, with globals of its own. Throws a `compile` error that shows the offending line.
  [[nodiscard]] Module load_ptx(std::string_view text) const;

  /// Loads a kernel for as long as the device is open.
  template <KernelSource Source>
  KernelRef<typename Source::signature> load(const Source& source) const {
    const auto ptx = [&](Target target) { return source.ptx(target); };
    using Sig = typename Source::signature;
    return KernelRef<Sig>{load_for_good({source.identity(), source.name(), ptx}, runtime::signature_of<Sig>())};
  }
  /// Fills `kernels[i]` for each `requests[i]`. Modules that the cache lacks are compiled in parallel.
  void load(std::span<const KernelRequest> requests, std::span<LoadedKernel> kernels) const;
  /// The same for one request.
  [[nodiscard]] LoadedKernel load(const KernelRequest& request) const;
  /// The kernel if the cache has its module, and otherwise an empty handle.
  [[nodiscard]] LoadedKernel find_loaded(KernelIdentity identity, std::string_view name) const;

  /// Compiles, in parallel, every kernel that `calls(stream)` would launch. Nothing runs.
  template <std::invocable<Stream&> Calls>
  void prepare(Calls calls) const {
    prepare_calls(calls);
  }

  /// What the latest launch did, by source line. Throws unless this is a simulator made with `.profile = true`.
  [[nodiscard]] Profile last_profile() const;

  friend bool operator==(const Device& a, const Device& b) noexcept { return a.state_ == b.state_; }

 private:
  friend runtime::Access;

  explicit Device(std::shared_ptr<runtime::DeviceState> state) noexcept;
  [[nodiscard]] runtime::Storage pinned_storage(u64 count, u64 element_bytes) const;
  [[nodiscard]] runtime::KernelKey load_for_good(const KernelRequest& request,
                                                 const runtime::Signature& signature) const;
  void prepare_calls(runtime::Callback<void(Stream&)> calls) const;

  std::shared_ptr<runtime::DeviceState> state_;
  const DeviceProperties* properties_;
};

}  // namespace ptxx
