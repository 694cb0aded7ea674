// Times and compares through CUDA itself, so that neither rests on the code being measured.
#pragma once

#include "array.hpp"

#include <functional>
#include <optional>

namespace peers {

/// Overwrites L2 and waits, then gives the microseconds between two events around `call`.
double time_with_cold_cache(StreamHandle stream, const std::function<void()>& call);

/// The first position at which two arrays of one type and length differ. Floats may differ by `tolerance`, relative to
/// the smaller; with none, the bits must be equal.
std::optional<std::uint64_t> first_difference(StreamHandle stream, Array a, Array b, double tolerance = 0);

/// Memory from `cudaMalloc`, which no pool counts.
class Allocation {
 public:
  explicit Allocation(std::size_t bytes);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  [[nodiscard]] void* get() const { return data_; }

 private:
  void* data_ = nullptr;
};

}  // namespace peers
