// Kernels as a user would write them in CUDA C++. The language's benchmark has each in the DSL, line for line.
#pragma once

#include "peers.hpp"

namespace peers {

/// The side of a tile, and of a block, in `multiply_matrices`.
inline constexpr int tile_side = 32;

/// Square matrices, whose side is a multiple of `tile_side`. f32.
Peer multiply_matrices(Array a, Array b, Array out, int side);
/// Each block of 256 threads passes `barriers` grid barriers, and stores how many. u32.
Peer grid_barriers(Array out, int barriers);

}  // namespace peers
