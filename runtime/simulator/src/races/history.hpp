// The recent accesses to each byte of a region of memory.
#pragma once

#include "races/ordering.hpp"

#include <vector>

namespace ptxx::simulator {

/// An access that is about to happen.
struct Attempt {
  Record record;
  u32 lane;
  /// Whether it writes what the memory already holds. Such writes do not race with each other.
  bool repeats_value;
  /// Whether the memory belongs to one block, so that other blocks' records are left over from earlier occupants.
  bool block_private;
};

/// Keeps the last weak write, two strong writes and two reads of each cell. Forgetting the rest can hide a race, but
/// never invents one. A page's cells are as wide as the narrowest access to it.
class History {
 public:
  [[nodiscard]] bool empty() const { return pages_.empty(); }
  void clear() { pages_ = std::vector<Page>{}; }

  /// Records an access to `bytes`, a power of two up to 32, at an offset aligned to them. Returns an earlier access
  /// that it races with, or null.
  const Record* add(const Ordering& ordering, const Attempt& attempt, u64 offset, u32 bytes);

 private:
  /// A record for each cell, or nothing until one is needed.
  using Plane = std::vector<Record>;
  using PlanePair = std::array<Plane, 2>;

  struct Page {
    u32 cell_bits = 5;
    Plane weak_writes;
    PlanePair strong_writes;
    PlanePair reads;

    void split_cells(u32 new_cell_bits);
    Record& record_in(Plane& plane, u64 cell) const;
    [[nodiscard]] const Record* find_race(const Ordering& ordering, const Attempt& attempt, u64 cell) const;
    void remember(PlanePair& planes, const Ordering& ordering, const Attempt& attempt, u64 cell) const;
  };

  std::vector<Page> pages_;
};

}  // namespace ptxx::simulator
