// What the simulator and the recorder share: streams, events, graphs and attributes without a driver.
#pragma once

#include "core/backend.hpp"

#include <functional>
#include <map>

namespace ptxx::runtime {

/// A module whose attributes are read from its text.
class HostProgram : public Program {
 public:
  /// Throws a `compile` error if the device could not run the module.
  HostProgram(const emit::Module& module, const DeviceProperties& device);

  [[nodiscard]] std::vector<NativeKernel> kernels(bool with_parameters) override;
  [[nodiscard]] std::optional<AnySpan> global(const std::string& name) override;
  [[nodiscard]] static int attribute(const Kernel& kernel, AttributeCode code);

 protected:
  [[nodiscard]] virtual u64 address_of_global(const std::string& name, u64 bytes) = 0;

 private:
  using Attributes = std::map<AttributeCode, u64>;

  std::map<std::string, Attributes> kernels_;
  std::map<std::string, u64> global_sizes_;
};

/// For each stream of a capture, how many of its pieces of work come before some point.
using Progress = std::map<CUstream, u64>;

/// Does each piece of work at once, unless its stream is being captured.
class HostBackend : public Backend {
 public:
  explicit HostBackend(DeviceProperties properties) : properties_(std::move(properties)) {}

  DeviceProperties properties() override { return properties_; }
  [[nodiscard]] std::optional<int> ordinal() const noexcept override { return std::nullopt; }
  u64 allocate_pinned(u64 bytes) override;
  void release_pinned(u64 address, u64 bytes) noexcept override;
  void trim() override {}

  CUstream create_stream() override;
  void destroy_stream(CUstream /*stream*/) noexcept override {}
  u64 identify(CUstream stream) override { return address_of(stream); }
  void synchronize(CUstream /*stream*/) override {}
  void synchronize_all() override {}

  CUevent record(CUstream stream, bool timed) override;
  void destroy_event(CUevent event, bool timed) noexcept override;
  void wait(CUstream stream, CUevent event) override;
  bool is_done(CUevent /*event*/) override { return true; }
  void synchronize(CUevent /*event*/) override {}
  double milliseconds(CUevent start, CUevent end) override;

  NativeKernel adopt(CUkernel handle) override;
  int attribute(const Kernel& kernel, AttributeCode code) override { return HostProgram::attribute(kernel, code); }
  int resident_blocks(const Kernel& kernel, u32 block_threads, u32 shared_bytes) override;
  int resident_clusters(const Kernel& kernel, const Launch& launch) override;
  void encode(const emit::TensorDescription& tensor, std::span<std::byte> map) override;

  void begin_capture(CUstream stream) override;
  std::unique_ptr<Replay> end_capture(CUstream stream) override;
  std::optional<u64> capture_id(CUstream stream) override;
  std::shared_ptr<const std::atomic<bool>> watch_graph(CUstream stream) override;

 protected:
  /// Does `work` now, or adds it to the stream's capture.
  void submit(CUstream stream, std::function<void()> work);
  [[nodiscard]] const DeviceProperties& limits() const noexcept { return properties_; }

 private:
  struct CapturedStream {
    u64 capture = 0;
    Progress progress;
  };

  DeviceProperties properties_;
  std::mutex mutex_;
  std::map<CUstream, CapturedStream> captured_streams_;
  // The order of the calls is one of the orders that a graph allows, so a list will do for forked streams too.
  std::map<u64, std::vector<std::function<void()>>> captured_work_;
};

/// A number that has not been given before, to stand in for a handle.
[[nodiscard]] u64 fresh_handle() noexcept;

}  // namespace ptxx::runtime
