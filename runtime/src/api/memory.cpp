// Buffers, and moving data.
#include "api/access.hpp"

#include <fmt/core.h>

#include <cstring>

namespace ptxx {
namespace runtime {
namespace {

void require_equal_lengths(std::string_view call, u64 from_bytes, u64 to_bytes, u64 element_bytes) {
  if (from_bytes == to_bytes) { return; }
  throw Error(ErrorKind::length, fmt::format("{}: {} elements to copy but room for {}; the lengths must match, so take "
                                             "a subspan",
                                             call, from_bytes / element_bytes, to_bytes / element_bytes));
}

bool is_counted(const Block& block) { return block.kind == Block::Kind::device; }

std::optional<Storage> allocate_storage(const StreamLease& lease, u64 count, u64 element_bytes, bool optional) {
  StreamState& stream = *lease.state;
  DeviceState& state = stream.device();
  u64 bytes = 0;
  // A recorder's memory is free, but its addresses must not wrap.
  const u64 most = state.is_recorder() ? u64{1} << 48 : state.properties().memory;
  if (__builtin_mul_overflow(count, element_bytes, &bytes) || bytes > most) {
    if (optional) { return std::nullopt; }
    state.memory().throw_out_of_memory(fmt::format("{} elements of {} bytes", count, element_bytes));
  }
  if (bytes == 0) { return Storage{}; }
  SharedBlock block = state.memory().allocate(stream, state.captures().of(stream),
                                              {.bytes = bytes, .optional = optional, .allocator = lease.allocator});
  return block ? std::optional{make_storage(lease.device, std::move(block), bytes)} : std::nullopt;
}

}  // namespace

Storage make_storage(const Device& device, SharedBlock block, u64 bytes) {
  if (!block) { return {}; }
  if (is_counted(*block)) { block->home->count_allocation(bytes); }
  const u64 address = block->address;
  return {Access::state(device), {address, bytes, open_slot(std::move(block))}};
}

Storage::~Storage() {
  if (bytes_.owner().slot == nullptr) { return; }
  const SharedBlock block = close_slot(bytes_.owner());
  if (is_counted(*block)) { block->home->count_release(bytes_.size_bytes()); }
  if (const auto capture = block->capture.lock(); capture && !block->shared) {
    succeeds([&] { capture->add_spare(block); });
  }
}

void note_escape(Owner owner) noexcept {
  if (!is_live(owner) || owner.slot->block->escaped) { return; }
  succeeds([&] { owner.slot->block->device->memory().note_escape(owner.slot->block); });
}

}  // namespace runtime

bool AnySpan::on_other_device_than(const AnySpan& other) const noexcept {
  return is_live(owner_) && is_live(other.owner_) && owner_.slot->block->device != other.owner_.slot->block->device;
}

Stream Stream::with_allocator(std::shared_ptr<Allocator> allocator) const {
  auto lease = std::make_shared<runtime::StreamLease>(*device_, lease_->state);
  state_->timeline().attach();
  if (allocator && !is_recording()) {
    // The allocator is given the handle, and may put work of its own on the stream.
    state_->timeline().expose();
    lease->allocator = std::move(allocator);
  }
  return Stream{std::move(lease)};
}

runtime::Storage Stream::storage(u64 count, u64 element_bytes) const {
  std::optional<runtime::Storage> found = runtime::allocate_storage(*lease_, count, element_bytes, false);
  return found ? std::move(*found) : runtime::Storage{};
}

std::optional<runtime::Storage> Stream::try_storage(u64 count, u64 element_bytes) const {
  return runtime::allocate_storage(*lease_, count, element_bytes, true);
}

runtime::Storage Stream::reply_storage(u64 count, u64 element_bytes) const {
  constexpr u64 largest_pinned_reply = 256;
  state_->require_not_captured("reply, or a primitive that returns its result");
  // In device memory, the simulator can tell whether the kernel stored anything meaningful.
  if (!state_->device().is_gpu() || count == 0 || count > largest_pinned_reply / element_bytes) {
    return storage(count, element_bytes);
  }
  runtime::SharedBlock block = state_->device().memory().allocate_pinned(count * element_bytes);
  block->home = state_->shared_from_this();
  return runtime::make_storage(*device_, std::move(block), count * element_bytes);
}

Workspace Stream::workspace(std::size_t counters, std::size_t words) const {
  const std::shared_ptr<runtime::Capture> capture = state_->device().captures().of(*state_);
  runtime::WorkspaceArena& arena = capture ? capture->workspace_for(*state_) : state_->workspace();
  return arena.lend(*state_, capture, counters, words);
}

Workspace Stream::self_tagging_workspace(std::size_t blocks, std::size_t words) const {
  const std::shared_ptr<runtime::Capture> capture = state_->device().captures().of(*state_);
  return capture ? capture->workspace_for(*state_).lend_for_good(*state_, capture, blocks, words)
                 : state_->workspace().lend(*state_, capture, 0, words);
}

void Stream::require_usable(const AnySpan& memory, std::string_view call) const {
  static_cast<void>(state_->usable_block(memory.owner(), call));
}

void Stream::fill_bytes(const AnySpan& to, u8 value) const {
  if (to.empty()) { return; }
  const runtime::Submission submission{*state_, "fill_bytes"};
  submission.use(to);
  state_->backend().fill(state_->handle(), to.address(), value, to.size_bytes());
}

void Stream::copy_bytes(const AnySpan& from, const AnySpan& to, u64 element_bytes) const {
  runtime::require_equal_lengths("copy", from.size_bytes(), to.size_bytes(), element_bytes);
  if (to.empty()) { return; }
  const runtime::Submission submission{*state_, "copy"};
  submission.use(from);
  submission.use(to);
  if (from.address() == to.address()) { return; }
  if (from.overlaps(to)) {
    throw Error(ErrorKind::configuration, "copy: the source and the destination overlap; copy through a third buffer");
  }
  state_->backend().copy(state_->handle(), from.address(), to.address(), to.size_bytes());
}

void Stream::upload_bytes(std::span<const std::byte> from, const AnySpan& to, u64 element_bytes) const {
  runtime::require_equal_lengths("upload", from.size(), to.size_bytes(), element_bytes);
  if (to.empty()) { return; }
  const runtime::Submission submission{*state_, "upload"};
  submission.use(to);
  if (!submission.capture()) { return state_->backend().upload(state_->handle(), from, to.address()); }
  // Every replay uploads the data as they are now.
  const runtime::SharedBlock snapshot = state_->device().memory().allocate_pinned(from.size());
  std::memcpy(runtime::host_pointer(snapshot->address), from.data(), from.size());
  submission.capture()->keep(snapshot);
  state_->backend().copy(state_->handle(), snapshot->address, to.address(), from.size());
}

void Stream::download_bytes(const AnySpan& from, std::span<std::byte> to, u64 element_bytes) const {
  runtime::require_equal_lengths("download", from.size_bytes(), to.size(), element_bytes);
  state_->require_not_captured("download");
  if (to.empty()) { return synchronize(); }
  const runtime::SharedBlock* const block = state_->usable_block(from.owner(), "download");
  if (block != nullptr) { (*block)->visit(*state_, false); }
  const auto fetch = [&] {
    if (block == nullptr || (*block)->kind != runtime::Block::Kind::pinned) {
      return state_->backend().download(state_->handle(), from.address(), to);
    }
    state_->backend().synchronize(state_->handle());
    std::memmove(to.data(), runtime::host_pointer(from.address()), to.size());
  };
  state_->wait(fetch);
}

u64 Stream::allocated_bytes() const noexcept { return state_->allocated_bytes(); }

u64 Stream::peak_bytes() const noexcept { return state_->peak_bytes(); }

void Stream::reset_peak_bytes() const noexcept { state_->reset_peak_bytes(); }

}  // namespace ptxx
