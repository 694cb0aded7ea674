// The barrier of a whole grid.
#include <ptxx/dsl/control/loops.hpp>
#include <ptxx/dsl/intrinsics/atomics.hpp>
#include <ptxx/dsl/intrinsics/indices.hpp>
#include <ptxx/dsl/values/select.hpp>

#include "values/lowering.hpp"

namespace ptxx {
namespace {

// The driver gives each cooperative launch a workspace of its own, and puts its address in two registers. Its second
// word counts arrivals in its low 31 bits, which are zero between barriers.
Global<u32> grid_arrivals() {
  detail::Builder& builder = detail::Builder::current();
  const detail::Handle high = builder.special(emit::Special::envreg1);
  const detail::Handle address = convert<u64>(high) << 32 | builder.special(emit::Special::envreg2);
  return Global<u32>{detail::Adopt{}, {address, Scalar::u32}} + 1;
}

}  // namespace

void sync_grid(Location where) {
  const AtLine at{where};
  detail::Builder::current().function.needs.cooperative = true;
  sync_block();
  if_ (thread_index() == 0) {
    // The blocks' shares add up to the top bit, so the last arrival flips it and leaves the count at zero.
    constexpr u32 phase = 1U << 31;
    const Global<u32> arrivals = grid_arrivals();
    const Value share = select(block_index() == 0, phase + 1 - grid_size(), 1U);
    const Value before = atomic_add(arrivals, share, Order::release);
    while_ (((atomic_load(arrivals, Order::acquire) ^ before) & phase) == 0) {}
  }
  sync_block();
}

}  // namespace ptxx
