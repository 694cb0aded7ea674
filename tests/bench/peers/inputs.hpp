// Seeded benchmark inputs, made on the device.
#pragma once

#include "array.hpp"

#include <array>
#include <string>
#include <vector>

namespace peers {

/// How values are spread over `[0, range)`.
enum class Distribution : std::uint8_t {
  uniform,       ///< Floats with no `range` are in [0, 1).
  normal,        ///< Around the middle of the range. Floats with no `range` have mean 0 and deviation 1.
  zipf,          ///< `floor(range^u) - 1` for uniform `u`.
  few_distinct,  ///< `period` (16) values, spread over the range.
  small,         ///< Uniform 20-bit numbers, however wide the type.
  timestamps,    ///< A large base that advances with the index, a little out of order.
  morton,        ///< Interleaved coordinates of points that gather in blobs in a cube.
  clusters,      ///< `period` (16) narrow, dense stretches of the range.
  periodic,      ///< A ramp over the range that restarts every `period` (4096) elements.
  sorted,        ///< Rising over the range, by uneven steps.
  reversed,      ///< The same, falling.
  constant,
  runs,         ///< `index / period` (8).
  counting,     ///< The index.
  permutation,  ///< Every index once. With a `period`, each stays within its aligned window of that many.
};

/// The distributions on which a sort must keep its lead.
inline constexpr std::array sort_distributions{
    Distribution::uniform,  Distribution::normal,     Distribution::zipf,     Distribution::few_distinct,
    Distribution::small,    Distribution::timestamps, Distribution::morton,   Distribution::clusters,
    Distribution::periodic, Distribution::sorted,     Distribution::reversed, Distribution::constant};

/// The distribution in words, such as "few distinct".
std::string name_of(Distribution distribution);

/// What `generate` makes. Zero stands for a default: the type's whole range, and the period in brackets above.
struct Pattern {
  Distribution distribution = Distribution::uniform;
  std::uint64_t range = 0;
  std::uint64_t period = 0;
  std::uint64_t seed = 1;
};

/// Fills an array of integers, f32 or f64. The same pattern, type and length give the same values.
void generate(StreamHandle stream, Array out, Pattern pattern);

/// How long segments are.
struct SegmentShape {
  enum class Kind : std::uint8_t {
    fixed,   ///< All have `length` elements.
    up_to,   ///< Uniform from 1 to `length`.
    pareto,  ///< Pareto with shape 1.1, from 4 to `length`.
  };

  Kind kind;
  std::uint32_t length;
};

/// From millions of tiny segments to a few huge ones, and both at once.
inline constexpr std::array<SegmentShape, 8> segment_shapes{{{SegmentShape::Kind::up_to, 16},
                                                             {SegmentShape::Kind::fixed, 32},
                                                             {SegmentShape::Kind::up_to, 256},
                                                             {SegmentShape::Kind::fixed, 1024},
                                                             {SegmentShape::Kind::up_to, 8192},
                                                             {SegmentShape::Kind::fixed, 131072},
                                                             {SegmentShape::Kind::fixed, 1 << 23},
                                                             {SegmentShape::Kind::pareto, 1 << 22}}};

/// The shape in words, such as "1 to 256".
std::string name_of(SegmentShape shape);

/// Host offsets, from 0 to `elements`, of segments of this shape. The last segment is cut short to fit.
/// CUB's time for a Pareto shape follows the longest segment. The default seed is kind to it: 1.5 million of 2^26.
std::vector<std::uint32_t> segment_offsets(SegmentShape shape, std::uint32_t elements, std::uint64_t seed = 14);

}  // namespace peers
