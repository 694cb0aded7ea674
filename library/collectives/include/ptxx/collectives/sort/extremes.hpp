// The range of a block's codes.
#pragma once

#include <ptxx/dsl/values/value.hpp>

namespace ptxx::block {

/// The lowest and the highest of some codes, which are `u32` or `u64`.
struct Extremes {
  AnyValue lowest;
  AnyValue highest;
};

/// The extremes of a block of whole warps, given each thread's. It has a barrier.
Extremes reduce_extremes(const Extremes& own);

}  // namespace ptxx::block
