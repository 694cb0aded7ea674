// Sorting and merging in one thread's registers, by Batcher's odd-even networks.
#pragma once

#include <ptxx/dsl.hpp>

namespace ptxx::block::sorting {

/// Merges two sorted lists of any lengths.
inline Items merged(const Items& a, const Items& b) {  // NOLINT(misc-no-recursion): the depth is logarithmic
  if (a.empty() || b.empty()) { return a.empty() ? b : a; }
  if (a.size() == 1 && b.size() == 1) { return {min(a[0], b[0]), max(a[0], b[0])}; }
  const auto every_other = [](const Items& items, std::size_t first) {
    Items taken;
    for (std::size_t index = first; index < items.size(); index += 2) { taken.push_back(items[index]); }
    return taken;
  };
  const Items even = merged(every_other(a, 0), every_other(b, 0));
  const Items odd = merged(every_other(a, 1), every_other(b, 1));
  Items all{even.front()};
  for (std::size_t index = 0; index < even.size(); ++index) {
    const bool has_odd = index < odd.size();
    const bool has_even = index + 1 < even.size();
    if (has_odd && has_even) {
      all.emplace_back(min(odd[index], even[index + 1]));
      all.emplace_back(max(odd[index], even[index + 1]));
    } else if (has_odd || has_even) {
      all.push_back(has_odd ? odd[index] : even[index + 1]);
    }
  }
  return all;
}

/// The integers in ascending order.
inline Items sorted(const Items& items) {  // NOLINT(misc-no-recursion): the depth is logarithmic
  if (items.size() < 2) { return items; }
  const auto middle = items.begin() + static_cast<std::ptrdiff_t>(items.size() / 2);
  const Items low = sorted({items.begin(), middle});
  return merged(low, sorted({middle, items.end()}));
}

}  // namespace ptxx::block::sorting
