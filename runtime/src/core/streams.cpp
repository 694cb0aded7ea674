// Creating, borrowing and forgetting streams.
#include "core/device_state.hpp"

#include <algorithm>

namespace ptxx::runtime {
namespace {

// A stream that is borrowed again finds its workspace and cached blocks, if it is among this many.
constexpr std::size_t remembered_borrows = 16;

}  // namespace

std::shared_ptr<StreamState> Streams::create() {
  sweep(remembered_borrows);
  auto stream = std::make_shared<StreamState>(*device_, device_->backend().create_stream(), true);
  stream->timeline().attach();
  const std::scoped_lock lock{membership_, mutex_};
  for (Entry& entry : entries_) { entry.current = entry.current && entry.stream->handle() != stream->handle(); }
  entries_.push_back({stream});
  return stream;
}

std::shared_ptr<StreamState> Streams::borrow(CUstream handle) {
  Backend& backend = device_->backend();
  const auto identity = backend.capture_id(handle) ? std::nullopt : std::optional{backend.identify(handle)};
  std::unique_lock membership{membership_};
  std::unique_lock lock{mutex_};
  auto found = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.current && entry.stream->handle() == handle; });
  if (found != entries_.end() && identity && found->identity.value_or(*identity) != *identity) {
    found->current = false;
    found = entries_.end();
  }
  const bool is_new = found == entries_.end();
  if (is_new) {
    entries_.push_back({std::make_shared<StreamState>(*device_, handle, false)});
  } else {
    std::rotate(found, found + 1, entries_.end());
  }
  if (identity) { entries_.back().identity = identity; }
  std::shared_ptr<StreamState> stream = entries_.back().stream;
  lock.unlock();
  stream->timeline().expose();
  stream->timeline().attach();
  membership.unlock();
  if (is_new) { sweep(remembered_borrows); }
  return stream;
}

void Streams::release(StreamState& stream) noexcept {
  if (!stream.is_owned()) {
    stream.timeline().detach();
    return;
  }
  {
    const std::scoped_lock membership{membership_};
    if (!stream.timeline().detach()) { return; }
    device_->backend().destroy_stream(stream.handle());
    const std::scoped_lock lock{mutex_};
    for (Entry& entry : entries_) { entry.current = entry.current && entry.stream.get() != &stream; }
  }
  sweep(remembered_borrows);
}

std::vector<std::shared_ptr<StreamState>> Streams::all() {
  const std::scoped_lock lock{mutex_};
  std::vector<std::shared_ptr<StreamState>> streams(entries_.size());
  std::ranges::transform(entries_, streams.begin(), &Entry::stream);
  return streams;
}

std::vector<std::shared_ptr<StreamState>> Streams::take_finished(std::size_t spared) {
  const std::scoped_lock membership{membership_};
  std::vector<std::shared_ptr<StreamState>> finished;
  std::size_t idle_borrows = 0;
  for (std::size_t index = entries_.size(); index-- > 0;) {
    const Entry& entry = entries_[index];
    Timeline& timeline = entry.stream->timeline();
    if (timeline.is_attached() || (entry.current && ++idle_borrows <= spared)) { continue; }
    const std::shared_ptr<Fence> fence = timeline.fence();
    bool settled = false;
    // A stream that can be borrowed again keeps its error for whoever does.
    succeeds(
        [&] { settled = (!fence || fence->is_done()) && entry.stream->errors().settle(*device_, !entry.current); });
    if (!settled) { continue; }
    finished.push_back(entry.stream);
    const std::scoped_lock lock{mutex_};
    entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(index));
  }
  return finished;
}

void Streams::sweep(std::size_t spared) noexcept {
  succeeds([&] {
    for (const auto& stream : take_finished(spared)) { stream->close(); }
  });
}

void Streams::close() noexcept {
  for (const Entry& entry : std::exchange(entries_, {})) { entry.stream->close(); }
}

}  // namespace ptxx::runtime
