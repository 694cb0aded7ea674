// Runs a maths function over many inputs of a float type, and finds its worst error.
#pragma once

#include <ptxx/runtime.hpp>

#include <vector>

#include "dsl/maths/functions.hpp"

namespace ptxx::maths_test {

// Numbers of any float type, which doubles hold exactly.
using Numbers = std::vector<double>;
using DeviceFunction = AnyValue (*)(const AnyValue& x, const AnyValue& y);

struct Inputs {
  Numbers x;
  Numbers y;
};

struct Format {
  Scalar scalar;
  int digits;
  int max_exponent;

  [[nodiscard]] double rounded(Exact number) const;
  // The distance between the floats around a number.
  [[nodiscard]] Exact spacing(Exact number) const;
  // Infinite for a wrong sign, and where a zero, an infinity or NaN is due and missing.
  [[nodiscard]] double ulps_between(double found, Exact expected) const;
};

inline constexpr Format f16_format{Scalar::f16, 11, 15};
inline constexpr Format bf16_format{Scalar::bf16, 8, 127};
inline constexpr Format f32_format{Scalar::f32, 24, 127};
inline constexpr Format f64_format{Scalar::f64, 53, 1023};

// PTXX_MATHS_SAMPLES asks for a long run, which prints what it measures.
std::optional<std::size_t> requested_samples();

// Special values, and both sides of the places where the algorithms change course.
Inputs boundary_inputs(const Format& format, int operands);
Inputs random_inputs(const Format& format, const Function& function, std::size_t count, u64 seed);

// Reads `f64`s, computes in `scalar`, and writes `f64`s.
AnyKernel kernel_of(DeviceFunction function, Scalar scalar, const KernelOptions& options = {});
Numbers results_of(const AnyKernel& kernel, const Inputs& inputs, const Device& device);

struct Worst {
  double ulps = 0;
  double x = 0;
  double y = 0;
  double found = 0;
};

Worst worst_among(const Function& function, const Format& format, const AnyKernel& kernel, const Inputs& inputs);
// Over the boundary inputs and `count` random ones, on the test device.
Worst worst_error(const Function& function, const Format& format, std::size_t count, const KernelOptions& options = {});

}  // namespace ptxx::maths_test
