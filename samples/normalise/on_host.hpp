// Softmax and layer norm in double precision, to check the kernels against.
#pragma once

#include "layer_norm.hpp"

#include <cmath>

namespace samples {

/// Rounding to bf16 alone can be off by 2^-8 of a result.
inline constexpr f64 bf16_tolerance = 0.004;

inline std::vector<f64> softmax_on_host(const std::vector<bf16>& matrix, std::size_t length) {
  std::vector<f64> results(matrix.begin(), matrix.end());
  for (std::size_t start = 0; start < results.size(); start += length) {
    const std::span row{&results[start], length};
    f64 top = row[0];
    f64 sum = 0;
    for (const f64 x : row) { top = std::fmax(top, x); }
    for (const f64 x : row) { sum += std::exp(x - top); }
    for (f64& x : row) { x = std::exp(x - top) / sum; }
  }
  return results;
}

inline std::vector<f64> layer_norm_on_host(const std::vector<bf16>& matrix, const std::vector<bf16>& scales,
                                           const std::vector<bf16>& shifts) {
  const std::size_t length = scales.size();
  std::vector<f64> results(matrix.begin(), matrix.end());
  for (std::size_t start = 0; start < results.size(); start += length) {
    const std::span row{&results[start], length};
    f64 mean = 0;
    f64 variance = 0;
    for (const f64 x : row) { mean += x / static_cast<f64>(length); }
    for (const f64 x : row) { variance += (x - mean) * (x - mean) / static_cast<f64>(length); }
    for (std::size_t i = 0; i < length; ++i) {
      row[i] = (row[i] - mean) / std::sqrt(variance + variance_floor) * scales[i] + shifts[i];
    }
  }
  return results;
}

}  // namespace samples
