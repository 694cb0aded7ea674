#include "core/backup.hpp"
#include "core/device_state.hpp"

#include <fmt/core.h>

#include <cstring>

namespace ptxx::runtime {
namespace {

u64 next_stream_serial() {
  static std::atomic<u64> last = 0;
  return ++last;
}

}  // namespace

StreamState::StreamState(DeviceState& device, CUstream handle, bool owned)
    : device_(&device),
      backend_(&device.backend()),
      serial_(next_stream_serial()),
      owned_(owned),
      timeline_(std::make_shared<Timeline>(device.backend(), handle)) {}

const SharedBlock* StreamState::usable_block(Owner owner, std::string_view call) const {
  if (owner.slot == nullptr) { return nullptr; }
  if (!is_live(owner)) {
    throw Error(ErrorKind::fault, fmt::format("{}: a span is used after free; its buffer has been destroyed, or its "
                                              "module unloaded",
                                              call));
  }
  const SharedBlock& block = owner.slot->block;
  if (block->device == device_) { return &block; }
  device_->require_same(*block->device, call, "memory");
  return nullptr;
}

void StreamState::require_not_captured(std::string_view call) const {
  if (!timeline_->capture_id()) { return; }
  throw Error(ErrorKind::configuration,
              fmt::format("{}: this cannot be done while the stream is being captured, since captured work does not "
                          "run until the graph is launched; keep results in device memory, and call it afterwards",
                          call));
}

void StreamState::wait(Callback<void()> wait) {
  errors_.wait_and_throw(*this, wait);
  device_->collect();
}

void StreamState::count_allocation(u64 bytes) noexcept {
  const u64 now = allocated_ += bytes;
  u64 peak = peak_;
  while (peak < now && !peak_.compare_exchange_weak(peak, now)) {}
}

void StreamState::close() noexcept {
  errors_.close();
  workspace_.close();
  succeeds([&] { device_->memory().flush_cache(*this, true); });
}

Submission::Submission(StreamState& stream, std::string_view call)
    : stream_(&stream), call_(call), capture_(stream.device().captures().of(stream)) {
  if (Backup* const backup = Backup::watching(); backup != nullptr && backup->admit(stream)) { backup_ = backup; }
}

void Submission::use(u64 address, Owner owner) const {
  if (const SharedBlock* const block = stream_->usable_block(owner, call_)) {
    (*block)->visit(*stream_, capture_ != nullptr);
    if (capture_) { capture_->keep(*block); }
  } else if (capture_) {
    if (const SharedBlock found = stream_->device().memory().find_escaped(address)) { capture_->keep(found); }
  }
}

void Submission::use(const AnySpan& memory) const {
  use(memory.address(), memory.owner());
  if (backup_ != nullptr) { backup_->save(memory); }
}

void Submission::use(const LaunchArgument& argument) const {
  if (backup_ != nullptr) { backup_->save(argument); }
  if (argument.owner().slot == nullptr && !capture_) { return; }
  // Any word may be a pointer. Mistaking a number for one only keeps a buffer longer.
  for (std::size_t offset = 0; offset + sizeof(u64) <= argument.type().bytes; offset += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(argument.data()) + offset, sizeof(u64));
    use(word, argument.owner());
  }
}

}  // namespace ptxx::runtime
