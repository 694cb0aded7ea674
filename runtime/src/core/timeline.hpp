// Knowing when work has finished, without waiting for it.
#pragma once

#include "core/backend.hpp"

#include <deque>
#include <functional>

namespace ptxx::runtime {

class Timeline;

/// The end of some work on a stream. One that could not be recorded, because the stream was being captured or was not
/// borrowed, is owed, and its timeline records it at the next chance.
class Fence {
 public:
  Fence(Backend& backend, std::weak_ptr<Timeline> timeline) : backend_(&backend), timeline_(std::move(timeline)) {}
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence();

  [[nodiscard]] bool is_done() noexcept;
  /// Waits, unless it is still owed.
  void synchronize();
  /// Makes a stream wait, unless it is still owed.
  void hold_back(CUstream stream);

 private:
  friend Timeline;

  [[nodiscard]] bool is_owed() const noexcept { return !done_ && event_ == nullptr; }

  Backend* backend_;
  std::weak_ptr<Timeline> timeline_;
  std::atomic<CUevent> event_ = nullptr;
  std::atomic<bool> done_ = false;
};

/// How far one underlying stream has got. It outlives the borrows of that stream, and touches the handle only while
/// there is one, since the owner may destroy the stream at any other time.
class Timeline : public std::enable_shared_from_this<Timeline> {
 public:
  Timeline(Backend& backend, CUstream handle) : backend_(&backend), handle_(handle) {}

  [[nodiscard]] CUstream handle() const noexcept { return handle_; }
  /// Counts a piece of work, after it has been given to the back end, and returns its number.
  u64 advance() noexcept { return ++given_; }
  [[nodiscard]] bool has_finished(u64 work) const noexcept { return finished_ >= work; }
  [[nodiscard]] bool is_idle() const noexcept { return has_finished(given_); }

  /// Notes that others have the handle, and so may add work or start a capture.
  void expose() noexcept { exposed_ = may_be_captured_ = true; }
  [[nodiscard]] std::optional<u64> capture_id() const {
    return may_be_captured_ ? backend_->capture_id(handle_) : std::nullopt;
  }
  /// Runs `enter`, which makes the stream part of a capture.
  void enter_capture(Callback<void()> enter);

  /// The end of the work so far; null if that is known to have finished.
  [[nodiscard]] std::shared_ptr<Fence> fence() noexcept;
  /// Runs `wait`, which waits for the stream.
  void finish(Callback<void()> wait);
  /// Notes that everything has finished, as after a wait for the whole device.
  void finish_all() noexcept;
  /// Runs `action` and returns true, if the stream can take real work now.
  bool if_open(Callback<void()> action) noexcept;

  void attach() noexcept;
  /// Returns whether that was the last user.
  bool detach() noexcept;
  [[nodiscard]] bool is_attached() const noexcept { return users_ > 0; }

 private:
  [[nodiscard]] bool is_open() const noexcept;
  void update_fence() noexcept;
  void finish_up_to(u64 work) noexcept;

  Backend* backend_;
  CUstream handle_;
  std::atomic<u64> given_ = 0;
  std::atomic<u64> finished_ = 0;
  std::atomic<int> users_ = 0;
  std::atomic<bool> exposed_ = false;
  std::atomic<bool> may_be_captured_ = false;
  std::mutex mutex_;
  u64 fenced_ = 0;
  std::shared_ptr<Fence> fence_;
};

/// Things that are no longer wanted, but that work may still be using.
class Retirements {
 public:
  void add(std::vector<std::shared_ptr<Fence>> fences, std::function<void()> release);
  /// Releases those whose fences are done. With `regardless`, releases them all.
  void collect(bool regardless = false) noexcept;

 private:
  struct Retirement {
    std::vector<std::shared_ptr<Fence>> fences;
    std::function<void()> release;
  };

  [[nodiscard]] std::function<void()> take_ready(bool regardless);

  std::mutex mutex_;
  std::deque<Retirement> queue_;
  std::atomic<bool> empty_ = true;
};

}  // namespace ptxx::runtime
