#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "dsl/maths/measurement.hpp"
#include "support/device.hpp"

namespace ptxx::maths_test {
namespace {

void judge(const Function& function, const Format& format, const Worst& worst, double allowed, std::string_view how) {
  const std::string line = fmt::format("{:15} {:4} {:17} {:.3f} ulp at {:a}, {:a}, giving {:a}", function.name,
                                       name_of(format.scalar), how, worst.ulps, worst.x, worst.y, worst.found);
  if (requested_samples()) { fmt::print("{}\n", line); }
  INFO(line);
  CHECK(worst.ulps <= allowed);
}

constexpr KernelOptions contracted{.contract = true};

bool changes_with_contract(const Function& function, Scalar scalar) {
  return kernel_of(function.on_device, scalar, contracted).ptx(sm_90) !=
         kernel_of(function.on_device, scalar).ptx(sm_90);
}

// The f32 input on which the f32 function and the f64 function differ most, among each thread's share of all 2^32.
Inputs hardest_floats(DeviceFunction function, const KernelOptions& options) {
  const auto search = kernel("search", options, [=](Global<f64> hardest) {
    Var<f64> worst = -1.0;
    Var<f32> worst_input;
    for (const Value bits : grid_stride(u64{1} << 32)) {
      const Value x = bit_cast<f32>(convert<u32>(bits));
      const Value<f64> expected = function(convert<f64>(x), x);
      const Value<f64> found = function(x, x);
      const Value miss = fabs(clamp(found, -0x1p128, 0x1p128) - clamp(expected, -0x1p128, 0x1p128));
      const Value wrong_kind =
          isnan(found) != isnan(expected) || (!isnan(found) && signbit(found) != signbit(expected));
      const Value error = select(wrong_kind, 1e30, ldexp(miss, 23 - clamp(ilogb(expected), -126, 127)));
      if_ (error > worst) {
        worst = error;
        worst_input = x;
      }
    }
    hardest[global_index()] = worst_input;
  });
  constexpr std::size_t blocks = 528;
  constexpr std::size_t threads = 256;
  Stream stream{test_device()};
  Buffer<f64> hardest = stream.allocate<f64>(blocks * threads);
  stream.launch(search, {.grid = blocks, .block = threads}, hardest);
  return {stream.download(hardest), Numbers(hardest.size())};
}

TEST_CASE("f32 and f64 functions stay within their stated errors") {
  for (const Function& function : accurate_functions()) {
    for (const Format& format : {f32_format, f64_format}) {
      const Worst worst = worst_error(function, format, requested_samples().value_or(3000));
      judge(function, format, worst, function.allowed_ulps, "sampled");
      if (changes_with_contract(function, format.scalar)) {
        judge(function, format, worst_error(function, format, requested_samples().value_or(3000), contracted),
              function.allowed_ulps, "sampled, contract");
      }
    }
  }
}

TEST_CASE("16-bit functions round the f32 result") {
  for (const Function& function : accurate_functions()) {
    for (const Format& format : {f16_format, bf16_format}) {
      const Worst worst = worst_error(function, format, requested_samples() ? 1 << 17 : 200);
      judge(function, format, worst, std::min(function.allowed_ulps, 0.501), "sampled");
    }
  }
}

TEST_CASE("no f32 input at all exceeds the stated error") {
  if (test_device().is_simulator() || !requested_samples()) { SKIP("needs a GPU and PTXX_MATHS_SAMPLES"); }
  for (const Function& function : accurate_functions()) {
    if (function.operands != 1 || function.allowed_ulps == 0) { continue; }
    const auto search = [&](const KernelOptions& options, std::string_view how) {
      const AnyKernel kernel = kernel_of(function.on_device, Scalar::f32, options);
      const Worst worst = worst_among(function, f32_format, kernel, hardest_floats(function.on_device, options));
      judge(function, f32_format, worst, function.allowed_ulps, how);
    };
    DYNAMIC_SECTION(function.name) {
      search({}, "all");
      if (changes_with_contract(function, Scalar::f32)) { search(contracted, "all, contract"); }
    }
  }
}

TEST_CASE("the GPU and the simulator give the same bits") {
  if (test_device().is_simulator()) { SKIP("needs a GPU"); }
  const Device simulator = Device::simulator();
  const auto same = [](double a, double b) {
    return std::bit_cast<u64>(a) == std::bit_cast<u64>(b) || (std::isnan(a) && std::isnan(b));
  };
  for (const Function& function : accurate_functions()) {
    for (const Format& format : {f32_format, f64_format}) {
      const AnyKernel kernel = kernel_of(function.on_device, format.scalar);
      for (const Inputs& inputs :
           {boundary_inputs(format, function.operands), random_inputs(format, function, 5000, 1)}) {
        CAPTURE(function.name, format.digits);
        CHECK(
            std::ranges::equal(results_of(kernel, inputs, test_device()), results_of(kernel, inputs, simulator), same));
      }
    }
  }
}

TEST_CASE("the contract option changes only the functions that start from an estimate") {
  const auto changed = [](Scalar scalar) {
    std::vector<std::string_view> names;
    for (const Function& function : accurate_functions()) {
      if (changes_with_contract(function, scalar)) { names.emplace_back(function.name); }
    }
    return names;
  };
  CHECK(changed(Scalar::f32) == std::vector<std::string_view>{"rsqrt", "cbrt", "exp", "exp2", "tanh", "erf"});
  CHECK(changed(Scalar::f64) == std::vector<std::string_view>{"rsqrt"});
}

TEST_CASE("the error measure notices each way of being wrong") {
  const double infinity = std::numeric_limits<double>::infinity();
  CHECK(f32_format.ulps_between(1 + 0x3p-23, 1) == 3);
  CHECK(f32_format.ulps_between(0x1p-148, 0x1p-149) == 1);
  CHECK(f32_format.ulps_between(infinity, 0x1p127) == 0x1p23);
  CHECK(f32_format.ulps_between(-0.0, 0) == infinity);
  CHECK(f32_format.ulps_between(std::nan(""), 1) == infinity);
  CHECK(f64_format.ulps_between(std::numeric_limits<double>::max(), infinity) == infinity);
}

}  // namespace
}  // namespace ptxx::maths_test
