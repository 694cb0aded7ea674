// What is known about a loaded kernel, and the checks that follow from it.
#pragma once

#include <ptxx/emit/module.hpp>
#include <ptxx/runtime.hpp>

#include <atomic>
#include <mutex>

namespace ptxx::runtime {

class Program;
struct Launch;

/// A kernel as its back end sees it.
struct NativeKernel {
  std::string name;
  CUkernel handle = nullptr;
  /// The back end's own pointer; null for a kernel that somebody else loaded.
  void* function = nullptr;
  /// Without the hidden status pointer.
  std::vector<ParameterType> parameters;
};

struct Kernel : NativeKernel {
  /// `text` is the kernel's PTX, where that is known.
  Kernel(DeviceState& owner, std::shared_ptr<Program> code, NativeKernel native, const emit::Function* text);

  /// Throws a `type` error that shows both signatures, unless they agree.
  void require_signature(const Signature& signature, std::string_view call) const;
  /// Checks everything about a launch, and fills in all but its arguments.
  [[nodiscard]] Launch plan(const LaunchOptions& options, std::span<const LaunchArgument> arguments) const;
  /// `shared_bytes` is on top of the kernel's own.
  [[nodiscard]] int resident_blocks(u32 block_threads, u32 shared_bytes) const;
  /// On the whole device. Without a cluster, each block is one.
  [[nodiscard]] int resident_clusters(const LaunchOptions& options) const;
  [[nodiscard]] bool records_errors() const { return !needs.errors.empty(); }

  DeviceState* device;
  std::shared_ptr<Program> program;
  u64 serial;
  emit::LaunchNeeds needs;
  std::optional<Dimensions> own_block;
  std::optional<Dimensions> own_cluster;
  bool requires_cluster = false;
  u32 max_threads = 0;
  u32 static_shared_bytes = 0;
  /// Whether the driver has been told that it may use all of a block's shared memory.
  mutable std::atomic<bool> opted_in = false;
  /// Whether it has been told that clusters may have more than 8 blocks.
  mutable std::atomic<bool> allows_large_clusters = false;

 private:
  struct Occupancy {
    u32 block_threads;
    u32 shared_bytes;
    int blocks;
  };

  void require_arguments(std::span<const LaunchArgument> arguments) const;
  [[nodiscard]] Dimensions checked_block(const std::optional<Dimensions>& given) const;
  [[nodiscard]] std::optional<Dimensions> checked_cluster(const std::optional<Dimensions>& given) const;
  void require_whole_clusters(Dimensions grid, Dimensions cluster) const;
  [[noreturn]] void refuse_launch(const std::string& reason) const;

  mutable std::mutex mutex_;
  mutable std::vector<Occupancy> occupancies_;
};

using SharedKernel = std::shared_ptr<const Kernel>;

/// A directive such as `.reqntid 256, 1, 1` as a size, if the function has it.
[[nodiscard]] std::optional<Dimensions> directive_size(const emit::Function& function, std::string_view name);

[[nodiscard]] constexpr u64 volume_of(Dimensions size) { return u64{size.x} * size.y * size.z; }

[[nodiscard]] constexpr bool fits_within(Dimensions size, Dimensions limit) {
  return size.x <= limit.x && size.y <= limit.y && size.z <= limit.z;
}

/// Such as "256" or "16 x 16 x 1".
[[nodiscard]] std::string show_size(Dimensions size);

}  // namespace ptxx::runtime
