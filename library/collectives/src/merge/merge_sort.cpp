#include <ptxx/collectives/merge/merge_sort.hpp>
#include <ptxx/collectives/merge/merge_tile.hpp>

#include "groups.hpp"

namespace ptxx::collectives {

std::vector<Items> merge_sort_items(Group group, const std::vector<Items>& lists, const Comparator& less,
                                    const std::optional<Value<u32>>& count) {
  const auto items = static_cast<u32>(lists.front().size());
  const Value<u32> all = threads_in(group) * items;
  std::vector<Layout> layouts;
  for (const Items& list : lists) {
    require_one_each(lists.front(), list, "merge_sort_pairs", "value for each key");
    layouts.push_back(item_layout(list));
  }

  const GroupScope scope{group};
  // An odd share keeps the threads on different banks, and need not be what they hold.
  const block::MergeTile tile{layouts, items | 1U, less, group};
  const Value first = rank_in(group) * items;
  for (std::size_t column = 0; column < lists.size(); ++column) {
    for (u32 item = 0; item < items; ++item) { tile.column(column)[first + item] = lists[column][item]; }
  }
  if (count) { sync_group(group); }
  const Value<u32> sorted_count = count ? Value<u32>{min(*count, all)} : all;
  tile.sort(sorted_count);

  std::vector<Items> sorted(lists.size());
  for (std::size_t column = 0; column < lists.size(); ++column) {
    for (u32 item = 0; item < items; ++item) {
      const AnyValue moved = tile.column(column)[first + item];
      sorted[column].push_back(count ? AnyValue{select(first + item < sorted_count, moved, lists[column][item])}
                                     : moved);
    }
  }
  return sorted;
}

}  // namespace ptxx::collectives
