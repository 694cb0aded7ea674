// Allocations: who uses them, and when their memory may be used again.
#pragma once

#include "core/timeline.hpp"

#include <ptxx/runtime/allocator.hpp>

#include <map>
#include <unordered_map>

namespace ptxx::runtime {

class Capture;

/// One allocation. Its buffer and any graphs that use it share it, and the last of them gives the memory back.
struct Block {
  enum class Kind : u8 { device, pinned, module_global };

  Block(DeviceState& owner, Kind what) : device(&owner), kind(what) {}
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  /// Notes that work on `stream` is about to use it.
  void visit(StreamState& stream, bool captured);

  DeviceState* device;
  Kind kind;
  u64 address = 0;
  u64 capacity = 0;
  /// What it adds to the device's `allocated_bytes`: nothing for ptxx's own bookkeeping.
  u64 counted_bytes = 0;
  /// The stream that allocated it, if any, and the number of that piece of work.
  std::shared_ptr<StreamState> home;
  u64 birth = 0;
  /// The capture that it was allocated under.
  std::weak_ptr<Capture> capture;
  /// Who gave it, unless ptxx's pool did.
  std::shared_ptr<Allocator> allocator;
  /// The module of a global.
  std::shared_ptr<Program> program;
  /// Whether streams other than `home` may have used it.
  std::atomic<bool> shared = false;
  std::atomic<bool> escaped = false;

 private:
  std::mutex mutex_;
  std::atomic<u64> last_visitor_ = 0;
  std::optional<std::shared_ptr<Fence>> ready_;
};

using SharedBlock = std::shared_ptr<Block>;

/// What a span points to. Slots are reused but never freed, so a span that outlives its buffer can still be judged.
struct Slot {
  std::atomic<u64> generation = 0;
  SharedBlock block;
  Slot* next_free = nullptr;
};

[[nodiscard]] Owner open_slot(SharedBlock block);
/// Makes every span of it stale, and returns its block.
SharedBlock close_slot(Owner owner) noexcept;
[[nodiscard]] inline bool is_live(Owner owner) noexcept {
  return owner.slot != nullptr && owner.slot->generation.load(std::memory_order_relaxed) == owner.generation;
}

/// Small blocks that one stream freed, which it can use again without asking the driver.
class BlockCache {
 public:
  struct Entry {
    u64 address;
    u64 capacity;
  };

  /// Rounds a small size up, by an eighth at most, so that similar requests share blocks.
  [[nodiscard]] static u64 capacity_for(u64 bytes) noexcept;
  /// An address, or 0.
  [[nodiscard]] u64 take(u64 capacity) noexcept;
  /// Returns whether it had room.
  bool put(Entry entry);
  /// Empties it. With `for_good`, it takes nothing more.
  [[nodiscard]] std::vector<Entry> drain(bool for_good = false);

  static constexpr u64 largest_block = u64{8} << 20;
  static constexpr u64 most_bytes = u64{32} << 20;

 private:
  std::mutex mutex_;
  std::unordered_map<u64, std::vector<u64>> addresses_;
  u64 bytes_ = 0;
  bool closed_ = false;
};

/// What to allocate.
struct Need {
  u64 bytes = 0;
  /// False for ptxx's own bookkeeping, which no limit refuses.
  bool counted = true;
  /// Whether to give null, rather than wait for memory or throw.
  bool optional = false;
  /// Where to get it, instead of from ptxx's pool.
  std::shared_ptr<Allocator> allocator{};
};

/// A device's allocations.
class Memory {
 public:
  explicit Memory(DeviceState& device) : device_(&device) {}

  /// Memory in the stream's order. Under a capture, it is real memory that the capture keeps.
  [[nodiscard]] SharedBlock allocate(StreamState& stream, const std::shared_ptr<Capture>& capture, const Need& need);
  [[nodiscard]] SharedBlock allocate_pinned(u64 bytes);
  void release(Block& block) noexcept;
  /// Gives the stream's cached blocks back to the pool.
  void flush_cache(StreamState& stream, bool for_good = false);

  void note_escape(const SharedBlock& block);
  /// The block around an address that `Span::data` gave out, or null.
  [[nodiscard]] SharedBlock find_escaped(u64 address);

  [[nodiscard]] u64 allocated_bytes() const noexcept { return allocated_; }
  void set_limit(u64 bytes) noexcept { limit_ = bytes; }
  [[noreturn]] void throw_out_of_memory(std::string_view request) const;

 private:
  [[nodiscard]] bool obtain(Block& block, bool captured, const Need& need);
  void release_device_memory(Block& block);

  DeviceState* device_;
  std::atomic<u64> allocated_ = 0;
  std::atomic<u64> limit_ = ~u64{0};
  std::mutex mutex_;
  std::map<u64, std::weak_ptr<Block>> escaped_;
};

}  // namespace ptxx::runtime
