#include <ptxx/algorithms/base/view.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::algorithms {
namespace {

u64 common_size(std::string_view view, const std::vector<View>& parts) {
  for (const View& part : parts) {
    if (part.size != parts.front().size) {
      throw Error(ErrorKind::length, fmt::format("{}: one input has {} elements and another {}; the lengths must match",
                                                 view, parts.front().size, part.size));
    }
  }
  return parts.front().size;
}

}  // namespace

View View::of_memory(Layout element, const AnySpan& memory) {
  return {.element = element, .size = memory.size_bytes() / element.size(), .memory = memory};
}

View View::counting(Layout element, u64 size) { return {.kind = Kind::counting, .element = element, .size = size}; }

View View::mapped(Layout element, std::vector<View> parts, Operator function) {
  const u64 size = common_size("transform", parts);
  return {.kind = Kind::mapped,
          .element = element,
          .size = size,
          .parts = std::move(parts),
          .function = std::move(function)};
}

View View::zip(Layout element, std::vector<View> parts) {
  const u64 size = common_size("zip", parts);
  return {.kind = Kind::zip, .element = element, .size = size, .parts = std::move(parts)};
}

View View::first(View source, View count) {
  if (count.size != 1) {
    throw Error(ErrorKind::length,
                fmt::format("first: the count has {} elements; it must have exactly one", count.size));
  }
  View view{.kind = Kind::first, .element = source.element, .size = source.size};
  view.parts.push_back(std::move(source));
  view.parts.push_back(std::move(count));
  return view;
}

u32 View::widest_in_memory() const {
  if (kind == Kind::memory) { return element.size(); }
  if (kind == Kind::first) { return parts.front().widest_in_memory(); }
  u32 widest = 0;
  for (const View& part : parts) { widest = std::max(widest, part.widest_in_memory()); }
  return widest;
}

bool View::is_aligned(u64 index) const {
  if (kind == Kind::memory) { return (memory.address() + index * element.size()) % max_access_bytes == 0; }
  if (kind == Kind::first) { return parts.front().is_aligned(index); }
  return std::ranges::all_of(parts, [&](const View& part) { return part.is_aligned(index); });
}

}  // namespace ptxx::algorithms
