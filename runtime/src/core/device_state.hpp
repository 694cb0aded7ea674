// What ptxx keeps for each device.
#pragma once

#include "core/modules.hpp"
#include "core/stream_state.hpp"

namespace ptxx::runtime {

/// Public handles share it. Its parts refer to it without owning it, and are all gone before it is.
class DeviceState : public std::enable_shared_from_this<DeviceState> {
 public:
  explicit DeviceState(std::unique_ptr<Backend> backend, bool is_recorder = false);
  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;
  ~DeviceState();

  [[nodiscard]] Backend& backend() const noexcept { return *backend_; }
  [[nodiscard]] const DeviceProperties& properties() const noexcept { return properties_; }
  [[nodiscard]] bool is_gpu() const noexcept { return is_gpu_; }
  [[nodiscard]] bool is_recorder() const noexcept { return is_recorder_; }
  /// For bookkeeping that must not queue behind anybody's work, nor join a capture.
  [[nodiscard]] CUstream side_stream() const noexcept { return side_stream_; }

  [[nodiscard]] Memory& memory() noexcept { return memory_; }
  [[nodiscard]] Streams& streams() noexcept { return streams_; }
  [[nodiscard]] Captures& captures() noexcept { return captures_; }
  [[nodiscard]] ModuleCache& cache() noexcept { return cache_; }
  [[nodiscard]] ErrorBook& errors() noexcept { return errors_; }

  /// Keeps a module from `load_ptx` loaded, or stops doing so.
  void hold(const std::shared_ptr<ModuleState>& module);
  void drop(const std::shared_ptr<ModuleState>& module);

  /// Throws a `device` error unless `owner` is this device. A recorder accepts anybody's things.
  void require_same(const DeviceState& owner, std::string_view call, std::string_view thing) const {
    if (&owner != this && !is_recorder_) { throw_wrong_device(owner, call, thing); }
  }

  /// Runs `release` once the work that any stream has now has finished.
  void retire(std::function<void()> release);
  /// The same for a release that calls a user's allocator, which may wait for locks of its own, such as Python's. These
  /// run only here and in `collect`, so `retire` may be reached with a lock held.
  void retire_to_allocator(std::function<void()> release);
  /// Releases what has become unused, without waiting. No lock may be held.
  void collect() noexcept {
    captures_.collect();
    retirements_.collect();
    allocators_retirements_.collect();
  }
  /// Waits for ptxx's work, and gives back all the memory that it can.
  void reclaim();
  /// Waits for ptxx's work, and prints the data errors that nobody collected.
  void report_errors() noexcept;

 private:
  [[noreturn]] void throw_wrong_device(const DeviceState& owner, std::string_view call, std::string_view thing) const;
  [[nodiscard]] std::vector<std::shared_ptr<Fence>> fences();
  void finish_work();

  std::unique_ptr<Backend> backend_;
  DeviceProperties properties_;
  bool is_gpu_;
  bool is_recorder_;
  CUstream side_stream_;
  Retirements retirements_;
  Retirements allocators_retirements_;
  ErrorBook errors_;
  Memory memory_{*this};
  Streams streams_{*this};
  Captures captures_;
  ModuleCache cache_{*this};
  std::mutex modules_mutex_;
  std::set<std::shared_ptr<ModuleState>> modules_;
};

}  // namespace ptxx::runtime
