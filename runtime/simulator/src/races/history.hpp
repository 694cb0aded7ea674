// The recent accesses to each byte of a region of memory.
#pragma once

#include "races/ordering.hpp"

#include <optional>
#include <vector>

namespace ptxx::simulator {

inline constexpr u32 max_cell_bytes = 32;

/// An access that some lanes of a warp are about to make.
struct Attempt {
  /// Its `thread` is filled in for each lane.
  Record record;
  LaneMask lanes;
  const Values& offsets;
  /// A power of two up to `max_cell_bytes`, to which the addresses are aligned.
  u32 bytes;
  /// The lanes go in order from this one on.
  u32 first_lane = 0;
  /// Those that write what the memory already holds. Such writes do not race with each other.
  LaneMask repeating = 0;
  /// Whether the memory belongs to one cluster, so that other blocks' records are left over from earlier occupants.
  bool cluster_private = false;
  /// How far the region starts past an aligned address, as mapped host memory may.
  u64 misalignment = 0;
};

struct Race {
  Record earlier;
  Record later;
  u32 lane;
};

/// Keeps the last weak write, two strong writes and two reads of each cell. Forgetting the rest can hide a race, but
/// never invents one. A page's cells are as wide as the narrowest access to it.
class History {
 public:
  [[nodiscard]] bool empty() const { return pages_.empty(); }
  void clear() { pages_ = std::vector<Page>{}; }

  /// Records an access, unless it races with an earlier one.
  std::optional<Race> add(const Ordering& ordering, const Attempt& attempt);
  /// An access that conflicts with a lane's, if nothing orders them. Reads are looked at only if asked.
  [[nodiscard]] const Record* find_conflict(const Attempt& attempt, u32 lane, bool with_reads) const;

  /// A record for each cell, or nothing until one is needed.
  using Plane = std::unique_ptr<Record[]>;
  using PlanePair = std::array<Plane, 2>;

  struct Page {
    u32 cell_bits = std::countr_zero(max_cell_bytes);
    Plane weak_writes;
    PlanePair strong_writes;
    PlanePair reads;
  };

 private:
  std::vector<Page> pages_;
};

}  // namespace ptxx::simulator
