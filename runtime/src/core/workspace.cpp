#include "core/device_state.hpp"

#include <fmt/core.h>

#include <bit>

namespace ptxx::runtime {
namespace {

// Both keep the words aligned to 256 bytes.
constexpr u64 fewest_counters = 64;
constexpr u64 fewest_words = 512;

constexpr u64 workspace_bytes(u64 counters, u64 words) { return counters * sizeof(u32) + words * sizeof(u64); }

void zero_in_order(StreamState& stream, u64 address, u64 bytes) {
  const Submission submission{stream, "workspace"};
  stream.backend().fill(stream.handle(), address, 0, bytes);
}

void zero_now(DeviceState& device, u64 address, u64 bytes) {
  device.backend().fill(device.side_stream(), address, 0, bytes);
  device.backend().synchronize(device.side_stream());
}

// Tags start odd and rise by two, so none is zero, which is what an unused word carries.
void restart(StreamState& stream, CUstream order, const Workspace& workspace) {
  stream.backend().fill(order, workspace.counters.address(), 1, workspace.counters.size_bytes());
  stream.backend().fill(order, workspace.words.address(), 0, workspace.words.size_bytes());
}

void require_possible(DeviceState& device, u64 counters, u64 words) {
  if (std::max(counters, words) <= device.properties().memory) { return; }
  device.memory().throw_out_of_memory(fmt::format("a workspace of {} counters and {} words", counters, words));
}

}  // namespace

Workspace WorkspaceArena::lend(StreamState& stream, const std::shared_ptr<Capture>& capture, u64 counters, u64 words) {
  require_possible(stream.device(), counters, words);
  SharedBlock block;
  std::unique_lock lock{mutex_};
  // When the tag wraps, clearing in place would not do: a thread with an old tag may launch after the clearing.
  const auto falls_short = [&] {
    return blocks_.empty() || counters > counters_ || words > words_ || last_tag_ == ~u32{0};
  };
  if (falls_short()) {
    const u64 new_counters = std::max({std::bit_ceil(counters), counters_, fewest_counters});
    const u64 new_words = std::max({std::bit_ceil(words), words_, fewest_words});
    const u64 bytes = workspace_bytes(new_counters, new_words);
    // Allocating may return memory to a user's allocator, which may wait for a thread that is waiting here.
    lock.unlock();
    block = stream.device().memory().allocate(stream, capture, {.bytes = bytes, .counted = false});
    capture ? zero_now(stream.device(), block->address, bytes) : zero_in_order(stream, block->address, bytes);
    lock.lock();
    if (falls_short()) {
      blocks_.push_back(std::move(block));
      counters_ = new_counters;
      words_ = new_words;
      last_tag_ = 0;
      spoiled_ = false;
      words_repeat_ = capture != nullptr;
    }
  }
  const u64 address = blocks_.back()->address;
  const u64 words_address = address + counters_ * sizeof(u32);
  if (spoiled_) { zero_in_order(stream, address, workspace_bytes(counters_, words_)); }
  spoiled_.store(false, std::memory_order_relaxed);
  if (words != 0 && words_repeat_) {
    zero_in_order(stream, words_address, words_ * sizeof(u64));
    words_repeat_ = false;
  }
  return {Span<u32>{AnySpan{address, counters * sizeof(u32)}}, Span<u64>{AnySpan{words_address, words * sizeof(u64)}},
          ++last_tag_};
}

Workspace WorkspaceArena::lend_for_good(StreamState& stream, const std::shared_ptr<Capture>& capture, u64 counters,
                                        u64 words) {
  DeviceState& device = stream.device();
  require_possible(device, counters, words);
  const u64 bytes = std::max<u64>(workspace_bytes(counters, words), 1);
  const u64 address = device.memory().allocate(stream, capture, {.bytes = bytes, .counted = false})->address;
  const Workspace workspace{Span<u32>{AnySpan{address + words * sizeof(u64), counters * sizeof(u32)}},
                            Span<u64>{AnySpan{address, words * sizeof(u64)}}};
  restart(stream, device.side_stream(), workspace);
  device.backend().synchronize(device.side_stream());
  const std::scoped_lock lock{mutex_};
  return lent_for_good_.emplace_back(workspace);
}

void WorkspaceArena::clear(StreamState& stream) {
  const std::scoped_lock lock{mutex_};
  for (const SharedBlock& block : blocks_) { zero_in_order(stream, block->address, block->capacity); }
  for (const Workspace& workspace : lent_for_good_) { restart(stream, stream.handle(), workspace); }
}

void WorkspaceArena::close() noexcept {
  const std::scoped_lock lock{mutex_};
  blocks_.clear();
}

}  // namespace ptxx::runtime
