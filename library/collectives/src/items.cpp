#include <ptxx/collectives/items.hpp>

#include <fmt/core.h>

namespace ptxx {

Layout collectives::item_layout(std::span<const AnyValue> items) {
  if (items.empty()) { throw_trace_error("a collective needs at least one item a thread"); }
  const Layout layout = items.front().layout();
  for (const AnyValue& item : items) {
    // Equal members may lie differently in memory, which registers do not show.
    if (item.layout().name() != layout.name()) {
      throw_trace_error(fmt::format("a thread's items need one type, and these have {} and {}; write convert<T>(x)",
                                    layout.name(), item.layout().name()));
    }
  }
  return layout;
}

Value<u32> warp::lane_count(Location where) {
  const AtLine at{where};
  const Value threads = block_size();
  if (const std::optional<u64> known = threads.constant_bits()) {
    if (*known < warp_size) { return threads; }
    if (*known % warp_size == 0) { return warp_size; }
  }
  return min(threads - warp_index() * warp_size, warp_size);
}

}  // namespace ptxx
