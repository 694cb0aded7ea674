// A GPU as a back end.
#include "code.hpp"
#include "transfers.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::runtime {
namespace driver {
namespace {

constexpr u32 shared_bytes_without_opt_in = 48 << 10;
constexpr u32 portable_cluster_blocks = 8;
// Enough for the scratch of a call on a large input to be found again by the next call.
constexpr u64 share_of_memory_kept = 8;

DeviceProperties query_properties(int device) {
  const auto query = [&](int attribute) {
    int value = 0;
    api().device_attribute(&value, attribute, device);
    return static_cast<u32>(value);
  };
  const auto query_size = [&](int x) { return Dimensions{query(x), query(x + 1), query(x + 2)}; };
  std::array<char, 256> name{};
  api().device_name(name.data(), static_cast<int>(name.size()) - 1, device);
  std::size_t memory = 0;
  api().device_memory(&memory, device);
  return {.name = name.data(),
          .target = {static_cast<int>(query(code::capability_major)), static_cast<int>(query(code::capability_minor))},
          .multiprocessors = query(code::multiprocessors),
          .warp_size = query(code::warp_size),
          .memory = memory,
          .l2_bytes = query(code::l2_bytes),
          .shared_bytes_per_block = query(code::shared_per_block),
          .shared_bytes_per_multiprocessor = query(code::shared_per_multiprocessor),
          .threads_per_block = query(code::threads_per_block),
          .threads_per_multiprocessor = query(code::threads_per_multiprocessor),
          .blocks_per_multiprocessor = query(code::blocks_per_multiprocessor),
          .registers_per_multiprocessor = query(code::registers_per_multiprocessor),
          .max_block = query_size(code::max_block_x),
          .max_grid = query_size(code::max_grid_x)};
}

DeviceProperties limited_to(std::optional<Target> target, DeviceProperties own) {
  if (!target) { return own; }
  if (Target{target->major(), target->minor()} > own.target) {
    throw Error(ErrorKind::device, fmt::format("PTXX_TARGET is {}, but {} is {}; name that or an older architecture",
                                               target->name(), own.name, own.target.name()));
  }
  const DeviceProperties older = typical_gpu(*target);
  own.target = *target;
  for (const auto limit :
       {&DeviceProperties::shared_bytes_per_block, &DeviceProperties::shared_bytes_per_multiprocessor,
        &DeviceProperties::threads_per_multiprocessor, &DeviceProperties::blocks_per_multiprocessor}) {
    own.*limit = std::min(own.*limit, older.*limit);
  }
  return own;
}

/// A launch as the driver takes it.
struct DriverLaunch {
  DriverLaunch(CUstream stream, const Launch& launch, bool overlaps)
      : configuration{launch.grid, launch.block, launch.shared_bytes, stream, attributes.data()} {
    const auto add = [&](LaunchAttribute attribute) { attributes.at(configuration.attribute_count++) = attribute; };
    if (launch.cooperative) { add({code::launch_cooperative}); }
    if (overlaps) { add({code::launch_overlapping}); }
    if (launch.cluster) { add({code::launch_cluster, *launch.cluster}); }
  }
  DriverLaunch(const DriverLaunch&) = delete;
  DriverLaunch& operator=(const DriverLaunch&) = delete;
  ~DriverLaunch() = default;

  std::array<LaunchAttribute, 3> attributes;
  LaunchConfiguration configuration;
};

class Gpu : public Backend {
 public:
  Gpu(int ordinal, std::optional<Target> target)
      : ordinal_(ordinal), primary_(ordinal), properties_(limited_to(target, query_properties(primary_.device()))) {}

  DeviceProperties properties() override { return properties_; }
  [[nodiscard]] std::optional<int> ordinal() const noexcept override { return ordinal_; }

