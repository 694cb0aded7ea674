// Bulk copies, from sm_90, and the barriers that count their bytes. Addresses and sizes are multiples of 16 bytes.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx {

/// The alignment of a bulk copy's addresses and size.
inline constexpr u32 bulk_alignment = 16;

/// A barrier in shared memory (`mbarrier`), from sm_80. A phase ends when all its arrivals have happened and all the
/// bytes that they announced have come; then the next one begins.
class PhaseBarrier {
 public:
  /// Takes its memory with `shared`.
  explicit PhaseBarrier(Location where = Location::current());

  /// Sets the arrivals of each phase. One thread calls it, and a `sync_block()` comes before any other use.
  void initialise(const Value<u32>& arrivals, Location where = Location::current()) const;
  /// Counts one arrival.
  void arrive(Location where = Location::current()) const;
  /// Counts one arrival, and makes the phase wait for this many bytes of bulk copies too.
  void arrive_expecting(const Value<u32>& bytes, Location where = Location::current()) const;
  /// Waits for the end of the phase with this parity, which is 0 for the first. It orders what the phase counted.
  void wait(const Value<u32>& parity, Location where = Location::current()) const;

  [[nodiscard]] const Shared<u64>& word() const { return word_; }

 private:
  Shared<u64> word_;
};

/// Starts a copy from global to shared memory, whose bytes the barrier counts.
void bulk_load(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes, const PhaseBarrier& barrier,
               Location where = Location::current());

/// Starts a copy from shared to global memory.
void bulk_store(const AnyPointer& to, const AnyPointer& from, const Value<u32>& bytes,
                Location where = Location::current());

/// How far a bulk store has come.
enum class BulkStage : u8 {
  read,     ///< Its shared memory may be written again, and the block may end.
  written,  ///< This thread sees its global memory.
};

/// Waits for every `bulk_store` that this thread has started.
void wait_for_bulk_stores(BulkStage stage = BulkStage::written, Location where = Location::current());

/// Asks for global memory to be brought into L2.
void bulk_prefetch(const AnyPointer& from, const Value<u32>& bytes, Location where = Location::current());

/// Orders ordinary accesses to `Space::shared` or `Space::global` against bulk copies, which barriers alone do not.
/// A thread that wrote what a bulk copy will read calls it before the barrier.
void fence_bulk_copies(Space space = Space::shared, Location where = Location::current());

}  // namespace ptxx
