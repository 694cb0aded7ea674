// What a GPU, the simulator and the recorder each provide. Every rule that they share is written once, above this.
#pragma once

#include "core/kernel.hpp"

#include <ptxx/emit/tensor_description.hpp>

#include <atomic>

// NOLINTNEXTLINE(readability-identifier-naming): the driver's own name
using CUevent = struct CUevent_st*;

namespace ptxx::runtime {

/// A compiled module. Destroying it unloads it, so no work may still need it.
class Program {
 public:
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;

  /// The driver counts parameters by failing past the last, which its tools report; so ask only if the text is unread.
  [[nodiscard]] virtual std::vector<NativeKernel> kernels(bool with_parameters) = 0;
  [[nodiscard]] virtual std::optional<AnySpan> global(const std::string& name) = 0;
};

/// Captured work that is ready to run.
class Replay {
 public:
  Replay() = default;
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  virtual ~Replay() = default;

  virtual void launch(CUstream stream) = 0;
};

/// A launch that has been checked.
struct Launch {
  Dimensions grid;
  Dimensions block;
  /// All of the dynamic shared memory.
  u32 shared_bytes = 0;
  bool cooperative = false;
  std::optional<Dimensions> cluster;
  /// A pointer to each parameter's bytes, the hidden status pointer included.
  std::span<const void* const> arguments;
};

/// Any thread may call any function at any time.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual DeviceProperties properties() = 0;
  /// A GPU's number. A back end without one finishes each piece of work before the call returns.
  [[nodiscard]] virtual std::optional<int> ordinal() const noexcept = 0;

  /// Memory in the stream's order, or 0 if there is none left.
  [[nodiscard]] virtual u64 allocate(CUstream stream, u64 bytes) = 0;
  virtual void release(CUstream stream, u64 address, u64 bytes) noexcept = 0;
  /// Host memory that kernels reach at the same address, or 0 if there is none left.
  [[nodiscard]] virtual u64 allocate_pinned(u64 bytes) = 0;
  virtual void release_pinned(u64 address, u64 bytes) noexcept = 0;
  virtual void trim() = 0;
  [[nodiscard]] virtual u64 free_memory() = 0;
  /// Whether kernels can reach memory at this address, whoever allocated it.
  [[nodiscard]] virtual bool holds(u64 /*address*/) { return false; }

  /// Has finished reading `from` when it returns. Never called under capture.
  virtual void upload(CUstream stream, std::span<const std::byte> from, u64 to) = 0;
  /// Waits for the stream. Never called under capture.
  virtual void download(CUstream stream, u64 from, std::span<std::byte> to) = 0;
  virtual void copy(CUstream stream, u64 from, u64 to, u64 bytes) = 0;
  virtual void fill(CUstream stream, u64 to, u8 value, u64 bytes) = 0;

  [[nodiscard]] virtual CUstream create_stream() = 0;
  virtual void destroy_stream(CUstream stream) noexcept = 0;
  /// A number that no other stream ever has. Throws for a stream of another device. Never called under capture.
  [[nodiscard]] virtual u64 identify(CUstream stream) = 0;
  virtual void synchronize(CUstream stream) = 0;
  /// Waits for everybody's work, and spoils any capture that is under way.
  virtual void synchronize_all() = 0;

  [[nodiscard]] virtual CUevent record(CUstream stream, bool timed) = 0;
  virtual void destroy_event(CUevent event, bool timed) noexcept = 0;
  virtual void wait(CUstream stream, CUevent event) = 0;
  [[nodiscard]] virtual bool is_done(CUevent event) = 0;
  virtual void synchronize(CUevent event) = 0;
  [[nodiscard]] virtual double milliseconds(CUevent start, CUevent end) = 0;

  /// `parsed` is null if ptxx's parser could not read the text, which happens only on a GPU.
  [[nodiscard]] virtual std::unique_ptr<Program> load(const std::string& text, const emit::Module* parsed) = 0;
  /// Describes a kernel that somebody else loaded.
  [[nodiscard]] virtual NativeKernel adopt(CUkernel handle) = 0;
  [[nodiscard]] virtual int attribute(const Kernel& kernel, AttributeCode code) = 0;
  [[nodiscard]] virtual int resident_blocks(const Kernel& kernel, u32 block_threads, u32 shared_bytes) = 0;
  /// For a launch that has a cluster, and of which a multiprocessor holds a block.
  [[nodiscard]] virtual int resident_clusters(const Kernel& kernel, const Launch& launch) = 0;
  /// Writes the bytes that a kernel takes as a tensor map.
  virtual void encode(const emit::TensorDescription& tensor, std::span<std::byte> map) = 0;
  virtual void launch(CUstream stream, const Kernel& kernel, const Launch& launch) = 0;
  /// Nothing, unless launches are being profiled.
  [[nodiscard]] virtual std::optional<Profile> last_profile() { return std::nullopt; }

  virtual void begin_capture(CUstream stream) = 0;
  /// Ends the capture, even if it throws.
  [[nodiscard]] virtual std::unique_ptr<Replay> end_capture(CUstream stream) = 0;
  /// A number for the capture that the stream is part of, if any.
  [[nodiscard]] virtual std::optional<u64> capture_id(CUstream stream) = 0;
  /// A flag that is set once the graph that the stream is being captured into is destroyed and has finished running.
  [[nodiscard]] virtual std::shared_ptr<const std::atomic<bool>> watch_graph(CUstream stream) = 0;
};

/// Counts the flags from `watch_graph` that have been set, so that nobody need poll them.
inline std::atomic<u64>& graphs_destroyed() noexcept {
  static std::atomic<u64> count = 0;
  return count;
}

/// The number of GPUs. Throws if there is a driver, and it is broken or too old.
[[nodiscard]] int gpu_count();
/// Given a target, the GPU presents itself as a chip of that architecture, which must not be newer than its own.
[[nodiscard]] std::unique_ptr<Backend> open_gpu(int ordinal, std::optional<Target> target);
[[nodiscard]] std::string_view driver_name_of(CUkernel kernel);

[[nodiscard]] std::unique_ptr<Backend> open_simulator(const SimulatorOptions& options, u64 seed);
/// A back end that claims these properties, and runs nothing.
[[nodiscard]] std::unique_ptr<Backend> open_recorder(const DeviceProperties& properties);
/// The properties of a well-known GPU of that architecture.
[[nodiscard]] DeviceProperties typical_gpu(Target target);

template <class T = std::byte>
T* host_pointer(u64 address) noexcept {
  return reinterpret_cast<T*>(address);
}

inline u64 address_of(const void* pointer) noexcept { return reinterpret_cast<u64>(pointer); }

/// For clean-up. A device that has failed says so at the next call that can throw, or has gone with the process.
template <class Action>
bool succeeds(const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception&) { return false; }
}

}  // namespace ptxx::runtime
