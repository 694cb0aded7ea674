#include "transfers.hpp"

#include <algorithm>
#include <cstring>

namespace ptxx::runtime::driver {
namespace {

// Small chunks stay in one core's cache, and up to here that beats waking others.
constexpr u64 least_shared_upload = 1152 << 10;
constexpr u64 least_shared_download = 896 << 10;
// Below this the driver uploads faster.
constexpr u64 least_staged_upload = 768 << 10;
constexpr u64 least_chunk_bytes = 256 << 10;
constexpr u64 most_chunk_bytes = 2 << 20;
constexpr u64 chunks_in_flight = 3;
constexpr u64 lane_bytes = chunks_in_flight * most_chunk_bytes;
constexpr u64 most_idle_lanes = 4;

void copy_by(Crew* crew, std::byte* to, const std::byte* from, u64 bytes) {
  if (crew != nullptr) { return crew->copy(to, from, bytes); }
  std::memcpy(to, from, bytes);
}

u64 pin_for_copies(PinnedPool& pinned, u64 bytes) {
  const u64 memory = pinned.allocate(bytes);
  if (memory == 0) { throw_status(code::out_of_memory, "pinning host memory for a copy"); }
  return memory;
}

}  // namespace

bool is_pageable(const InContext& driver, u64 address) {
  int attribute = code::pointer_memory_type;
  unsigned type = 0;
  void* answer = &type;
  driver->pointer_attributes(1, &attribute, &answer, address);
  return type == 0;
}

/// A ring of chunks in pinned memory, so that the bus moves one while threads fill or empty another.
class Lane {
 public:
  Lane(Context context, PinnedPool& pinned, EventPool& events)
      : context_(context), pinned_(&pinned), events_(&events), memory_(pin_for_copies(pinned, lane_bytes)) {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() {
    for (CUevent event : busy_until_) {
      if (event == nullptr) { continue; }
      dispose(context_, &Api::event_synchronize, event);
      events_->release(event);
    }
    pinned_->release(memory_, lane_bytes);
  }

  /// The chunks belong to one stream, so the latest is the last to finish.
  [[nodiscard]] bool is_free() const {
    return busy_until_.at(latest_) == nullptr || api().event_query.unless(code::not_ready, busy_until_.at(latest_));
  }

  void upload(CUstream stream, std::span<const std::byte> from, u64 to, Crew* crew) {
    const u64 chunks = divide(from.size());
    for (u64 index = 0; index < chunks; ++index) {
      const std::span part = part_of(from, index);
      std::byte* const chunk = await_chunk(index);
      copy_by(crew, chunk, part.data(), part.size());
      api().copy_to_device(to + index * chunk_bytes_, chunk, part.size(), stream);
      mark_busy(index, stream);
    }
  }

  void download(CUstream stream, u64 from, std::span<std::byte> to, Crew* crew) {
    const u64 chunks = divide(to.size());
    for (u64 index = 0, requested = 0; index < chunks; ++index) {
      for (; requested < std::min(chunks, index + chunks_in_flight); ++requested) {
        api().copy_to_host(await_chunk(requested), from + requested * chunk_bytes_, part_of(to, requested).size(),
                           stream);
        mark_busy(requested, stream);
      }
      if (crew != nullptr && index == 0) { crew->wake(); }
      const std::span part = part_of(to, index);
      copy_by(crew, part.data(), await_chunk(index), part.size());
    }
  }

 private:
  /// Starts a transfer, and tells how many chunks it has. The bus idles during one of them, so they are several.
  u64 divide(u64 bytes) {
    await_chunk(latest_);
    for (CUevent& event : busy_until_) {
      if (event != nullptr) { events_->release(std::exchange(event, nullptr)); }
    }
    chunk_bytes_ = std::clamp(bytes / 4 / least_chunk_bytes * least_chunk_bytes, least_chunk_bytes, most_chunk_bytes);
    return (bytes + chunk_bytes_ - 1) / chunk_bytes_;
  }

  template <class Byte>
  [[nodiscard]] std::span<Byte> part_of(std::span<Byte> whole, u64 index) const {
    return whole.subspan(index * chunk_bytes_, std::min(chunk_bytes_, whole.size() - index * chunk_bytes_));
  }

  [[nodiscard]] u64 place_of(u64 index) const { return index % (lane_bytes / chunk_bytes_); }

  std::byte* await_chunk(u64 index) {
    CUevent& event = busy_until_.at(place_of(index));
    if (event != nullptr) {
      api().event_synchronize(event);
      events_->release(std::exchange(event, nullptr));
    }
    return host_pointer(memory_ + place_of(index) * chunk_bytes_);
  }

  void mark_busy(u64 index, CUstream stream) {
    latest_ = place_of(index);
    busy_until_.at(latest_) = events_->record(stream);
  }

  Context context_;
  PinnedPool* pinned_;
  EventPool* events_;
  u64 memory_;
  u64 chunk_bytes_ = least_chunk_bytes;
  u64 latest_ = 0;
  std::array<CUevent, lane_bytes / least_chunk_bytes> busy_until_{};
};

Transfers::Transfers(Context context, PinnedPool& pinned, EventPool& events)
    : context_(context), pinned_(&pinned), events_(&events) {}

Transfers::~Transfers() {
  if (single_chunk_ != 0) { pinned_->release(single_chunk_, least_chunk_bytes); }
}

// A lane that is still busy may be queued behind another stream's long work, so it is the last resort.
std::unique_ptr<Lane> Transfers::take_lane(bool needed) {
  std::unique_lock lock{mutex_};
  auto found = std::ranges::find_if(idle_, &Lane::is_free);
  if (found == idle_.end() && idle_.size() >= most_idle_lanes) {
    if (!needed) { return nullptr; }
    found = idle_.begin();
  }
  if (found == idle_.end()) {
    lock.unlock();
    return std::make_unique<Lane>(context_, *pinned_, *events_);
  }
  std::unique_ptr<Lane> lane = std::move(*found);
  idle_.erase(found);
  return lane;
}

// Unpinning would wait for every kernel on the GPU, so only `trim` does that.
void Transfers::put_back(std::unique_ptr<Lane> lane) {
  const std::scoped_lock lock{mutex_};
  idle_.push_back(std::move(lane));
}

Crew* Transfers::crew() {
  const std::scoped_lock lock{mutex_};
  return crew_ ? &*crew_ : &crew_.emplace();
}

void Transfers::upload(CUstream stream, std::span<const std::byte> from, u64 to) {
  const Relaxed driver{context_};
  // The driver would read a pinned source later, when the caller is free to have changed it.
  const bool pinned = !is_pageable(driver, address_of(from.data()));
  std::unique_ptr<Lane> lane = pinned || from.size() >= least_staged_upload ? take_lane(pinned) : nullptr;
  if (!lane) { return driver->copy_to_device(to, from.data(), from.size(), stream); }
  lane->upload(stream, from, to, from.size() >= least_shared_upload ? crew() : nullptr);
  put_back(std::move(lane));
}

bool Transfers::download_in_one_chunk(CUstream stream, u64 from, std::span<std::byte> to) {
  const std::unique_lock lock{single_chunk_in_use_, std::try_to_lock};
  if (!lock) { return false; }
  if (single_chunk_ == 0) { single_chunk_ = pin_for_copies(*pinned_, least_chunk_bytes); }
  api().copy_to_host(host_pointer(single_chunk_), from, to.size(), stream);
  api().stream_synchronize(stream);
  std::memcpy(to.data(), host_pointer(single_chunk_), to.size());
  return true;
}

bool Transfers::download_in_lane(CUstream stream, u64 from, std::span<std::byte> to) {
  std::unique_ptr<Lane> lane = take_lane(false);
  if (!lane) { return false; }
  lane->download(stream, from, to, to.size() >= least_shared_download ? crew() : nullptr);
  put_back(std::move(lane));
  return true;
}

void Transfers::download(CUstream stream, u64 from, std::span<std::byte> to) {
  const Relaxed driver{context_};
  const auto stage = to.size() <= least_chunk_bytes ? &Transfers::download_in_one_chunk : &Transfers::download_in_lane;
  if (is_pageable(driver, address_of(to.data())) && (this->*stage)(stream, from, to)) { return; }
  driver->copy_to_host(to.data(), from, to.size(), stream);
  driver->stream_synchronize(stream);
}

void Transfers::trim() {
  const std::scoped_lock lock{mutex_};
  idle_.clear();
}

}  // namespace ptxx::runtime::driver