  u64 allocate(CUstream stream, u64 bytes) override { return pool_.allocate(stream, bytes); }
  void release(CUstream stream, u64 address, u64 bytes) noexcept override { pool_.release(stream, address, bytes); }
  u64 allocate_pinned(u64 bytes) override { return pinned_.allocate(bytes); }
  void release_pinned(u64 address, u64 bytes) noexcept override { pinned_.release(address, bytes); }
  void trim() override {
    transfers_.trim();
    pool_.trim();
  }
  u64 free_memory() override {
    std::size_t free = 0;
    std::size_t total = 0;
    relaxed()->memory_info(&free, &total);
    return free;
  }
  bool holds(u64 address) override { return !is_pageable(entered(), address); }

  void upload(CUstream stream, std::span<const std::byte> from, u64 to) override {
    transfers_.upload(stream, from, to);
  }
  void download(CUstream stream, u64 from, std::span<std::byte> to) override { transfers_.download(stream, from, to); }
  void copy(CUstream stream, u64 from, u64 to, u64 bytes) override { entered()->copy(to, from, bytes, stream); }
  void fill(CUstream stream, u64 to, u8 value, u64 bytes) override { entered()->fill(to, value, bytes, stream); }

  CUstream create_stream() override {
    CUstream stream = nullptr;
    relaxed()->stream_create(&stream, code::non_blocking);
    return stream;
  }
  void destroy_stream(CUstream stream) noexcept override { dispose(context_, &Api::stream_destroy, stream); }
  u64 identify(CUstream stream) override {
    const Relaxed driver{context_};
    Context context = nullptr;
    driver->stream_context(stream, &context);
    if (context != context_) {
      throw Error(ErrorKind::device, fmt::format("Stream::borrow: the stream is not in the primary context of GPU {}; "
                                                 "borrow it with the device that it was created on",
                                                 ordinal_));
    }
    unsigned long long id = 0;
    driver->stream_id(stream, &id);
    return id;
  }
  void synchronize(CUstream stream) override { relaxed()->stream_synchronize(stream); }
  void synchronize_all() override { relaxed()->context_synchronize(); }

  CUevent record(CUstream stream, bool timed) override { return events(timed).record(stream); }
  void destroy_event(CUevent event, bool timed) noexcept override { events(timed).release(event); }
  void wait(CUstream stream, CUevent event) override { entered()->stream_wait(stream, event, 0); }
  bool is_done(CUevent event) override { return relaxed()->event_query.unless(code::not_ready, event); }
  void synchronize(CUevent event) override { relaxed()->event_synchronize(event); }
  double milliseconds(CUevent start, CUevent end) override {
    float elapsed = 0;
    relaxed()->event_elapsed(&elapsed, start, end);
    return elapsed;
  }

  std::unique_ptr<Program> load(const std::string& text, const emit::Module* /*parsed*/) override {
    return compile_library(context_, text);
  }
  NativeKernel adopt(CUkernel handle) override {
    const Relaxed scope{context_};
    return describe_kernel(handle);
  }
  int attribute(const Kernel& kernel, AttributeCode which) override {
    int value = 0;
    relaxed()->function_attribute(&value, static_cast<int>(which), function_for(kernel));
    return value;
  }
  int resident_blocks(const Kernel& kernel, u32 block_threads, u32 shared_bytes) override {
    int blocks = 0;
    allow_shared_bytes(kernel, shared_bytes);
    relaxed()->occupancy(&blocks, function_for(kernel), static_cast<int>(block_threads), shared_bytes);
    return blocks;
  }
  int resident_clusters(const Kernel& kernel, const Launch& launch) override {
    int clusters = 0;
    allow(kernel, launch);
    const DriverLaunch described{nullptr, launch, false};
    relaxed()->cluster_occupancy(&clusters, function_for(kernel), &described.configuration);
    return clusters;
  }
  void encode(const emit::TensorDescription& tensor, std::span<std::byte> map) override {
    const InContext scope{context_};
    encode_tensor(tensor, map);
  }
  void launch(CUstream stream, const Kernel& kernel, const Launch& launch) override {
    // Before sm_90 kernels cannot overlap, and running them in turn is always right.
    const DriverLaunch described{stream, launch, kernel.needs.overlaps_previous && properties_.target >= sm_90};
    allow(kernel, launch);
    // A CUkernel, unlike a CUfunction, runs in its stream's context, whichever is current.
    const auto scope = entered_for(stream);
    const int status = api().launch.status(&described.configuration, kernel.handle, launch.arguments.data(), nullptr);
    if (status != code::success) { throw_status(status, fmt::format("launch of '{}'", kernel.name)); }
  }

