// Copies between pageable host memory and the GPU.
#pragma once

#include "crew.hpp"
#include "pools.hpp"

namespace ptxx::runtime::driver {

/// Whether the driver knows nothing of the memory at this address.
[[nodiscard]] bool is_pageable(const InContext& driver, u64 address);

class Lane;

/// The driver moves pageable memory through pinned memory on one thread, and that thread's memcpy is slower than the
/// bus. Copies therefore go through pinned memory of ours, which for larger ones several threads fill or empty.
class Transfers {
 public:
  Transfers(Context context, PinnedPool& pinned, EventPool& events);
  Transfers(const Transfers&) = delete;
  Transfers& operator=(const Transfers&) = delete;
  ~Transfers();

  void upload(CUstream stream, std::span<const std::byte> from, u64 to);
  void download(CUstream stream, u64 from, std::span<std::byte> to);
  /// Unpins the memory of idle lanes.
  void trim();

 private:
  /// A lane that nobody else uses. Unless one is `needed`, it gives null rather than one that is still busy.
  [[nodiscard]] std::unique_ptr<Lane> take_lane(bool needed);
  void put_back(std::unique_ptr<Lane> lane);
  /// The threads start on first use.
  [[nodiscard]] Crew* crew();
  /// Each returns false, having done nothing, if its pinned memory is busy.
  bool download_in_one_chunk(CUstream stream, u64 from, std::span<std::byte> to);
  bool download_in_lane(CUstream stream, u64 from, std::span<std::byte> to);

  Context context_;
  PinnedPool* pinned_;
  EventPool* events_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Lane>> idle_;
  std::optional<Crew> crew_;
  // For small downloads, which should not have to pin a whole lane.
  std::mutex single_chunk_in_use_;
  u64 single_chunk_ = 0;
};

}  // namespace ptxx::runtime::driver
