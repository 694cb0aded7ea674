#include "races/history.hpp"

#include <algorithm>

namespace ptxx::simulator {
namespace {

using Page = History::Page;
using Plane = History::Plane;

constexpr u64 page_bytes = 2048;

[[gnu::noinline]] void grow(std::vector<Page>& pages, u64 count) { pages.resize(count); }

[[gnu::noinline]] Plane make_plane(u32 cell_bits) { return std::make_unique<Record[]>(page_bytes >> cell_bits); }

[[gnu::noinline]] void split_cells(Page& page, u32 cell_bits) {
  for (Plane* plane : {&page.weak_writes, &page.strong_writes.front(), &page.strong_writes.back(), &page.reads.front(),
                       &page.reads.back()}) {
    if (!*plane) { continue; }
    Plane finer = make_plane(cell_bits);
    for (u64 cell = 0; cell < page_bytes >> cell_bits; ++cell) {
      finer[cell] = (*plane)[cell >> (page.cell_bits - cell_bits)];
    }
    *plane = std::move(finer);
  }
  page.cell_bits = cell_bits;
}

Record& record_in(const Page& page, Plane& plane, u64 cell) {
  if (!plane) [[unlikely]] { plane = make_plane(page.cell_bits); }
  return plane[cell];
}

const Record* used_record(const Plane& plane, u64 cell) {
  return plane && plane[cell].time != 0 ? &plane[cell] : nullptr;
}

bool in_same_warp(u32 thread, u32 other) { return thread / warp_size == other / warp_size; }

/// Judges one lane's access against the records of a cell.
template <bool Writes, bool Strong>
struct Judge {
  const Ordering& ordering;
  const Record& access;
  bool cluster_private;
  u32 lane = 0;

  [[nodiscard]] u32 thread() const { return ordering.warp.first_thread + lane; }

  [[nodiscard]] bool is_settled(const Record& earlier) const {
    return earlier.time == 0 || (cluster_private && !ordering.in_cluster(earlier)) || ordering.precedes(earlier, lane);
  }

  /// Strong accesses do not race if each one's scope includes the other's thread.
  [[nodiscard]] bool races_with(const Record& earlier) const {
    const bool excused = Strong && earlier.strong &&
                         ordering.in_scope(earlier, std::min<Scope>(Scope{earlier.scope}, Scope{access.scope}));
    return !excused && !is_settled(earlier);
  }

  [[nodiscard]] bool misses_proxy_fence(const Record& write) const {
    return access.async_proxy && !write.async_proxy && ordering.in_block(write) &&
           write.time > (cluster_private ? ordering.block.shared_fenced_at : ordering.block.global_fenced_at);
  }

  [[nodiscard]] const Record* find_race(const History::PlanePair& planes, u64 cell) const {
    if (!planes[0]) { return nullptr; }
    if (races_with(planes[0][cell])) { return &planes[0][cell]; }
    return planes[1] && races_with(planes[1][cell]) ? &planes[1][cell] : nullptr;
  }

  [[nodiscard]] const Record* find_race(const Page& page, u64 cell, LaneMask repeating) const {
    if (!Writes && access.channel == Channel::read_only) [[unlikely]] {
      const Record* write = used_record(page.weak_writes, cell);
      return write != nullptr ? write : used_record(page.strong_writes[0], cell);
    }
    if (page.weak_writes) {
      const Record& write = page.weak_writes[cell];
      if (!is_settled(write) && !(has_lane(repeating, lane) && write.channel == Channel::thread)) { return &write; }
      if (!Writes && misses_proxy_fence(write)) { return &write; }
    }
    const Record* found = find_race(page.strong_writes, cell);
    return found == nullptr && Writes ? find_race(page.reads, cell) : found;
  }

  void put(Record& record) const {
    record = access;
    record.thread = thread();
  }

  void remember(Page& page, u64 cell) const {
    if (Writes && !Strong) {
      put(record_in(page, page.weak_writes, cell));
      return;
    }
    History::PlanePair& planes = Writes ? page.strong_writes : page.reads;
    Record& first = record_in(page, planes[0], cell);
    if (is_settled(first)) {
      put(first);
      return;
    }
    // Two accesses from different warps are more likely to show a race than two from one.
    Record& second = record_in(page, planes[1], cell);
    if (!in_same_warp(first.thread, thread()) || is_settled(second)) { put(second); }
  }
};

template <bool Writes, bool Strong>
[[gnu::flatten]] std::optional<Race> add_lanes(std::vector<Page>& pages, const Ordering& ordering,
                                               const Attempt& attempt) {
  Judge<Writes, Strong> judge{ordering, attempt.record, attempt.cluster_private};
  const u32 bytes = attempt.bytes;
  for (const u32 position : EachLane{std::rotr(attempt.lanes, static_cast<int>(attempt.first_lane))}) {
    judge.lane = (position + attempt.first_lane) % warp_size;
    const u64 offset = attempt.offsets[judge.lane] + attempt.misalignment;
    if (offset / page_bytes >= pages.size()) [[unlikely]] { grow(pages, offset / page_bytes + 1); }
    Page& page = pages[offset / page_bytes];
    if (bytes >> page.cell_bits == 0) [[unlikely]] { split_cells(page, static_cast<u32>(std::countr_zero(bytes))); }

    const u64 first = offset % page_bytes >> page.cell_bits;
    for (u64 cell = first, end = first + (bytes >> page.cell_bits); cell < end; ++cell) {
      if (const Record* earlier = judge.find_race(page, cell, attempt.repeating)) {
        Race race{*earlier, {}, judge.lane};
        judge.put(race.later);
        return race;
      }
      judge.remember(page, cell);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Race> History::add(const Ordering& ordering, const Attempt& attempt) {
  constexpr std::array by_kind{add_lanes<false, false>, add_lanes<false, true>, add_lanes<true, false>,
                               add_lanes<true, true>};
  return by_kind[(attempt.record.writes ? 2U : 0U) + (attempt.record.strong ? 1U : 0U)](pages_, ordering, attempt);
}

const Record* History::find_conflict(const Attempt& attempt, u32 lane, bool with_reads) const {
  const u64 offset = attempt.offsets[lane] + attempt.misalignment;
  if (offset / page_bytes >= pages_.size()) { return nullptr; }
  const Page& page = pages_[offset / page_bytes];
  const std::array planes{&page.weak_writes, &page.strong_writes.front(), &page.reads.front(), &page.reads.back()};
  const u64 last = (offset % page_bytes + attempt.bytes - 1) >> page.cell_bits;
  for (u64 cell = offset % page_bytes >> page.cell_bits; cell <= last; ++cell) {
    for (const Plane* plane : std::span{planes}.first(with_reads && attempt.record.writes ? 4 : 2)) {
      const Record* earlier = used_record(*plane, cell);
      if (earlier != nullptr && !(earlier->strong && attempt.record.strong)) { return earlier; }
    }
  }
  return nullptr;
}

}  // namespace ptxx::simulator
