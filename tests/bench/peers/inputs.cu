#include "inputs.hpp"
#include "wrap.cuh"

#include <algorithm>
#include <cmath>

namespace peers {
namespace {

// A counter-based generator: each (seed, counter) gives 64 independent bits.
__host__ __device__ u64 random_bits(u64 seed, u64 counter) {
  u64 bits = counter * 0x9e3779b97f4a7c15 + seed * 0xd1342543de82ef95 + 1;
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93;
  return bits ^ (bits >> 32);
}

__host__ __device__ double unit_interval(u64 bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

__device__ double standard_normal(u64 bits) {
  return sqrt(-2 * log(1 - unit_interval(bits))) * cospi(2 * unit_interval(random_bits(0, bits)));
}

// A Feistel network is a bijection on an even number of bits. Repeating it until the result is below `size` makes it
// one on [0, size).
__device__ u64 shuffled(u64 index, u64 size, u64 seed) {
  const int half = (65 - __clzll(size - 1)) / 2;
  const u64 mask = (u64{1} << half) - 1;
  do {
    for (int round = 0; round < 4; ++round) {
      const u64 low = index & mask;
      index = (low << half) | ((index >> half) ^ (random_bits(seed * 4 + round, low) & mask));
    }
  } while (index >= size);
  return index;
}

struct Generator {
  Pattern pattern;  // With a range, always.
  u64 size;

  __device__ u64 period_or(u64 usual) const { return pattern.period != 0 ? pattern.period : usual; }
  __device__ u64 below_range(u64 fraction) const { return __umul64hi(fraction, pattern.range); }
  __device__ u64 clamped(double value) const { return ullmin(__double2ull_rz(value), pattern.range - 1); }
  __device__ u64 one_of(u64 choices, u64 bits) const { return random_bits(~pattern.seed, bits % choices); }

  // The position'th of `steps` values that rise over the range, each somewhere within its own step.
  __device__ u64 rising(u64 position, u64 steps, u64 bits) const {
    const u64 step = ~u64{0} / steps;
    return below_range(position * step + __umul64hi(bits, step));
  }

  __device__ u64 morton_code(u64 bits) const {
    constexpr int bits_per_axis = 21;
    constexpr u64 blobs = 64;
    u64 code = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double centre = 0.1 + 0.8 * unit_interval(random_bits(axis, one_of(blobs, bits)));
      const double place = centre + 0.02 * standard_normal(random_bits(axis, bits));
      const u64 cell = __double2ull_rz(place * (1 << bits_per_axis));
      for (int bit = 0; bit < bits_per_axis; ++bit) code |= ((cell >> bit) & 1) << (3 * bit + axis + 1);
    }
    return below_range(code);
  }

  __device__ u64 permuted(u64 index) const {
    const u64 window = period_or(size);
    const u64 first = index / window * window;
    return first + shuffled(index - first, window < size - first ? window : size - first, pattern.seed + first);
  }

  __device__ u64 operator()(u64 index) const {
    const u64 bits = random_bits(pattern.seed, index);
    const auto range = static_cast<double>(pattern.range);
    switch (pattern.distribution) {
      case Distribution::uniform: return below_range(bits);
      case Distribution::normal: return clamped(range / 2 + range / 16 * standard_normal(bits));
      case Distribution::zipf: return clamped(pow(range, unit_interval(bits)) - 1);
      case Distribution::few_distinct: return below_range(one_of(period_or(16), bits));
      case Distribution::small: return (bits >> 44) % pattern.range;
      case Distribution::timestamps: {
        const u64 tick = pattern.range > (u64{1} << 32) ? 1000 : 1;
        return (pattern.range / 11 + index * tick + bits % (4096 * tick)) % pattern.range;
      }
      case Distribution::morton: return morton_code(bits);
      case Distribution::clusters: return below_range(one_of(period_or(16), bits) ^ (bits >> 12));
      case Distribution::periodic: return rising(index % period_or(4096), period_or(4096), 0);
      case Distribution::sorted: return rising(index, size, bits);
      case Distribution::reversed: return rising(size - 1 - index, size, bits);
      case Distribution::constant: return below_range(one_of(1, bits));
      case Distribution::runs: return index / period_or(8);
      case Distribution::counting: return index;
      case Distribution::permutation: return permuted(index);
    }
    return 0;
  }
};

// Floats that are uniform or normal are not whole numbers; the other distributions are the integers', converted.
__device__ double floating_value(const Generator& generator, bool ranged, u64 index) {
  const Pattern& pattern = generator.pattern;
  const u64 bits = random_bits(pattern.seed, index);
  const double range = ranged ? static_cast<double>(pattern.range) : 1;
  if (pattern.distribution == Distribution::uniform) return range * unit_interval(bits);
  if (pattern.distribution != Distribution::normal) return static_cast<double>(generator(index));
  return ranged ? range / 2 + range / 16 * standard_normal(bits) : standard_normal(bits);
}

__global__ void generate_kernel(Array out, Generator generator, bool ranged) {
  const u64 index = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index >= out.size) return;
  if (out.type.kind == Type::Kind::floating) {
    const double value = floating_value(generator, ranged, index);
    if (out.type.bytes == 4) static_cast<float*>(out.data)[index] = __double2float_rz(value);
    if (out.type.bytes == 8) static_cast<double*>(out.data)[index] = value;
    return;
  }
  const u64 value = generator(index);
  if (out.type.bytes == 1) static_cast<u8*>(out.data)[index] = static_cast<u8>(value);
  if (out.type.bytes == 2) static_cast<u16*>(out.data)[index] = static_cast<u16>(value);
  if (out.type.bytes == 4) static_cast<u32*>(out.data)[index] = static_cast<u32>(value);
  if (out.type.bytes == 8) static_cast<u64*>(out.data)[index] = value;
}

u64 segment_length(SegmentShape shape, u64 bits) {
  switch (shape.kind) {
    case SegmentShape::Kind::fixed: return shape.length;
    case SegmentShape::Kind::up_to: return 1 + bits % shape.length;
    case SegmentShape::Kind::pareto: break;
  }
  return static_cast<u64>(std::min<double>(shape.length, 4 * std::pow(1 - unit_interval(bits), -1 / 1.1)));
}

}  // namespace

