// What the reductions and scans of a block share: its warps, and how they pass values to each other.
#pragma once

#include <ptxx/collectives/operators.hpp>

namespace ptxx::collectives {

// The warps in the declared block. `user` names the collective, for the error if there is no such block.
u32 warp_count(std::string_view user);

// Whether one instruction reduces a warp's values of this type.
bool has_redux(const Combine& op, Layout layout);

// Combines the values of the first `lanes` lanes, which are at most `most_lanes` and all exist, in every lane.
AnyValue reduce_lanes(const Value<u32>& lanes, u32 most_lanes, AnyValue value, const Combine& op);

// Whether the block's last warp has too few lanes to hold one value for each warp.
bool last_warp_is_short(u32 warps);

// Every warp's value in shared memory, after a barrier. The caller has a `SharedScope`.
AnyPointer share_among_warps(const AnyValue& warp_value, u32 warps);

}  // namespace ptxx::collectives
