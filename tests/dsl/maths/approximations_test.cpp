#include <fmt/core.h>

#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "dsl/maths/measurement.hpp"
#include "support/device.hpp"
#include "support/inputs.hpp"

namespace ptxx::maths_test {
namespace {

enum class Measure : u8 { relative, absolute };

struct Approximation {
  std::string_view name;
  DeviceFunction on_device;
  double (*reference)(double x, double y);
  f32 low;
  f32 high;
  Measure measure;
  double allowed;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FAST(call, reference, ...)                                                                       \
  Approximation {                                                                                        \
    #call, [](const AnyValue& x, [[maybe_unused]] const AnyValue& y) -> AnyValue { return fast::call; }, \
        [](double x, [[maybe_unused]] double y) { return reference; }, __VA_ARGS__                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

constexpr std::array approximations{
    FAST(sqrt(x), std::sqrt(x), 1, 4, Measure::relative, 2e-7),
    FAST(rsqrt(x), 1 / std::sqrt(x), 1, 4, Measure::relative, 2e-7),
    FAST(reciprocal(x), 1 / x, 1, 4, Measure::relative, 2e-7),
    FAST(divide(x, y), x / y, 1, 4, Measure::relative, 3e-7),
    FAST(exp2(x), std::exp2(x), -10, 10, Measure::relative, 3e-7),
    FAST(exp(x), std::exp(x), -10, 10, Measure::relative, 1e-6),
    FAST(exp10(x), std::pow(10, x), -4, 4, Measure::relative, 1e-6),
    FAST(log(x), std::log(x), 0.5, 2, Measure::absolute, 4e-7),
    FAST(log2(x), std::log2(x), 0.5, 2, Measure::absolute, 4e-7),
    FAST(log10(x), std::log10(x), 0.5, 2, Measure::absolute, 2e-7),
    FAST(pow(x, y), std::pow(x, y), 0.5, 2, Measure::relative, 1e-6),
    FAST(sin(x), std::sin(x), -3.14F, 3.14F, Measure::absolute, 7e-7),
    FAST(sincos(x).cos, std::cos(x), -3.14F, 3.14F, Measure::absolute, 7e-7),
    FAST(tan(x), std::tan(x), -1, 1, Measure::absolute, 2e-6),
    FAST(tanh(x), std::tanh(x), -10, 10, Measure::relative, 5e-4),
};

#undef FAST

double worst_miss(const Approximation& function, Scalar scalar, std::size_t count) {
  const auto spread = [&](u64 seed) {
    const std::vector<f32> numbers = random_vector<f32>(count, seed, function.low, function.high);
    return Numbers(numbers.begin(), numbers.end());
  };
  const Inputs inputs{spread(1), spread(2)};
  const Numbers results = results_of(kernel_of(function.on_device, scalar), inputs, test_device());
  double worst = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const double expected = function.reference(inputs.x[index], inputs.y[index]);
    const double miss = std::fabs((results[index] - expected) / (function.measure == Measure::relative ? expected : 1));
    if (std::isnan(miss)) { return miss; }
    worst = std::fmax(worst, miss);
  }
  return worst;
}

TEST_CASE("hardware approximations stay near the true values, and are accurate in f64") {
  for (const Approximation& function : approximations) {
    CAPTURE(function.name);
    const double worst = worst_miss(function, Scalar::f32, requested_samples() ? 1 << 20 : 500);
    if (requested_samples()) { fmt::print("fast::{:15} {:.2e}\n", function.name, worst); }
    CHECK(worst <= function.allowed);
    CHECK(worst_miss(function, Scalar::f64, 100) <= 1e-15);
  }
}

}  // namespace
}  // namespace ptxx::maths_test
