// A memcpy that several threads share.
#pragma once

#include <ptxx/emit/scalars.hpp>

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

namespace ptxx::runtime::driver {

/// Threads take pieces of a copy as they become free, so that one which is slow to wake delays nobody. Waking takes as
/// long as copying a megabyte, so they look for more work for a moment before they sleep again.
class Crew {
 public:
  Crew();
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// Tells the threads that work is coming.
  void wake();
  /// Any thread may call it. While the crew works for another, the caller copies alone.
  void copy(std::byte* to, const std::byte* from, u64 bytes);

 private:
  bool copy_a_piece();
  void serve(const std::stop_token& stop);

  std::mutex in_use_;
  // These change only while no piece is unfinished.
  std::byte* to_ = nullptr;
  const std::byte* from_ = nullptr;
  u64 bytes_ = 0;
  std::atomic<u64> untaken_ = 0;
  std::atomic<u64> unfinished_ = 0;
  std::atomic<u32> wakes_ = 0;
  std::atomic<u32> sleepers_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace ptxx::runtime::driver
