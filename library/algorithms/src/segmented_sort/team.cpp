#include "segmented_sort/team.hpp"

#include <ptxx/collectives/sort/digit_counters.hpp>
#include <ptxx/collectives/sort/networks.hpp>

#include <algorithm>

namespace ptxx::algorithms {
namespace {

// One step of a bitonic merge. Each word meets the partner's of the same row, or of the mirrored one.
void compare_across_lanes(std::vector<Var<u32>>& words, const Value<u32>& distance, bool is_mirrored) {
  const Value keeps_higher = (lane_index() & distance) != 0;
  const Value<u32> partner = is_mirrored ? Value<u32>{2 * distance - 1} : distance;
  Items others;
  for (const Var<u32>& word : words) { others.emplace_back(shuffle_xor(word, partner)); }
  if (is_mirrored) { std::ranges::reverse(others); }
  for (std::size_t row = 0; row < words.size(); ++row) {
    const Value<u32> word = words[row];
    words[row] = select(keeps_higher, max(word, others[row]), min(word, others[row]));
  }
}

// Sorts a sequence that rises and then falls, or the reverse.
Items unfolded(Items words) {
  for (std::size_t distance = words.size() / 2; distance != 0; distance /= 2) {
    for (std::size_t low = 0; low < words.size(); ++low) {
      if ((low & distance) != 0) { continue; }
      const AnyValue lower = min(words[low], words[low + distance]);
      words[low + distance] = max(words[low], words[low + distance]);
      words[low] = lower;
    }
  }
  return words;
}

}  // namespace

Team::Team(const AnyPointer& memory, u32 items, const Value<u32>& lanes, const Value<u32>& length,
           const Value<bool>& is_active)
    : memory_(memory),
      items_(items),
      lanes_(lanes),
      member_(lane_index() & (lanes - 1)),
      length_(length),
      written_(select(is_active, length, 0U)) {}

// A spare element for each lane keeps both arrangements out of each other's banks.
AnyPointer Team::own(Layout element) const { return memory_.as(element) + (lane_index() - member_) * (items_ + 1); }

Items Team::read(const AnyPointer& segment) const {
  // Otherwise ptxas keeps every position from one column to the next.
  const Value member = block::disguised(member_);
  Items items;
  for (u32 row = 0; row < items_; ++row) { items.emplace_back(segment[min(row * lanes_ + member, length_ - 1)]); }
  return items;
}

void Team::stage(const Items& items) const {
  const AnyPointer first = own(items.front().layout()) + block::disguised(member_);
  for (u32 row = 0; row < items_; ++row) { first[row * lanes_] = items[row]; }
  sync_warp();
}

void Team::write(const Items& items, const AnyPointer& segment) const {
  const AnyPointer staged = own(segment.element());
  const Value member = block::disguised(member_);
  sync_warp();
  for (u32 row = 0; row < items_; ++row) { (staged + member * (items_ + 1))[row] = items[row]; }
  sync_warp();
  for (u32 row = 0; row < items_; ++row) {
    const Value position = row * lanes_ + member;
    const AnyValue item = staged[position + position / items_];
    const AnyPointer place = segment + position;
    if_ (position < written_) { *place = item; }
  }
  sync_warp();
}

block::Extremes Team::extremes(const block::Extremes& of_lane) const {
  AnyVar lowest = of_lane.lowest;
  AnyVar highest = of_lane.highest;
  Var distance = 1U;
  while_ (distance < lanes_) {
    const AnyValue other_lowest = shuffle_xor(lowest, distance);
    const AnyValue other_highest = shuffle_xor(highest, distance);
    lowest = min(lowest, other_lowest);
    highest = max(highest, other_highest);
    distance *= 2;
  }
  return {lowest, highest};
}

void Team::sort(std::vector<Var<u32>>& words) const {
  std::ranges::copy(block::sorting::sorted({words.begin(), words.end()}), words.begin());
  Var sorted_lanes = 1U;
  while_ (sorted_lanes < lanes_) {
    compare_across_lanes(words, sorted_lanes, true);
    Var distance = sorted_lanes / 2;
    while_ (distance != 0) {
      compare_across_lanes(words, distance, false);
      distance /= 2;
    }
    std::ranges::copy(unfolded({words.begin(), words.end()}), words.begin());
    sorted_lanes *= 2;
  }
}

}  // namespace ptxx::algorithms
