// Barriers in shared memory (`mbarrier`), from sm_80, which count threads and the bytes of copies.
#pragma once

#include <ptxx/dsl/intrinsics/ordering.hpp>
#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx {

/// A `PhaseBarrier` in any block of the cluster, from sm_90. Only its own block can wait for it.
class RemoteBarrier {
 public:
  /// Counts one arrival, and publishes this thread's earlier writes. The barrier must have `Scope::cluster`.
  void arrive(Location where = Location::current()) const;
  /// The same, and makes the phase wait for this many bytes of copies too.
  void arrive_expecting(const Value<u32>& bytes, Location where = Location::current()) const;
  /// Counts one arrival that publishes no writes, which is much cheaper. It tells that this thread has finished
  /// reading.
  void signal(Location where = Location::current()) const;

  /// Where it lives.
  [[nodiscard]] const ClusterShared<u64>& word() const { return word_; }

 private:
  friend class PhaseBarrier;
  RemoteBarrier(const ClusterShared<u64>& word, Scope scope) : word_(word), scope_(scope) {}

  ClusterShared<u64> word_;
  Scope scope_;
};

/// A phase ends when all its arrivals have happened and all the bytes that they announced have come; then the next one
/// begins. With `Scope::cluster`, waiting also orders the writes of threads that arrive from other blocks.
class PhaseBarrier {
 public:
  /// Takes its memory with `shared`.
  explicit PhaseBarrier(Scope scope = Scope::block, Location where = Location::current());
  /// Names the barrier in this word.
  explicit PhaseBarrier(const Shared<u64>& word, Scope scope = Scope::block) : word_(word), scope_(scope) {}

  /// Sets the arrivals of each phase. One thread calls it, and a `sync_block()` comes before any other use, or a
  /// `sync_cluster()` before another block's.
  void initialise(const Value<u32>& arrivals, Location where = Location::current()) const;
  /// Ends its life, before its memory is used for something else.
  void invalidate(Location where = Location::current()) const;

  /// Counts arrivals. More than one at once needs sm_90.
  void arrive(const Value<u32>& count = 1, Location where = Location::current()) const;
  /// Counts one arrival, and makes every later phase expect one fewer.
  void arrive_and_drop(Location where = Location::current()) const;
  /// Counts one arrival when every `copy_async` that this thread has started is complete.
  void arrive_after_copies(Location where = Location::current()) const;
  /// Makes the phase wait for this many bytes of copies too, from sm_90. It comes before the phase's last arrival.
  void expect(const Value<u32>& bytes, Location where = Location::current()) const;
  /// `expect` and `arrive` in one.
  void arrive_expecting(const Value<u32>& bytes, Location where = Location::current()) const;

  /// Waits for the end of the phase with this parity, which is 0 for the first. It orders what the phase counted.
  void wait(const Value<u32>& parity, Location where = Location::current()) const;
  /// Whether `wait` would return at once. If so, it orders as `wait` does.
  [[nodiscard]] Value<bool> test(const Value<u32>& parity, Location where = Location::current()) const;

  /// The same barrier in the cluster's block with this rank.
  [[nodiscard]] RemoteBarrier in_block(const Value<u32>& rank, Location where = Location::current()) const;
  /// Where it lives.
  [[nodiscard]] const Shared<u64>& word() const { return word_; }

 private:
  Shared<u64> word_;
  Scope scope_;
};

/// An array of barriers, such as one for each stage of a pipeline.
class PhaseBarriers {
 public:
  /// Takes its memory with `shared`.
  explicit PhaseBarriers(std::size_t count, Scope scope = Scope::block, Location where = Location::current());

  /// One of them, by a host or device index.
  PhaseBarrier operator[](detail::Index index) const { return PhaseBarrier{words_ + index, scope_}; }

 private:
  Shared<u64> words_;
  Scope scope_;
};

}  // namespace ptxx
