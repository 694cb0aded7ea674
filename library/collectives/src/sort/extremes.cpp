#include <ptxx/collectives/reduce.hpp>
#include <ptxx/collectives/sort/extremes.hpp>
#include <ptxx/dsl.hpp>

namespace ptxx::block {
namespace {

// The hardware reduces only 32 bits, but two such steps are still far quicker than shuffles.
AnyValue lowest_in_warp(const AnyValue& code) {
  if (code.layout() == Scalar::u32) { return warp::reduce(code, ops::minimum); }
  const Value own_high = convert<u32>(code >> 32);
  const Value high = warp::reduce(own_high, ops::minimum);
  const Value low = warp::reduce(select(own_high == high, convert<u32>(code), ~0U), ops::minimum);
  return convert<u64>(high) << 32 | low;
}

}  // namespace

Extremes reduce_extremes(const Extremes& own) {
  const u32 warps = declared_block_size("block::reduce_extremes") / warp_size;
  const SharedScope scope;
  const AnyPointer of_warps = shared(own.lowest.layout(), 2 * warps);
  const Items of_warp{lowest_in_warp(own.lowest), lowest_in_warp(~own.highest)};
  if_ (lane_index() == 0) { store(of_warps + 2 * warp_index(), of_warp); }
  sync_block();
  const Items of_other = load(of_warps + 2 * min(lane_index(), warps - 1), 2);
  return {lowest_in_warp(of_other[0]), ~lowest_in_warp(of_other[1])};
}

}  // namespace ptxx::block
