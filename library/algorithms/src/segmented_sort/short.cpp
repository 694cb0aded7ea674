#include "segmented_sort/short.hpp"

#include <ptxx/collectives/scan.hpp>

#include <algorithm>

#include "segmented_sort/team.hpp"
#include "sort/loops.hpp"

namespace ptxx::algorithms {
namespace {

constexpr u32 queue_bytes = warp_size * sizeof(u64);
constexpr u32 queued_length_bits = 10;
// With one lane to a segment, each access to memory would be of one element.
constexpr u32 fewest_lane_bits = 1;
constexpr u32 most_lane_bits = 5;

// Sorts where the order of equal codes shows, or codes are too wide for a network. What it sorts is words, of some
// leading bits of a code above its position. While that leaves disorder, it sorts again by the bits that come next.
class StableTeamSort {
 public:
  StableTeamSort(const KeyOrder& order, const Team& team, const Items& keys)
      : order_(order), team_(team), extremes_(extremes_of(keys)) {
    shift_ = max(convert<u32>(bit_width(extremes_.highest - extremes_.lowest)), first_bits) - first_bits;
    for (u32 row = 0; row < keys.size(); ++row) {
      const Value position = team.striped(row);
      words_.emplace_back((convert<u32>(offset_of(keys[row], position) >> shift_) << position_bits) + position);
    }
  }

  // The keys have been staged. Gives them in order.
  [[nodiscard]] Items sorted_keys(Layout key) {
    std::vector<AnyVar> keys(words_.size(), AnyVar{zero_of(key)});
    while_ (true) {
      team_.sort(words_);
      const Items found = follow(key);
      std::ranges::copy(found, keys.begin());
      Items offsets;
      for (u32 row = 0; row < found.size(); ++row) { offsets.push_back(offset_of(found[row], team_.blocked(row))); }
      if_ (!vote_any(has_disorder(offsets))) { break_(); }
      take_next_bits(offsets);
    }
    return {keys.begin(), keys.end()};
  }

  // The staged column, in the order of the words.
  [[nodiscard]] Items follow(Layout element) const {
    Items items;
    for (const Var<u32>& word : words_) { items.push_back(team_.staged(element, word % (1U << position_bits))); }
    return items;
  }

 private:
  static constexpr u32 position_bits = 9;
  static constexpr u32 first_bits = 32 - position_bits;
  // Later words begin with the number of their stretch of ties.
  static constexpr u32 later_bits = first_bits - position_bits;

  [[nodiscard]] block::Extremes extremes_of(const Items& keys) const {
    block::Extremes own{~zero_of(order_.code_type()), zero_of(order_.code_type())};
    for (const AnyValue& key : keys) {
      const AnyValue code = order_.encode(key);
      own = {min(own.lowest, code), max(own.highest, code)};
    }
    return team_.extremes(own);
  }

  // Past the segment's end, it is the highest.
  [[nodiscard]] AnyValue offset_of(const AnyValue& key, const Value<u32>& position) const {
    const AnyValue code = order_.encode(key);
    return select(position < team_.length(), code, extremes_.highest) - extremes_.lowest;
  }

  [[nodiscard]] Value<bool> has_disorder(const Items& offsets) const {
    const AnyValue before = shuffle_up(offsets.back(), 1);
    AnyValue found = team_.blocked(0) != 0 && before > offsets.front();
    for (std::size_t row = 1; row < offsets.size(); ++row) { found = found || offsets[row - 1] > offsets[row]; }
    return found;
  }

  void take_next_bits(const Items& offsets) {
    const Value<u32> last = words_.back();
    AnyValue before = shuffle_up(last, 1);
    AnyValue changes = 0U;
    Items stretches;
    for (u32 row = 0; row < words_.size(); ++row) {
      const Value<u32> word = words_[row];
      changes = changes + convert<u32>(((word ^ before) >> position_bits) != 0 && (row != 0 || lane_index() != 0));
      stretches.push_back(changes);
      before = word;
    }
    const Value<u32> earlier = warp::exclusive_scan(Value<u32>{changes}, ops::plus);
    shift_ -= min(shift_, later_bits);
    for (u32 row = 0; row < words_.size(); ++row) {
      const Value bits = convert<u32>(offsets[row] >> shift_) % (1U << later_bits);
      words_[row] =
          ((earlier + stretches[row]) << first_bits) + (bits << position_bits) + words_[row] % (1U << position_bits);
    }
  }

