// One block's work on one sequence.
#pragma once

#include "top_k/job.hpp"
#include "top_k/shortlist.hpp"

namespace ptxx::algorithms {

// An entry that is beyond every cut.
inline AnyValue no_entry(Layout entry) { return make_entry(entry, ~u64{0}, ~u64{0}); }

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

  // Shortlists one part. The parts take turns at the tiles. Entries up to `floor` have been found already.
  void collect_part(const Value<u32>& part, const Value<u32>& parts, const std::optional<AnyValue>& floor) const;
  // Writes the shortlist to `room` places, and ends with a barrier.
  void publish(const AnyPointer& places, const Value<u32>& room) const;
  // Shortlists what the parts have published.
  void collect_finalists(const AnyPointer& finalists, const Value<u32>& count) const;
  // Writes the best of the shortlist in order. Places that it cannot fill become zero if `pad` says so.
  void write(const Source& out, const Value<u64>& first_place, const Value<u32>& wanted, bool pad) const;
};

}  // namespace ptxx::algorithms
