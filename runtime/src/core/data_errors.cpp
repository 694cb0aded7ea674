#include "core/device_state.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::runtime {
namespace {

constexpr u8 clear_status_byte = 0xff;
constexpr std::size_t most_errors_reported = 16;

void clear_now(DeviceState& device, const StatusWord& word) {
  device.backend().upload(device.side_stream(), std::as_bytes(std::span{&emit::clear_status, 1}), word.block->address);
  device.backend().synchronize(device.side_stream());
}

void clear_in_order(StreamState& stream, const StatusWord& word) {
  word.block->visit(stream, false);
  stream.backend().fill(stream.handle(), word.block->address, clear_status_byte, sizeof(u64));
  stream.timeline().advance();
}

}  // namespace

std::shared_ptr<StatusWord> make_status_word(StreamState& stream, const std::shared_ptr<Capture>& capture) {
  auto word = std::make_shared<StatusWord>();
  word->block = stream.device().memory().allocate(stream, capture, {.bytes = sizeof(u64), .counted = false});
  if (capture) {
    clear_now(stream.device(), *word);
  } else {
    clear_in_order(stream, *word);
  }
  return word;
}

void ErrorBook::learn(const std::vector<emit::ErrorMessage>& messages) {
  const std::scoped_lock lock{mutex_};
  for (const emit::ErrorMessage& message : messages) { texts_[message.code].insert(message.text); }
}

Error ErrorBook::error_for(u64 status) {
  const auto code = static_cast<u32>(status & ((u64{1} << emit::error_code_bits) - 1));
  const u64 position = status >> emit::error_code_bits;
  const std::scoped_lock lock{mutex_};
  // Codes are hashes, so two texts can share one.
  std::string text;
  for (const std::string& candidate : texts_[code]) { text += (text.empty() ? "" : ", or ") + candidate; }
  if (text.empty()) { text = fmt::format("a kernel recorded data error {}", code); }
  return {ErrorKind::data, fmt::format("{} (at position {})", text, position), position};
}

void ErrorBook::abandon(u64 status) {
  const std::scoped_lock lock{mutex_};
  if (++abandoned_count_ <= most_errors_reported) { abandoned_.push_back(status); }
}

void ErrorBook::report(std::string_view device_name) {
  std::unique_lock lock{mutex_};
  const std::vector<u64> statuses = std::exchange(abandoned_, {});
  const u64 count = std::exchange(abandoned_count_, 0);
  lock.unlock();
  for (const u64 status : statuses) {
    fmt::print(stderr, "ptxx: nobody collected a data error on {}: {}\n", device_name, error_for(status).what());
  }
  if (count > statuses.size()) { fmt::print(stderr, "ptxx: and {} more\n", count - statuses.size()); }
}

void ErrorWatch::add(const std::shared_ptr<StatusWord>& word) {
  watched_.insert(word);
  armed_ = true;
}

void ErrorWatch::watch(const std::shared_ptr<StatusWord>& word) {
  const std::scoped_lock lock{mutex_};
  add(word);
}

void ErrorWatch::launch_with_status(StreamState& stream, Callback<void(u64)> launch) {
  std::unique_lock lock{mutex_};
  if (!own_) {
    // Allocating may tidy up other streams' watches, so it is done unlocked.
    lock.unlock();
    const std::shared_ptr<StatusWord> word = make_status_word(stream, nullptr);
    lock.lock();
    if (!own_) { own_ = word; }
  }
  add(own_);
  launch(own_->block->address);
}

u64 ErrorWatch::read_and_clear(StreamState& stream, Callback<void()> wait) {
  const SharedBlock mirror = stream.device().memory().allocate_pinned(watched_.size() * sizeof(u64));
  mirror->home = stream.shared_from_this();
  const std::span statuses{host_pointer<u64>(mirror->address), watched_.size()};
  std::ranges::fill(statuses, emit::clear_status);
  for (std::size_t index = 0; const auto& word : watched_) {
    stream.backend().copy(stream.handle(), word->block->address, address_of(&statuses[index++]), sizeof(u64));
    stream.timeline().advance();
  }
  stream.timeline().finish(wait);
  for (std::size_t index = 0; const auto& word : watched_) {
    if (statuses[index++] != emit::clear_status) { clear_in_order(stream, *word); }
  }
  const u64 lowest = std::ranges::min(statuses);
  // A graph's word may next be used on another stream, which must not overtake the clearing.
  if (lowest != emit::clear_status) { stream.backend().synchronize(stream.handle()); }
  return lowest;
}

void ErrorWatch::wait_and_throw(StreamState& stream, Callback<void()> wait) {
  std::unique_lock lock{mutex_, std::defer_lock};
  if (armed_) { lock.lock(); }
  if (!lock || watched_.empty()) { return stream.timeline().finish(wait); }
  const u64 status = read_and_clear(stream, wait);
  std::erase_if(watched_, [](const auto& word) { return !word->standing; });
  armed_ = !watched_.empty();
  if (status != emit::clear_status) { throw stream.device().errors().error_for(status); }
}

bool ErrorWatch::settle(DeviceState& device, bool abandon) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(watched_, [&](const auto& word) {
    u64 status = emit::clear_status;
    if (device.is_recorder()) { return true; }
    device.backend().download(device.side_stream(), word->block->address,
                              std::as_writable_bytes(std::span{&status, 1}));
    if (status != emit::clear_status) {
      if (!abandon) { return false; }
      device.errors().abandon(status);
      clear_now(device, *word);
    }
    return !word->standing;
  });
  armed_ = !watched_.empty();
  return !armed_;
}

void ErrorWatch::close() noexcept {
  const std::scoped_lock lock{mutex_};
  watched_.clear();
  own_.reset();
}

}  // namespace ptxx::runtime
