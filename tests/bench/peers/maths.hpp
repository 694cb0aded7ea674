// CUDA's maths functions, each in a loop that does little else.
#pragma once

#include "peers.hpp"

#include <string_view>

/// The `f32` functions that are timed.
#define PEERS_MATHS_FUNCTIONS(X) X(rsqrt) X(cbrt) X(exp) X(exp2) X(exp10) X(log) X(sin) X(tanh) X(erf)

namespace peers {

inline constexpr int maths_calls = 1024;
inline constexpr float maths_step = 1.0F / 512;

/// `out[i]` is the sum of the named function of `0.25 + i / 2^20`, and of further `maths_step`s from there. f32, and a
/// multiple of 256 of them.
Peer maths_sums(std::string_view function, Array out);

}  // namespace peers
