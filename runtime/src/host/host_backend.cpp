#include "host/host_backend.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>

namespace ptxx::runtime {
namespace {

struct HostEvent {
  std::chrono::steady_clock::time_point time;
  std::optional<u64> capture;
  Progress progress;
};

HostEvent* host_event(CUevent event) { return host_pointer<HostEvent>(address_of(event)); }

class HostReplay : public Replay {
 public:
  explicit HostReplay(std::vector<std::function<void()>> work) : work_(std::move(work)) {}

  void launch(CUstream /*stream*/) override {
    // As on a GPU, replays of one graph never overlap, since they share its scratch memory.
    const std::scoped_lock lock{mutex_};
    for (const auto& step : work_) { step(); }
  }

 private:
  std::mutex mutex_;
  std::vector<std::function<void()>> work_;
};

}  // namespace

u64 fresh_handle() noexcept {
  // Far from real pointers, and from the small numbers that name the default streams.
  static std::atomic<u64> last = u64{1} << 62;
  return ++last;
}

u64 HostBackend::allocate_pinned(u64 bytes) {
  constexpr std::size_t alignment = 256;
  void* memory = nullptr;
  return posix_memalign(&memory, alignment, bytes) == 0 ? address_of(memory) : 0;
}

void HostBackend::release_pinned(u64 address, u64 /*bytes*/) noexcept { std::free(host_pointer(address)); }

CUstream HostBackend::create_stream() { return host_pointer<CUstream_st>(fresh_handle()); }

CUevent HostBackend::record(CUstream stream, bool /*timed*/) {
  auto event = std::make_unique<HostEvent>();
  event->time = std::chrono::steady_clock::now();
  const std::scoped_lock lock{mutex_};
  if (const auto found = captured_streams_.find(stream); found != captured_streams_.end()) {
    event->capture = found->second.capture;
    event->progress = found->second.progress;
  }
  return host_pointer<CUevent_st>(address_of(event.release()));
}

void HostBackend::destroy_event(CUevent event, bool /*timed*/) noexcept { delete host_event(event); }

void HostBackend::wait(CUstream stream, CUevent event) {
  const std::optional<u64> capture = host_event(event)->capture;
  if (!capture) { return; }
  const std::scoped_lock lock{mutex_};
  if (!captured_work_.contains(*capture)) {
    throw Error(ErrorKind::configuration, "wait: the event belongs to a capture that has ended; record a new one");
  }
  CapturedStream& waiting = captured_streams_[stream];
  waiting.capture = *capture;
  for (const auto& [other, pieces] : host_event(event)->progress) {
    waiting.progress[other] = std::max(waiting.progress[other], pieces);
  }
}

double HostBackend::milliseconds(CUevent start, CUevent end) {
  return std::chrono::duration<double, std::milli>{host_event(end)->time - host_event(start)->time}.count();
}

NativeKernel HostBackend::adopt(CUkernel /*handle*/) {
  throw Error(ErrorKind::device,
              "the simulator runs only kernels that it has loaded, and this handle is not one; use load_ptx");
}

int HostBackend::resident_blocks(const Kernel& kernel, u32 block_threads, u32 shared_bytes) {
  const u32 warps = (block_threads + properties_.warp_size - 1) / properties_.warp_size;
  const u32 reserved = properties_.shared_bytes_per_multiprocessor - properties_.shared_bytes_per_block;
  const u32 block_bytes = std::max(1U, kernel.static_shared_bytes + shared_bytes + reserved);
  return static_cast<int>(std::min({properties_.blocks_per_multiprocessor,
                                    properties_.threads_per_multiprocessor / (warps * properties_.warp_size),
                                    properties_.shared_bytes_per_multiprocessor / block_bytes}));
}

// However few multiprocessors the device claims, it finds room for one cluster.
int HostBackend::resident_clusters(const Kernel& kernel, const Launch& launch) {
  const int each = resident_blocks(kernel, static_cast<u32>(volume_of(launch.block)), launch.shared_bytes);
  const u64 blocks = static_cast<u64>(each) * properties_.multiprocessors;
  return std::max(1, static_cast<int>(blocks / volume_of(launch.cluster.value_or(Dimensions{}))));
}

void HostBackend::encode(const emit::TensorDescription& tensor, std::span<std::byte> map) {
  std::ranges::copy(std::as_bytes(std::span{&tensor, 1}), map.begin());
}

void HostBackend::begin_capture(CUstream stream) {
  const std::scoped_lock lock{mutex_};
  const u64 id = fresh_handle();
  captured_streams_[stream].capture = id;
  captured_work_[id] = {};
}

std::unique_ptr<Replay> HostBackend::end_capture(CUstream stream) {
  const std::scoped_lock lock{mutex_};
  const CapturedStream origin = captured_streams_.at(stream);
  std::erase_if(captured_streams_, [&](const auto& entry) { return entry.second.capture == origin.capture; });
  std::vector<std::function<void()>> work = std::move(captured_work_.extract(origin.capture).mapped());
  u64 joined = 0;
  for (const auto& [member, pieces] : origin.progress) { joined += pieces; }
  if (joined != work.size()) {
    throw Error(ErrorKind::configuration,
                "capture: another stream has unjoined work; end the calls with stream.wait(other.record())");
  }
  return std::make_unique<HostReplay>(std::move(work));
}

std::optional<u64> HostBackend::capture_id(CUstream stream) {
  const std::scoped_lock lock{mutex_};
  const auto found = captured_streams_.find(stream);
  return found == captured_streams_.end() ? std::nullopt : std::optional{found->second.capture};
}

std::shared_ptr<const std::atomic<bool>> HostBackend::watch_graph(CUstream /*stream*/) {
  throw Error(ErrorKind::configuration, "the stream's capture ended while another thread was adding to it");
}

void HostBackend::submit(CUstream stream, std::function<void()> work) {
  std::unique_lock lock{mutex_};
  if (const auto found = captured_streams_.find(stream); found != captured_streams_.end()) {
    captured_work_[found->second.capture].push_back(std::move(work));
    ++found->second.progress[stream];
    return;
  }
  lock.unlock();
  work();
}

}  // namespace ptxx::runtime
