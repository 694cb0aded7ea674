// Exchanges among the lanes of a warp. Every lane in `lanes` that has not exited must make the same call.
#pragma once

#include <ptxx/dsl/intrinsics/ordering.hpp>
#include <ptxx/dsl/values/expression.hpp>

namespace ptxx {

/// Who takes part in a shuffle.
struct ShuffleOptions {
  /// A power of two. The warp acts as separate groups of this many lanes.
  u32 width = 32;
  /// A bit for each lane that makes the call.
  Value<u32> lanes = all_lanes;
};

namespace detail {

enum class Shuffle : u8 { index, up, down, butterfly };

namespace plain {

Handle shuffled(Shuffle mode, Handle value, Handle operand, const ShuffleOptions& options, Location where);
Handle redux(Operation operation, Handle value, Handle lanes, Location where);

}  // namespace plain
}  // namespace detail

#define PTXX_SHUFFLE(function, mode)                                                                                 \
  template <Operand X>                                                                                               \
  Value<ValueType<X>> function(X&& x, const Value<u32>& operand, const ShuffleOptions& options = {},                 \
                               Location where = Location::current()) {                                               \
    return {detail::Adopt{},                                                                                         \
            detail::shuffled(detail::Shuffle::mode, detail::evaluate(std::forward<X>(x)), operand, options, where)}; \
  }                                                                                                                  \
  template <DevicePointer P>                                                                                         \
  typename P::pointer_type function(const P& pointer, const Value<u32>& operand, const ShuffleOptions& options = {}, \
                                    Location where = Location::current()) {                                          \
    auto address = pointer.address();                                                                                \
    address.value = detail::shuffled(detail::Shuffle::mode, address.value, operand, options, where);                 \
    return {detail::Adopt{}, address};                                                                               \
  }

/// `x`, a pointer or a value of any type, as the given lane has it.
PTXX_SHUFFLE(shuffle, index)
/// `x` from that many lanes below. A lane with no such neighbour keeps its own.
PTXX_SHUFFLE(shuffle_up, up)
/// `x` from that many lanes above. A lane with no such neighbour keeps its own.
PTXX_SHUFFLE(shuffle_down, down)
/// `x` from the lane whose index differs in the given bits.
PTXX_SHUFFLE(shuffle_xor, butterfly)

#undef PTXX_SHUFFLE

/// The mask of the lanes whose condition holds.
Value<u32> ballot(detail::Tested condition, const Value<u32>& lanes = all_lanes, Location where = Location::current());
/// Whether any lane's condition holds.
Value<bool> vote_any(detail::Tested condition, const Value<u32>& lanes = all_lanes,
                     Location where = Location::current());
/// Whether every lane's condition holds.
Value<bool> vote_all(detail::Tested condition, const Value<u32>& lanes = all_lanes,
                     Location where = Location::current());
/// Whether the condition is the same in every lane.
Value<bool> vote_uniform(detail::Tested condition, const Value<u32>& lanes = all_lanes,
                         Location where = Location::current());
/// Whether `x` has the same bits in every lane.
Value<bool> match_all(const AnyValue& x, const Value<u32>& lanes = all_lanes, Location where = Location::current());
/// True in exactly one of the lanes, and the same one each time.
Value<bool> elect_one(const Value<u32>& lanes = all_lanes, Location where = Location::current());
/// The mask of the lanes that happen to be executing together now.
Value<u32> active_lanes(Location where = Location::current());
/// The mask of the lanes whose `x` has the same bits as this lane's.
Value<u32> match_any(const AnyValue& x, const Value<u32>& lanes = all_lanes, Location where = Location::current());
/// The mask of the lanes below this one.
detail::Computed<u32> lanes_below(Location where = Location::current());
/// The mask of the lanes above this one.
detail::Computed<u32> lanes_above(Location where = Location::current());

#define PTXX_REDUX(function, which)                                                                                \
  template <Operand X>                                                                                             \
  Value<ValueType<X>> function(X&& x, const Value<u32>& lanes = all_lanes, Location where = Location::current()) { \
    return {detail::Adopt{},                                                                                       \
            detail::redux(detail::Operation::which, detail::evaluate(std::forward<X>(x)), lanes, where)};          \
  }

/// The hardware's reductions of integers of up to 32 bits, from sm_80. `warp::reduce` works everywhere.
PTXX_REDUX(redux_add, add)
PTXX_REDUX(redux_min, min)
PTXX_REDUX(redux_max, max)
PTXX_REDUX(redux_and, bit_and)
PTXX_REDUX(redux_or, bit_or)
PTXX_REDUX(redux_xor, bit_xor)

#undef PTXX_REDUX

}  // namespace ptxx
