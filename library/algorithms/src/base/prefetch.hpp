// Asking for input early, so that memory stays busy while blocks compute.
#pragma once

#include <ptxx/dsl.hpp>

#include "base/device_view.hpp"

namespace ptxx::algorithms {

// One thread has those of `count` elements from `first` on that exist brought into L2, or what a lazy view makes them
// of. It does nothing on a device without bulk copies.
inline void prefetch_elements(const DeviceView& view, const Value<u64>& first, const Value<u64>& count) {
  if (current_target() < sm_90) { return; }
  constexpr u64 below_unit = bulk_alignment - 1;
  for (const AnyPointer& memory : view.pointers()) {
    const Value<u64> begin = ((memory + first).bits() + below_unit) & ~below_unit;
    const Value<u64> end = (memory + min(first + count, view.size())).bits() & ~below_unit;
    if_ (begin < end) { bulk_prefetch(global_pointer(begin, Scalar::u8), convert<u32>(end - begin)); }
  }
}

}  // namespace ptxx::algorithms
