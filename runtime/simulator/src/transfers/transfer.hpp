// Asynchronous copies. The bytes move at once, but the accesses belong to an agent of their own, which no thread is
// ordered after until it has waited for the copy. Using the data too early is then an ordinary race.
#pragma once

#include "access/handlers.hpp"
#include "access/places.hpp"

namespace ptxx::simulator {

inline constexpr u32 bulk_unit = 16;

/// One lane's copy.
class Transfer {
 public:
  enum class Completion : u8 { group, bulk_group, barrier };

  Transfer(const Context& context, u32 lane, Completion completion);

  /// Makes `move` combine elements of this size atomically.
  void reduce_by(Combine combine, u32 element_bytes);
  void move(Place to, Place from, u64 bytes) const;
  /// Repeats a pattern of two bytes.
  void fill(Place to, u64 bytes, u16 pattern) const;
  /// Tells the mbarrier at an address that the bytes have arrived.
  void complete(u64 barrier, u64 bytes) const;
  /// Notes that the thread must wait for its shared memory to be read.
  void leave_in_group() const;

 private:
  void reduce(Place to, Place from, u64 bytes) const;

  const Context& context_;
  u32 lane_;
  Record reading_;
  Record writing_;
  Combine combine_ = nullptr;
  u32 element_bytes_ = 0;
};

void require_defined_sources(const Context& context);
/// Counts the sectors of a copy's run of global memory.
void count_bulk_traffic(const Context& context, u64 bytes);
/// Tells the mbarrier at an address that bytes have arrived, with the accesses of a ticket.
void complete_bytes(const Context& context, u32 lane, u64 address, u64 bytes, const Record& ticket);

/// Calls `deliver(to, barrier)` with the addresses that a copy into shared memory has in each block that it goes to.
void for_each_receiver(const Context& context, u32 lane, std::optional<u64> blocks, u64 to, u64 barrier, auto deliver) {
  if (!blocks && rank_at(to, context.block.rank) != rank_at(barrier, context.block.rank)) {
    report(context, lane, "invalid copy", "copies to one block, but counts the bytes in another,");
  }
  if (!blocks) { return deliver(to, barrier); }
  if (*blocks == 0) { report(context, lane, "invalid copy", "multicasts to no block"); }
  for (const u32 rank : EachLane{static_cast<u16>(*blocks)}) { deliver(in_block(to, rank), in_block(barrier, rank)); }
}

}  // namespace ptxx::simulator
