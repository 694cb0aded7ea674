#include "warps.hpp"

namespace ptxx::collectives {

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

}  // namespace ptxx::collectives