  const KeyOrder& order_;
  const Team& team_;
  block::Extremes extremes_;
  // The low bits of the offsets that the words have not seen.
  Var<u32> shift_;
  std::vector<Var<u32>> words_;
};

void sort_team_stably(const KeyOrder& order, const Team& team, const Items& keys, const Records& in,
                      const Records& out) {
  team.stage(keys);
  StableTeamSort sorter{order, team, keys};
  team.write(sorter.sorted_keys(in.keys().element()), out.keys());
  if (!in.has_values()) { return; }
  team.stage(team.read(in.values()));
  team.write(sorter.follow(in.values().element()), out.values());
}

void sort_team_codes(const KeyOrder& order, const Team& team, const Items& keys, const AnyPointer& out) {
  std::vector<Var<u32>> codes;
  codes.reserve(keys.size());
  for (u32 row = 0; row < keys.size(); ++row) {
    const AnyValue code = order.for_faithful_keys().encode(keys[row]);
    codes.emplace_back(select(team.striped(row) < team.length(), code, ~0U));
  }
  team.sort(codes);
  Items sorted;
  for (const Var<u32>& code : codes) { sorted.push_back(order.decode(code)); }
  team.write(sorted, out);
}

}  // namespace

u32 ShortSorter::bytes_for(const Records& like, u32 items) {
  return queue_bytes + Team::staged_elements(items) * widest_element(like);
}

ShortSorter::ShortSorter(const KeyOrder& order, Records in, Records out, const AnyPointer& memory, u32 items)
    : order_(order),
      in_(std::move(in)),
      out_(std::move(out)),
      items_(items),
      queue_(memory.as<u64>()),
      staged_(memory + queue_bytes) {}

Value<u32> ShortSorter::lane_bits_for(const Value<u32>& length) const {
  return max(convert<u32>(bit_width((length - 1) / items_)), fewest_lane_bits);
}

Value<u32> ShortSorter::queue_by_size(const Value<u64>& begin, const Value<u32>& length) const {
  const Value own_bits = lane_bits_for(length);
  AnyValue queued = 0U;
  AnyValue place = 0U;
  for (u32 bits = most_lane_bits; bits >= fewest_lane_bits; --bits) {
    const Value alike = ballot(own_bits == bits);
    place = select(own_bits == bits, queued + convert<u32>(popcount(alike & lanes_below())), place);
    queued = queued + convert<u32>(popcount(alike));
  }
  if_ (length != 0) { queue_[place] = begin << queued_length_bits | length; }
  sync_warp();
  return queued;
}

// In each round, all teams are as large as the first segment needs.
void ShortSorter::sort(const Value<u64>& begin, const Value<u32>& length) const {
  const auto length_in = [](const Value<u64>& entry) { return convert<u32>(entry) % (1U << queued_length_bits); };
  const Value queued = queue_by_size(begin, length);
  Var next = 0U;
  while_ (next < queued) {
    const Value lane_bits = lane_bits_for(length_in(queue_[next]));
    const Value<u32> own = next + (lane_index() >> lane_bits);
    const Value<u64> entry = queue_[min(own, queued - 1)];
    const Team team{staged_, items_, 1U << lane_bits, length_in(entry), own < queued};
    const Records in = records_from(in_, entry >> queued_length_bits);
    const Records out = records_from(out_, entry >> queued_length_bits);
    const Items keys = team.read(in.keys());
    if (in.has_values()) { prefetch(in.values() + min(team.blocked(0), team.length() - 1)); }
    const bool is_plain = !in.has_values() && order_.code_type() == Scalar::u32;
    if_any_lane(
        is_plain ? order_.loses_bits(keys) : Value<bool>{true}, [&] { sort_team_stably(order_, team, keys, in, out); },
        [&] { sort_team_codes(order_, team, keys, out.keys()); });
    next += warp_size >> lane_bits;
  }
}

}  // namespace ptxx::algorithms
