#include "races/history.hpp"

namespace ptxx::simulator {
namespace {

constexpr u64 page_bytes = 2048;

bool is_settled(const Record& earlier, const Ordering& ordering, const Attempt& attempt) {
  return earlier.time == 0 || (attempt.block_private && !ordering.in_block(earlier)) ||
         ordering.precedes(earlier, attempt.lane);
}

/// Whether both are strong, and each one's scope includes the other's thread.
bool are_morally_strong(const Record& earlier, const Record& later, const Ordering& ordering) {
  return earlier.strong && later.strong && (ordering.in_block(earlier) || (earlier.device_scope && later.device_scope));
}

bool misses_proxy_fence(const Record& write, const Ordering& ordering, const Attempt& attempt) {
  return attempt.block_private && !attempt.record.writes && write.time > ordering.block.proxy_fenced_at &&
         !write.async_proxy && ordering.in_block(write);
}

bool in_same_warp(const Record& one, const Record& other) { return one.thread / warp_size == other.thread / warp_size; }

}  // namespace

void History::Page::split_cells(u32 new_cell_bits) {
  for (Plane* plane : {&weak_writes, &strong_writes.front(), &strong_writes.back(), &reads.front(), &reads.back()}) {
    if (plane->empty()) { continue; }
    Plane finer(page_bytes >> new_cell_bits);
    for (std::size_t cell = 0; cell < finer.size(); ++cell) {
      finer[cell] = (*plane)[cell >> (cell_bits - new_cell_bits)];
    }
    *plane = std::move(finer);
  }
  cell_bits = new_cell_bits;
}

inline Record& History::Page::record_in(Plane& plane, u64 cell) const {
  if (plane.empty()) [[unlikely]] { plane.resize(page_bytes >> cell_bits); }
  return plane[cell];
}

inline const Record* History::Page::find_race(const Ordering& ordering, const Attempt& attempt, u64 cell) const {
  const auto races_in = [&](const Plane& plane) {
    return !plane.empty() && !are_morally_strong(plane[cell], attempt.record, ordering) &&
           !is_settled(plane[cell], ordering, attempt);
  };
  if (!weak_writes.empty()) {
    const Record& write = weak_writes[cell];
    const bool harmless = attempt.repeats_value && write.channel == Channel::thread;
    if (!harmless && !is_settled(write, ordering, attempt)) { return &write; }
    if (attempt.record.async_proxy && misses_proxy_fence(write, ordering, attempt)) { return &write; }
  }
  for (const Plane& plane : strong_writes) {
    if (races_in(plane)) { return &plane[cell]; }
  }
  if (attempt.record.writes) {
    for (const Plane& plane : reads) {
      if (races_in(plane)) { return &plane[cell]; }
    }
  }
  return nullptr;
}

inline void History::Page::remember(PlanePair& planes, const Ordering& ordering, const Attempt& attempt,
                                    u64 cell) const {
  Record& first = record_in(planes[0], cell);
  if (is_settled(first, ordering, attempt)) {
    first = attempt.record;
    return;
  }
  // Two accesses from different warps are more likely to show a race than two from one.
  Record& second = record_in(planes[1], cell);
  if (!in_same_warp(first, attempt.record) || is_settled(second, ordering, attempt)) { second = attempt.record; }
}

const Record* History::add(const Ordering& ordering, const Attempt& attempt, u64 offset, u32 bytes) {
  if (offset / page_bytes >= pages_.size()) { pages_.resize(offset / page_bytes + 1); }
  Page& page = pages_[offset / page_bytes];
  if (bytes >> page.cell_bits == 0) { page.split_cells(static_cast<u32>(std::countr_zero(bytes))); }

  const u64 first = offset % page_bytes >> page.cell_bits;
  for (u64 cell = first; cell < first + (bytes >> page.cell_bits); ++cell) {
    if (const Record* earlier = page.find_race(ordering, attempt, cell)) { return earlier; }
    if (attempt.record.writes && !attempt.record.strong) {
      page.record_in(page.weak_writes, cell) = attempt.record;
    } else {
      page.remember(attempt.record.writes ? page.strong_writes : page.reads, ordering, attempt, cell);
    }
  }
  return nullptr;
}

}  // namespace ptxx::simulator
