#include "core/timeline.hpp"

#include <algorithm>

namespace ptxx::runtime {

Fence::~Fence() {
  if (event_ != nullptr) { backend_->destroy_event(event_, false); }
}

bool Fence::is_done() noexcept {
  if (is_owed()) {
    if (const auto timeline = timeline_.lock()) { static_cast<void>(timeline->fence()); }
  }
  if (!done_ && event_ != nullptr) {
    succeeds([&] {
      if (backend_->is_done(event_)) { done_ = true; }
    });
  }
  return done_;
}

void Fence::synchronize() {
  // Even a finished event is waited for, since that is when the pool notices what has been freed.
  static_cast<void>(is_done());
  if (event_ == nullptr) { return; }
  backend_->synchronize(event_.load());
  done_ = true;
}

void Fence::hold_back(CUstream stream) {
  if (!is_done() && event_ != nullptr) { backend_->wait(stream, event_); }
}

bool Timeline::is_open() const noexcept {
  bool captured = true;
  return is_attached() && succeeds([&] { captured = capture_id().has_value(); }) && !captured;
}

void Timeline::update_fence() noexcept {
  if (!backend_->ordinal()) { return; }
  const u64 given = given_;
  const bool owed = fence_ && fence_->is_owed();
  if (given == fenced_ && !owed && !exposed_) { return; }
  const bool open = is_open();
  if (given == fenced_ && !open) { return; }
  if (!owed) { fence_ = std::make_shared<Fence>(*backend_, weak_from_this()); }
  fenced_ = given;
  if (open) {
    succeeds([&] { fence_->event_ = backend_->record(handle_, false); });
  }
}

std::shared_ptr<Fence> Timeline::fence() noexcept {
  const std::scoped_lock lock{mutex_};
  update_fence();
  return fence_;
}

void Timeline::enter_capture(Callback<void()> enter) {
  const std::scoped_lock lock{mutex_};
  update_fence();
  may_be_captured_ = true;
  enter();
}

void Timeline::finish(Callback<void()> wait) {
  const u64 given = given_;
  wait();
  finish_up_to(given);
}

void Timeline::finish_all() noexcept {
  const std::scoped_lock lock{mutex_};
  if (fence_ && fence_->is_owed() && !is_attached()) { fence_->done_ = true; }
}

void Timeline::finish_up_to(u64 work) noexcept {
  const std::scoped_lock lock{mutex_};
  finished_ = std::max(finished_.load(), work);
  if (work < fenced_) { return; }
  fenced_ = work;
  if (fence_ && fence_->is_owed()) { fence_->done_ = true; }
  fence_.reset();
}

bool Timeline::if_open(Callback<void()> action) noexcept {
  const std::scoped_lock lock{mutex_};
  return is_open() && succeeds(action);
}

void Timeline::attach() noexcept {
  const std::scoped_lock lock{mutex_};
  ++users_;
}

bool Timeline::detach() noexcept {
  const std::scoped_lock lock{mutex_};
  if (users_ == 1) { update_fence(); }
  return --users_ == 0;
}

void Retirements::add(std::vector<std::shared_ptr<Fence>> fences, std::function<void()> release) {
  const std::scoped_lock lock{mutex_};
  queue_.push_back({std::move(fences), std::move(release)});
  empty_ = false;
}

// Each retirement waits for every stream, so none can be ready before an earlier one.
std::function<void()> Retirements::take_ready(bool regardless) {
  const std::scoped_lock lock{mutex_};
  if (queue_.empty() || !(regardless || std::ranges::all_of(queue_.front().fences, &Fence::is_done))) { return {}; }
  std::function<void()> release = std::move(queue_.front().release);
  queue_.pop_front();
  empty_ = queue_.empty();
  return release;
}

void Retirements::collect(bool regardless) noexcept {
  while (!empty_) {
    const std::function<void()> release = take_ready(regardless);
    if (!release) { return; }
    release();
  }
}

}  // namespace ptxx::runtime
