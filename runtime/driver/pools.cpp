#include "pools.hpp"

namespace ptxx::runtime::driver {
namespace {

constexpr u64 piece_bytes = 256;
constexpr u64 slab_bytes = 64 << 10;
constexpr std::size_t most_free_events = 256;

}  // namespace

PrimaryContext::PrimaryContext(int ordinal) {
  api().device_get(&device_, ordinal);
  api().context_retain(&context_, device_);
}

PrimaryContext::~PrimaryContext() {
  succeeds([&] { api().context_release(device_); });
}

DevicePool::DevicePool(const PrimaryContext& context, u64 kept_bytes)
    : context_(context.get()), kept_bytes_(kept_bytes) {
  const PoolProperties properties{.device = context.device()};
  const Relaxed driver{context_};
  driver->pool_create(&pool_, &properties);
}

DevicePool::~DevicePool() { dispose(context_, &Api::pool_destroy, pool_); }

// The driver's threshold counts memory in use too, so it has to follow that. It moves in steps to save calls.
void DevicePool::set_use(u64 bytes) noexcept {
  used_ = bytes;
  const u64 step = kept_bytes_ / 8;
  if (threshold_ <= used_ + kept_bytes_ && threshold_ + 2 * step >= used_ + kept_bytes_) { return; }
  u64 threshold = used_ + kept_bytes_ - step;
  succeeds([&] {
    const Relaxed driver{context_};
    driver->pool_set(pool_, code::release_threshold, &threshold);
    threshold_ = threshold;
  });
}

u64 DevicePool::allocate(CUstream stream, u64 bytes) {
  u64 address = 0;
  const Relaxed driver{context_};
  if (!driver->pool_allocate.unless(code::out_of_memory, &address, bytes, pool_, stream)) { return 0; }
  const std::scoped_lock lock{mutex_};
  set_use(used_ + bytes);
  return address;
}

void DevicePool::release(CUstream stream, u64 address, u64 bytes) noexcept {
  dispose(context_, &Api::pool_free, address, stream);
  const std::scoped_lock lock{mutex_};
  set_use(used_ - bytes);
}

void DevicePool::trim() {
  const Relaxed driver{context_};
  driver->pool_trim(pool_, 0);
}

PinnedPool::~PinnedPool() {
  for (const u64 slab : slabs_) { dispose(context_, &Api::host_free, host_pointer(slab)); }
}

u64 PinnedPool::pin(u64 bytes) const {
  void* memory = nullptr;
  constexpr unsigned flags = code::host_portable | code::host_mapped;
  const Relaxed driver{context_};
  return driver->host_allocate.unless(code::out_of_memory, &memory, bytes, flags) ? address_of(memory) : 0;
}

u64 PinnedPool::allocate(u64 bytes) {
  if (bytes > piece_bytes) { return pin(bytes); }
  const std::scoped_lock lock{mutex_};
  if (free_pieces_.empty()) {
    const u64 slab = pin(slab_bytes);
    if (slab == 0) { return 0; }
    slabs_.push_back(slab);
    // With room for every piece, giving one back never allocates.
    free_pieces_.reserve(slabs_.capacity() * (slab_bytes / piece_bytes));
    for (u64 offset = 0; offset < slab_bytes; offset += piece_bytes) { free_pieces_.push_back(slab + offset); }
  }
  const u64 piece = free_pieces_.back();
  free_pieces_.pop_back();
  return piece;
}

void PinnedPool::release(u64 address, u64 bytes) noexcept {
  if (bytes > piece_bytes) { return dispose(context_, &Api::host_free, host_pointer(address)); }
  const std::scoped_lock lock{mutex_};
  free_pieces_.push_back(address);
}

EventPool::~EventPool() {
  for (CUevent event : free_) { dispose(context_, &Api::event_destroy, event); }
}

CUevent EventPool::record(CUstream stream) {
  const InContext driver{context_};
  CUevent event = nullptr;
  if (const std::scoped_lock lock{mutex_}; !free_.empty()) {
    event = free_.back();
    free_.pop_back();
  }
  if (event == nullptr) { driver->event_create(&event, flags_); }
  const int status = driver->event_record.status(event, stream);
  if (status != code::success) { release(event); }
  driver->event_record.check(status);
  return event;
}

void EventPool::release(CUevent event) noexcept {
  const std::scoped_lock lock{mutex_};
  if (free_.size() < most_free_events && succeeds([&] { free_.push_back(event); })) { return; }
  dispose(context_, &Api::event_destroy, event);
}

}  // namespace ptxx::runtime::driver
