// The pull of every body on every other. A block shares one tile of bodies at a time.
#pragma once

#include "../launching.hpp"

namespace samples {

struct alignas(16) Body {
  f32 x, y, z, mass;
};

struct Acceleration {
  f32 x, y, z;
};

inline constexpr u32 bodies_a_tile = 256;
/// Added to each squared distance, so that a body's pull on itself is zero, and close pairs stay finite.
inline constexpr f32 softening = 0.01f;

inline void add_pull(Var<Acceleration>& sum, Value<Body> own, Value<Body> other) {
  Value dx = other[&Body::x] - own[&Body::x];
  Value dy = other[&Body::y] - own[&Body::y];
  Value dz = other[&Body::z] - own[&Body::z];
  Value closeness = fast::rsqrt(fma(dx, dx, fma(dy, dy, fma(dz, dz, softening))));
  Value pull = (other[&Body::mass] * closeness) * (closeness * closeness);
  auto& [x, y, z] = sum;
  sum = {fma(dx, pull, x), fma(dy, pull, y), fma(dz, pull, z)};
}

inline void accelerate_kernel(Global<const Body> bodies, Global<Acceleration> out, Value<u32> n) {
  Shared<Body> tile = shared<Body>(bodies_a_tile);
  Value index = block_index(Axis::x) * bodies_a_tile + thread_index();
  Value own = bodies[min(index, n - 1)];
  Var<Acceleration> sum;

  for (Value first : range(0, n, bodies_a_tile)) {
    // Bodies without mass fill the last tile.
    Value source = first + thread_index();
    tile[thread_index()] = select(source < n, bodies[source], Body{});
    sync_block();
    for (Value other : range(bodies_a_tile)) { add_pull(sum, own, tile[other]); }
    sync_block();
  }
  if_ (index < n) { out[index] = sum; }
}

/// Each body's acceleration, in units in which the gravitational constant is 1.
inline void accelerate(const Stream& stream, Span<const Body> bodies, Span<Acceleration> out) {
  // Asking for only four blocks at once leaves registers to overlap several bodies' pulls.
  static const auto compiled = kernel("accelerate", {.block = bodies_a_tile, .min_blocks = 4}, accelerate_kernel);
  require_length("accelerate: out", out.size(), bodies.size());
  stream.launch(compiled, {.grid = parts_for(bodies.size(), bodies_a_tile)}, bodies, out, bodies.size());
}

}  // namespace samples
