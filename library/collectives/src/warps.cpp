#include "warps.hpp"

#include <ptxx/collectives/items.hpp>

namespace ptxx {

Value<u32> warp::lane_count(Location where) {
  const AtLine at{where};
  const Value threads = block_size();
  if (const std::optional<u64> known = threads.constant_bits()) {
    if (*known < warp_size) { return threads; }
    if (*known % warp_size == 0) { return warp_size; }
  }
  return min(threads - warp_index() * warp_size, warp_size);
}

namespace collectives {

Layout item_layout(std::span<const AnyValue> items) {
  if (items.empty()) { throw_trace_error("a collective needs at least one item a thread"); }
  return items.front().layout();
}

u32 warp_count(std::string_view user) { return (declared_block_size(user) + warp_size - 1) / warp_size; }

bool has_redux(const Combine& op, Layout layout) {
  return current_target() >= sm_80 && is_monoid(op.builtin()) && op.builtin() != Builtin::multiplies &&
         layout.is_scalar() && is_integer(layout.scalar()) && layout.size() <= sizeof(u32);
}

bool last_warp_is_short(u32 warps) {
  return declared_block_size("a block collective") - (warps - 1) * warp_size < warps;
}

AnyPointer share_among_warps(const AnyValue& warp_value, u32 warps) {
  AnyPointer values = shared(warp_value.layout(), warps);
  const AnyPointer own = values + warp_index();
  if_ (lane_index() == 0) { *own = warp_value; }
  sync_block();
  return values;
}

}  // namespace collectives
}  // namespace ptxx
