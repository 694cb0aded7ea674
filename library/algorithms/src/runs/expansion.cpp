#include "runs/expansion.hpp"

#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/scan.hpp>

#include <algorithm>

#include "search/warp_search.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 expansion_warps = expansion_threads / warp_size;
// Each lane holds one word of a window's marks.
constexpr u32 window_slots = warp_size * warp_size;
// The ranges and slots that one warp takes, at the least and where there are enough for all.
constexpr u64 least_share = 512;
constexpr u64 ample_share = 4096;

// A warp's stretch of the work. Reading a group counts as much as `group_ranges` slots, so empty ranges are shared too.
class Stretch {
 public:
  Stretch(const Value<u64>& groups, const Value<u64>& slots) {
    const Value<u64> work = groups * group_ranges + slots;
    const Value<u64> warps = grid_size(Axis::x) * u64{expansion_warps};
    const Value<u64> share = max((work / warps / group_ranges + 1) * group_ranges, least_share);
    begin_ = (block_index(Axis::x) * u64{expansion_warps} + warp_index()) * share;
    end_ = min(begin_ + share, work);
  }

  [[nodiscard]] Value<bool> is_empty() const { return begin_ >= end_; }
  // The slots that a group has in this stretch lie between these.
  [[nodiscard]] Value<u64> begin_in(const Value<u64>& group) const { return less_reading(begin_, group); }
  [[nodiscard]] Value<u64> end_in(const Value<u64>& group) const { return less_reading(end_, group); }

 private:
  static Value<u64> less_reading(const Value<u64>& work, const Value<u64>& group) {
    return work - min(work, (group + 1) * group_ranges);
  }

  AnyValue begin_;
  AnyValue end_;
};

// A warp's group in shared memory. Ranges with slots are numbered in order, and each marks its first slot in a window,
// so the marks up to a slot say whose it is.
class GroupExpander {
 public:
  explicit GroupExpander(const Expansion& expansion)
      : expansion_(expansion),
        descriptions_(shared(expansion.description, std::size_t{expansion_warps} * group_ranges) +
                      warp_index() * group_ranges),
        marks_(shared<u32>(expansion_threads) + warp_index() * warp_size) {}

  void describe(const LaneRanges& own, const Items& starts) const {
    Items counts;
    for (const AnyValue& slots : own.slots) { counts.emplace_back(convert<u32>(slots != 0U)); }
    const Items numbers = warp::exclusive_scan(counts, ops::plus);
    for (u32 item = 0; item < lane_ranges; ++item) {
      const AnyValue description = expansion_.describe(own.ranges[item].record, own.ranges[item].number, starts[item]);
      if_ (counts[item] != 0U) { descriptions_[numbers[item]] = description; }
    }
  }

  // Rows start at multiples of 32, so that a warp's stores fill whole sectors.
  void visit(const LaneRanges& own, const Items& starts, const Value<u64>& begin, const Value<u64>& end) const {
    for (const Value window : range(begin / warp_size * warp_size, end, window_slots, {.unroll = false})) {
      const Value earlier = mark_starts(own, starts, window);
      visit_window(window, convert<u32>(max(begin, window) - window), convert<u32>(min(end - window, window_slots)),
                   earlier);
      sync_warp();
    }
  }

 private:
  // Gives the number of ranges that start before the window.
  [[nodiscard]] Value<u32> mark_starts(const LaneRanges& own, const Items& starts, const Value<u64>& window) const {
    marks_[lane_index()] = 0U;
    sync_warp();
    AnyValue earlier = 0U;
    for (u32 item = 0; item < lane_ranges; ++item) {
      const Value<bool> has_slots = own.slots[item] != 0U;
      const Value<u64> offset = starts[item] - window;
      const Value place = convert<u32>(offset);
      if_ (has_slots && offset < window_slots) { atomic_or(marks_ + place / warp_size, 1U << place % warp_size); }
      earlier = earlier + convert<u32>(has_slots && starts[item] < window);
    }
    sync_warp();
    return warp::reduce(earlier, ops::plus);
  }

  void visit_window(const Value<u64>& window, const Value<u32>& begin, const Value<u32>& end,
                    const Value<u32>& earlier) const {
    const AnyValue nothing = zero_of(expansion_.description);
    const Value<u32> lanes_to_own = ~lanes_above();
    Var<u32> latest = earlier - 1;
    for (const Value first : range(0U, end, expansion_.rows * warp_size, {.unroll = false})) {
      const Items words = load(AnyPointer{marks_ + first / warp_size}, expansion_.rows);
      const Value<u32> own = first + lane_index();
      const Value<u64> number = window + own;
      std::vector<Slot> slots;
      for (u32 row = 0; row < expansion_.rows; ++row) {
        const Value<bool> exists = own - begin + row * warp_size < end - begin;
        const Value<u32> owner = latest + convert<u32>(popcount(words[row] & lanes_to_own));
        const AnyValue description = select(exists, descriptions_[owner], nothing);
        slots.push_back({number + row * warp_size, description, exists});
        latest += convert<u32>(popcount(words[row]));
      }
      expansion_.visit(slots);
    }
  }

  const Expansion& expansion_;
  AnyPointer descriptions_;
  Shared<u32> marks_;
};

}  // namespace

u64 expansion_blocks(const DeviceProperties& device, u64 ranges, u64 slots) {
  const u64 resident = u64{device.multiprocessors} * device.threads_per_multiprocessor / expansion_threads;
  const auto blocks_for = [&](u64 share) { return (ranges + slots) / (share * expansion_warps) + 1; };
  return std::min<u64>(std::max(std::min(blocks_for(least_share), resident), blocks_for(ample_share)),
                       device.max_grid.x);
}

void expand(const Ranges& ranges, const Global<u64>& ends, const Value<u64>& slots, const Expansion& expansion) {
  const GroupExpander expander{expansion};
  const Value<u64> groups = tiles_covering(ranges.records.size(), group_ranges);
  const Stretch stretch{groups, slots};
  if_ (slots == 0 || stretch.is_empty()) { exit_(); }
  Var<u64> group = first_failing(0, groups, warp_size, [&](const Value<u64>& probe) -> Value<bool> {
    const Value<u64> end = ends[probe];
    return min(end, slots) < stretch.begin_in(probe);
  });
  Var<u64> start = select(group != 0, min(ends[group - 1], slots), u64{0});
  while_ (group < groups && start < stretch.end_in(group)) {
    const Value<u64> end = min(ends[group], slots);
    const Value<u64> own_begin = max(start, stretch.begin_in(group));
    const Value<u64> own_end = min(end, stretch.end_in(group));
    if_ (own_begin < own_end) {
      LaneRanges own{ranges, group * group_ranges + lane_index() * lane_ranges, 1};
      // No sum of these can overflow.
      for (AnyValue& count : own.slots) { count = min(count, slots); }
      const Items starts = warp::scan(own.slots, ops::plus, AnyValue{start}).exclusive;
      expander.describe(own, starts);
      expander.visit(own, starts, own_begin, own_end);
    }
    start = end;
    group += 1;
  }
}

}  // namespace ptxx::algorithms
