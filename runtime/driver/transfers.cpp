#include "transfers.hpp"

#include "worker.hpp"

#include <algorithm>
#include <cstring>

namespace ptxx::runtime::driver {
namespace {

constexpr u64 page_bytes = 4096;
constexpr u64 chunk_bytes = 1 << 20;
constexpr u64 bytes_worth_threads = 8 << 20;
constexpr u64 most_lanes = 8;

u64 lanes_for(u64 bytes) {
  static const u64 most = std::clamp<u64>(std::thread::hardware_concurrency(), 1, most_lanes);
  return bytes < bytes_worth_threads ? 1 : std::min(bytes / chunk_bytes, most);
}

}  // namespace

bool is_pageable(const InContext& driver, u64 address) {
  int attribute = code::pointer_memory_type;
  unsigned type = 0;
  void* answer = &type;
  driver->pointer_attributes(1, &attribute, &answer, address);
  return type == 0;
}

/// Two chunks of pinned memory, so that the bus moves one while the thread fills or empties the other.
class Lane {
 public:
  Lane(Context context, PinnedPool& pinned, EventPool& events)
      : context_(context), pinned_(&pinned), events_(&events), memory_(pinned.allocate(2 * chunk_bytes)) {
    if (memory_ == 0) { throw_status(code::out_of_memory, "pinning host memory for a copy"); }
  }
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() {
    for (CUevent event : busy_until_) {
      if (event == nullptr) { continue; }
      dispose(context_, &Api::event_synchronize, event);
      events_->release(event);
    }
    pinned_->release(memory_, 2 * chunk_bytes);
  }

  [[nodiscard]] bool is_free() const {
    return std::ranges::all_of(busy_until_, [](CUevent event) {
      return event == nullptr || api().event_query.unless(code::not_ready, event);
    });
  }

  void upload(CUstream stream, std::span<const std::byte> from, u64 to) {
    for (u64 offset = 0; offset < from.size(); offset += chunk_bytes) {
      const u64 bytes = std::min(chunk_bytes, from.size() - offset);
      std::byte* const chunk = await_chunk(offset);
      std::memcpy(chunk, &from[offset], bytes);
      api().copy_to_device(to + offset, chunk, bytes, stream);
      mark_busy(offset, stream);
    }
  }

  void download(CUstream stream, u64 from, std::span<std::byte> to) {
    const auto bytes_at = [&](u64 offset) { return std::min(chunk_bytes, to.size() - offset); };
    const auto request = [&](u64 offset) {
      api().copy_to_host(await_chunk(offset), from + offset, bytes_at(offset), stream);
      mark_busy(offset, stream);
    };
    request(0);
    for (u64 offset = 0; offset < to.size(); offset += chunk_bytes) {
      if (offset + chunk_bytes < to.size()) { request(offset + chunk_bytes); }
      std::memcpy(&to[offset], await_chunk(offset), bytes_at(offset));
    }
  }

  [[nodiscard]] Worker& worker() { return worker_ ? *worker_ : worker_.emplace(); }

 private:
  static std::size_t half_for(u64 offset) { return offset / chunk_bytes % 2; }

  std::byte* await_chunk(u64 offset) {
    CUevent& event = busy_until_.at(half_for(offset));
    if (event != nullptr) {
      api().event_synchronize(event);
      events_->release(std::exchange(event, nullptr));
    }
    return host_pointer(memory_ + half_for(offset) * chunk_bytes);
  }

  void mark_busy(u64 offset, CUstream stream) { busy_until_.at(half_for(offset)) = events_->record(stream); }

  Context context_;
  PinnedPool* pinned_;
  EventPool* events_;
  u64 memory_;
  std::array<CUevent, 2> busy_until_{};
  std::optional<Worker> worker_;
};

Transfers::Transfers(Context context, PinnedPool& pinned, EventPool& events)
    : context_(context), pinned_(&pinned), events_(&events) {}

Transfers::~Transfers() = default;

// A lane that is still busy may be queued behind another stream's long work, so it is the last resort.
std::unique_ptr<Lane> Transfers::take_lane() {
  std::unique_lock lock{mutex_};
  auto found = std::ranges::find_if(idle_, &Lane::is_free);
  if (found == idle_.end() && idle_.size() >= most_lanes) { found = idle_.begin(); }
  if (found == idle_.end()) {
    lock.unlock();
    return std::make_unique<Lane>(context_, *pinned_, *events_);
  }
  std::unique_ptr<Lane> lane = std::move(*found);
  idle_.erase(found);
  return lane;
}

void Transfers::in_lanes(u64 bytes, Callback<void(Lane&, u64, u64)> move) {
  std::vector<std::unique_ptr<Lane>> lanes(lanes_for(bytes));
  std::ranges::generate(lanes, [&] { return take_lane(); });
  const u64 share = (bytes / lanes.size() + page_bytes) / page_bytes * page_bytes;
  const auto run_lane = [&](u64 index) {
    const Relaxed scope{context_};
    move(*lanes[index], index * share, std::min(share, bytes - index * share));
  };
  std::vector<Job> others;
  others.reserve(lanes.size());
  for (u64 index = 1; index < lanes.size(); ++index) {
    others.push_back(lanes[index]->worker().start(std::packaged_task<void()>{[&, index] { run_lane(index); }}));
  }
  run_lane(0);
  for (Job& other : others) { other.finish(); }
  const std::scoped_lock lock{mutex_};
  for (std::unique_ptr<Lane>& lane : lanes) {
    if (idle_.size() < 2 * most_lanes) { idle_.push_back(std::move(lane)); }
  }
}

void Transfers::upload(CUstream stream, std::span<const std::byte> from, u64 to) {
  const Relaxed driver{context_};
  // The driver would read a pinned source later, when the caller is free to have changed it.
  if (lanes_for(from.size()) == 1 && is_pageable(driver, address_of(from.data()))) {
    return driver->copy_to_device(to, from.data(), from.size(), stream);
  }
  const auto move = [&](Lane& lane, u64 offset, u64 bytes) {
    lane.upload(stream, from.subspan(offset, bytes), to + offset);
  };
  in_lanes(from.size(), move);
}

void Transfers::download(CUstream stream, u64 from, std::span<std::byte> to) {
  const Relaxed driver{context_};
  if (lanes_for(to.size()) == 1 || !is_pageable(driver, address_of(to.data()))) {
    driver->copy_to_host(to.data(), from, to.size(), stream);
    return driver->stream_synchronize(stream);
  }
  const auto move = [&](Lane& lane, u64 offset, u64 bytes) {
    lane.download(stream, from + offset, to.subspan(offset, bytes));
  };
  in_lanes(to.size(), move);
}

void Transfers::trim() {
  const std::scoped_lock lock{mutex_};
  idle_.clear();
}

}  // namespace ptxx::runtime::driver
