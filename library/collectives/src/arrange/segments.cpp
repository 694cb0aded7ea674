#include <ptxx/collectives/arrange/exchange.hpp>
#include <ptxx/collectives/arrange/neighbours.hpp>
#include <ptxx/collectives/arrange/segments.hpp>
#include <ptxx/collectives/scan.hpp>

#include "groups.hpp"

namespace ptxx::collectives {
namespace {

// For each item, a pair of the heads up to it and the values since the last of those.
Items scan_with_heads(Group group, const Items& items, const Items& heads, const Combine& op) {
  require_one_each(items, heads, "a segmented collective", "head flag for each item");
  Items pairs;
  for (std::size_t item = 0; item < items.size(); ++item) {
    pairs.emplace_back(tuple_of(convert<u32>(convert<bool>(heads[item])), items[item]));
  }
  const auto join = [&](const AnyValue& earlier, const AnyValue& later) -> AnyValue {
    const AnyValue value = op.where(later[0] == 0U, earlier[1], later[1], later[1]);
    return tuple_of(earlier[0] + later[0], value);
  };
  return InclusiveScan{group}(pairs, join);
}

Items member_of_each(const Items& pairs, std::size_t member) {
  Items members;
  for (const AnyValue& pair : pairs) { members.push_back(pair[member]); }
  return members;
}

}  // namespace

Items scan_segments(Group group, const Items& items, const Items& heads, const Combine& op) {
  return member_of_each(scan_with_heads(group, items, heads, op), 1);
}

// A segment's last item has its total.
Items reduce_segments(Group group, const Items& items, const Items& heads, const Combine& op) {
  const Items pairs = scan_with_heads(group, items, heads, op);
  const Items totals = member_of_each(pairs, 1);
  if (group == Group::warp && items.size() == 1) {
    const Value<u32> later_heads = ballot(convert<bool>(heads.front())) & lanes_above();
    const Value<u32> end = min(convert<u32>(countr_zero(later_heads)), warp::lane_count());
    return {shuffle(totals.front(), end - 1)};
  }
  // Numbers are taken round the group's size, since the first segment's is 0 or 1.
  Items segments = member_of_each(pairs, 0);
  const Items tails = flag_changes(group, segments, -1, Comparator::over(ops::equal_to), {});
  const Value<u32> size = threads_in(group) * static_cast<u32>(items.size());
  Items places;
  for (std::size_t item = 0; item < items.size(); ++item) {
    segments[item] = select(segments[item] == size, 0U, segments[item]);
    places.emplace_back(select(tails[item], segments[item], size));
  }
  return gather_items(group, scatter_items(group, totals, places, Arrangement::blocked), segments);
}

}  // namespace ptxx::collectives
