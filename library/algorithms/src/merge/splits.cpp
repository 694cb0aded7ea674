#include "merge/splits.hpp"

#include "search/warp_search.hpp"

namespace ptxx::algorithms {
namespace {

// The lane, within its group, whose key goes first among those that have one. Partners in the tournament put the same
// question to the comparator, so they agree even if it is no strict weak order.
Value<u32> lane_of_first_key(AnyValue key, const Value<bool>& present, const Comparator& less, u32 ways) {
  AnyValue lane = select(present, lane_index() % ways, ways);
  for (u32 distance = 1; distance < ways; distance *= 2) {
    const AnyValue other_key = shuffle_xor(key, distance);
    const AnyValue other_lane = shuffle_xor(lane, distance);
    const Value<bool> is_later = (lane_index() & distance) != 0;
    const AnyValue early_key = select(is_later, other_key, key);
    const AnyValue late_key = select(is_later, key, other_key);
    const AnyValue early_lane = select(is_later, other_lane, lane);
    const AnyValue late_lane = select(is_later, lane, other_lane);
    const Value<bool> late_wins = late_lane != ways && (early_lane == ways || less(late_key, early_key));
    key = select(late_wins, late_key, early_key);
    lane = select(late_wins, late_lane, early_lane);
  }
  return lane;
}

}  // namespace

Value<u64> split_two(const SortedRun& a, const SortedRun& b, const Value<u64>& rank, const Comparator& less,
                     u32 lanes) {
  return first_failing(rank - min(rank, b.size), min(rank, a.size), lanes, [&](const Value<u64>& probe) -> Value<bool> {
    const AnyValue own = a.key(probe);
    const AnyValue opposite = b.key(rank - 1 - probe);
    return !less(opposite, own);
  });
}

// Look `step` records ahead in every run. Fewer than `ways * (step - 1) + 1` records precede the first of those keys,
// so while that many are still wanted, its run's `step` records are among them. Steps are powers of two, so that
// searches for nearby ranks read the same keys, and a lane reads again only if its probe has moved.
Value<u64> split_narrowly(const RunKeys& own, const Value<u64>& rank, const Comparator& less, u32 ways) {
  Var<u64> taken = 0;
  Var<u64> wanted = rank;
  Var<u64> probed = 0;
  AnyVar key = zero_of(own.layout);
  while_ (vote_any(wanted != 0)) {
    const Value<u64> step = bit_floor((wanted + (ways - 1)) / ways);
    const Value<u64> probe = taken + step;
    const Value<bool> present = step != 0 && probe <= own.size;
    if_ (present && probe != probed) {
      key = own.key(probe - 1);
      probed = probe;
    }
    const Value winner = lane_of_first_key(key, present, less, ways);
    taken = select(winner == lane_index() % ways, probe, taken);
    wanted -= step;
  }
  return taken;
}

}  // namespace ptxx::algorithms