std::string name_of(Distribution distribution) {
  constexpr std::array names{"uniform",    "normal",   "Zipf",     "few distinct", "20-bit",
                             "timestamps", "Morton",   "clusters", "periodic",     "sorted",
                             "reversed",   "constant", "runs",     "counting",     "permutation"};
  return names.at(static_cast<std::size_t>(distribution));
}

void generate(StreamHandle stream, Array out, Pattern pattern) {
  if (out.size == 0) return;
  const bool ranged = pattern.range != 0;
  if (!ranged) pattern.range = out.type.bytes < 8 ? u64{1} << (out.type.bytes * CHAR_BIT) : UINT64_MAX;
  constexpr unsigned block = 256;
  const auto grid = static_cast<unsigned>((out.size + block - 1) / block);
  generate_kernel<<<grid, block, 0, stream>>>(out, Generator{pattern, out.size}, ranged);
  check(cudaGetLastError());
}

std::string name_of(SegmentShape shape) {
  if (shape.kind == SegmentShape::Kind::pareto) return "Pareto";
  return (shape.kind == SegmentShape::Kind::up_to ? "1 to " : "") + std::to_string(shape.length);
}

std::vector<u32> segment_offsets(SegmentShape shape, u32 elements, u64 seed) {
  std::vector<u32> offsets{0};
  while (offsets.back() < elements) {
    const u64 end = offsets.back() + segment_length(shape, random_bits(seed, offsets.size()));
    offsets.push_back(static_cast<u32>(std::min<u64>(end, elements)));
  }
  return offsets;
}

}  // namespace peers