  void begin_capture(CUstream stream) override { entered()->capture_begin(stream, code::capture_thread_local); }
  std::unique_ptr<Replay> end_capture(CUstream stream) override { return finish_capture(context_, stream); }
  std::optional<u64> capture_id(CUstream stream) override {
    // For the legacy stream, this throws if using it would spoil another stream's capture.
    const auto scope = entered_for(stream);
    int status = code::not_captured;
    u64 id = 0;
    api().capture_info(stream, &status, &id, nullptr, nullptr, nullptr, nullptr);
    return status == code::not_captured ? std::nullopt : std::optional{id};
  }
  std::shared_ptr<const std::atomic<bool>> watch_graph(CUstream stream) override {
    return watch_captured_graph(context_, stream);
  }

 private:
  [[nodiscard]] InContext entered() const { return InContext{context_}; }
  [[nodiscard]] Relaxed relaxed() const { return Relaxed{context_}; }
  EventPool& events(bool timed) noexcept { return timed ? timed_events_ : plain_events_; }

  /// Only the legacy stream has to be found through the current context.
  [[nodiscard]] std::optional<InContext> entered_for(CUstream stream) const {
    return stream == nullptr ? std::optional<InContext>{std::in_place, context_} : std::nullopt;
  }

  /// The kernel in this context.
  [[nodiscard]] Function function_for(const Kernel& kernel) const {
    auto* function = static_cast<Function>(kernel.function);
    if (function == nullptr) { relaxed()->kernel_function(&function, kernel.handle); }
    return function;
  }

  /// Opts into what the launch needs beyond the driver's defaults.
  void allow(const Kernel& kernel, const Launch& launch) const {
    allow_shared_bytes(kernel, launch.shared_bytes);
    if (launch.cluster && volume_of(*launch.cluster) > portable_cluster_blocks && !kernel.allows_large_clusters) {
      relaxed()->function_set(function_for(kernel), code::large_clusters_allowed, 1);
      kernel.allows_large_clusters = kernel.function != nullptr;
    }
  }

  void allow_shared_bytes(const Kernel& kernel, u32 dynamic_bytes) const {
    if (kernel.static_shared_bytes + dynamic_bytes <= shared_bytes_without_opt_in || kernel.opted_in) { return; }
    // Always the most, so that threads that need different amounts cannot undo each other's request.
    const u32 most = properties_.shared_bytes_per_block - kernel.static_shared_bytes;
    relaxed()->function_set(function_for(kernel), code::max_dynamic_shared_bytes, static_cast<int>(most));
    // Somebody else's kernel may be given another limit at any time.
    kernel.opted_in = kernel.function != nullptr;
  }

  int ordinal_;
  PrimaryContext primary_;
  Context context_ = primary_.get();
  DeviceProperties properties_;
  DevicePool pool_{primary_, properties_.memory / share_of_memory_kept};
  PinnedPool pinned_{context_};
  EventPool timed_events_{context_, 0};
  EventPool plain_events_{context_, code::event_untimed};
  Transfers transfers_{context_, pinned_, plain_events_};
};

}  // namespace
}  // namespace driver

std::unique_ptr<Backend> open_gpu(int ordinal, std::optional<Target> target) {
  return std::make_unique<driver::Gpu>(ordinal, target);
}

}  // namespace ptxx::runtime
