#include "crew.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

namespace ptxx::runtime::driver {
namespace {

constexpr u32 most_copying_threads = 8;
constexpr u64 crew_piece_bytes = 32 << 10;
constexpr std::chrono::microseconds patience{100};

u64 pieces_in(u64 bytes) { return (bytes + crew_piece_bytes - 1) / crew_piece_bytes; }

}  // namespace

Crew::Crew() {
  const u32 count = std::min(std::thread::hardware_concurrency(), most_copying_threads);
  try {
    while (threads_.size() + 1 < count) {
      threads_.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): fewer threads do the same work
  }
}

Crew::~Crew() {
  for (std::jthread& thread : threads_) { thread.request_stop(); }
  ++wakes_;
  wakes_.notify_all();
}

// Each thread that wakes passes it on, which spares the caller most of the system calls.
void Crew::wake() {
  ++wakes_;
  if (sleepers_ != 0) { wakes_.notify_one(); }
}

void Crew::copy(std::byte* to, const std::byte* from, u64 bytes) {
  const std::unique_lock lock{in_use_, std::try_to_lock};
  if (bytes <= crew_piece_bytes || !lock) {
    std::memcpy(to, from, bytes);
    return;
  }
  to_ = to;
  from_ = from;
  bytes_ = bytes;
  untaken_ = unfinished_ = pieces_in(bytes);
  wake();
  while (copy_a_piece()) {}
  // A thread that holds a piece may have lost its core.
  const auto late = std::chrono::steady_clock::now() + patience;
  while (unfinished_ != 0) {
    if (std::chrono::steady_clock::now() > late) { std::this_thread::yield(); }
  }
}

bool Crew::copy_a_piece() {
  u64 left = untaken_;
  while (left != 0 && !untaken_.compare_exchange_weak(left, left - 1)) {}
  if (left == 0) { return false; }
  const u64 offset = (pieces_in(bytes_) - left) * crew_piece_bytes;
  std::memcpy(to_ + offset, from_ + offset, std::min(crew_piece_bytes, bytes_ - offset));
  --unfinished_;
  return true;
}

void Crew::serve(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  while (true) {
    u32 seen = wakes_;
    for (auto until = Clock::now() + patience; Clock::now() < until;) {
      seen = wakes_;
      if (copy_a_piece()) { until = Clock::now() + patience; }
    }
    if (stop.stop_requested()) { return; }
    ++sleepers_;
    wakes_.wait(seen);
    for (u32 others = std::min(--sleepers_, 2U); others > 0; --others) { wakes_.notify_one(); }
  }
}

}  // namespace ptxx::runtime::driver
