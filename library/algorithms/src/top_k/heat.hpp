// One block's work on one sequence.
#pragma once

#include "top_k/job.hpp"
#include "top_k/shortlist.hpp"

namespace ptxx::algorithms {

// Every thread of the block makes the same calls.
struct Heat {
  const DeviceView& keys;
  const KeyOrder& order;
  TopKTuning tuning;
  Shortlist& list;
  Value<u64> begin;
  Value<u64> end;

  [[nodiscard]] Layout entry() const { return list.entries().element(); }
  [[nodiscard]] AnyValue entry_at(const Value<u64>& position) const {
    return make_entry(entry(), order.encode(keys.read(position)), position);
  }

  // What the parts of a sequence have published.
  struct Finalists {
    AnyPointer entries;
    Value<u32> count;
    // Whether it is their turn.
    Value<bool> are_due;
  };

  // Shortlists one part, or else the finalists. The parts take turns at the tiles. Entries up to `floor` have been
  // found already.
  void collect(const Value<u32>& part, const Value<u32>& parts, const std::optional<AnyValue>& floor,
               const std::optional<Finalists>& finalists = {}) const;
  // Writes the shortlist to `room` places, and ends with a barrier.
  void publish(const AnyPointer& places, const Value<u32>& room) const;
  // Writes the best of the shortlist in order. Places that it cannot fill become zero if `pad` says so.
  void write(const Source& out, const Value<u64>& first_place, const Value<u32>& wanted, bool pad) const;
};

}  // namespace ptxx::algorithms
