#include "dsl/maths/measurement.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <future>
#include <numbers>
#include <thread>

#include "support/device.hpp"
#include "support/inputs.hpp"

namespace ptxx::maths_test {
namespace {

constexpr double infinite = std::numeric_limits<double>::infinity();
constexpr Exact half_pi = std::numbers::pi_v<Exact> / 2;

Numbers special_values(const Format& format) {
  const Exact top = std::ldexp(1.0L, format.max_exponent);
  const Exact whole = std::ldexp(1.0L, format.digits);
  Numbers values{std::numeric_limits<double>::quiet_NaN()};
  for (const Exact value :
       std::initializer_list<Exact>{0, format.spacing(0), 3 * format.spacing(0), 2 / top, 0.25, 0.5, 1 - 1 / whole, 1,
                                    1.5, 2, 2.5, 3, 10, whole - 1, whole, 2 * top - format.spacing(top), infinite}) {
    values.insert(values.end(), {format.rounded(value), -format.rounded(value)});
  }
  return values;
}

std::vector<Exact> turning_points(const Format& format) {
  // The last two are the floats nearest to a multiple of pi/2, in each precision.
  std::vector<Exact> points{0x1p-40,
                            0.25,
                            0.5,
                            0.625,
                            0.75,
                            1,
                            1.5,
                            3,
                            4,
                            6,
                            10.5,
                            20,
                            27.5,
                            0x1p16,
                            0x1p26,
                            0x1p30,
                            0x1p55,
                            16367173 * 0x1p72,
                            6381956970095103 * 0x1p797};
  for (const int multiple : {1, 2, 3, 4, 29, 161, 355, 40'000, 1'000'000}) {
    points.insert(points.end(), {multiple * half_pi, multiple * half_pi / 2, multiple * std::log(2.0L) / 2});
  }
  const int top = format.max_exponent;
  for (const int exponent : {top - 3, top - 1, top + 1, top + 2, top + format.digits - 2, top + format.digits - 1}) {
    points.insert(points.end(), {exponent * 1.0L, exponent * std::log(2.0L), exponent * std::log10(2.0L)});
  }
  return points;
}

Exact with_any_sign(Random& random, Exact number) { return random.below(2) == 0 ? number : -number; }

Exact random_magnitude(Random& random, int lowest_exponent, int highest_exponent) {
  const Exact significand = 1 + std::ldexp(static_cast<Exact>(random.bits()), -64);
  return with_any_sign(random, std::ldexp(significand, random.between(lowest_exponent, highest_exponent)));
}

Exact random_operand(Random& random, const Format& format, const Function& function) {
  switch (random.below(8)) {
    case 0: return random_magnitude(random, 1 - format.max_exponent - format.digits, format.max_exponent);
    case 1: return random_magnitude(random, -format.digits, 32);
    case 2: return random_magnitude(random, -6, 9);
    case 3: return with_any_sign(random, 1 + random_magnitude(random, -format.digits, -2));
    case 4: return std::rint(random_magnitude(random, 0, 31)) * half_pi;
    default: return random.between<Exact>(function.low, function.high);
  }
}

void keep_worse(Worst& worst, const Worst& other) { worst = other.ulps > worst.ulps ? other : worst; }

}  // namespace

std::optional<std::size_t> requested_samples() {
  const char* text = std::getenv("PTXX_MATHS_SAMPLES");  // NOLINT(concurrency-mt-unsafe)
  return text == nullptr ? std::nullopt : std::optional<std::size_t>{std::stoull(text)};
}

Exact Format::spacing(Exact number) const {
  return std::ldexp(1.0L, std::clamp(std::ilogb(number), 1 - max_exponent, max_exponent) + 1 - digits);
}

double Format::rounded(Exact number) const {
  const Exact unit = spacing(number);
  const Exact nearest = std::rint(number / unit) * unit;
  return static_cast<double>(std::ilogb(nearest) > max_exponent ? nearest * infinite : nearest);
}

double Format::ulps_between(double found, Exact expected) const {
  if (std::isnan(found) || std::isnan(expected)) { return std::isnan(found) == std::isnan(expected) ? 0 : infinite; }
  if (std::signbit(found) != std::signbit(expected)) { return infinite; }
  if (expected == 0 || std::isinf(expected)) { return found == expected ? 0 : infinite; }
  const Exact overflow = std::ldexp(1.0L, max_exponent + 1);
  const Exact miss = std::fmin(std::fabs(Exact{found}), overflow) - std::fmin(std::fabs(expected), overflow);
  return static_cast<double>(std::fabs(miss) / spacing(expected));
}

Inputs boundary_inputs(const Format& format, int operands) {
  const Numbers specials = special_values(format);
  Inputs inputs;
  for (const double x : specials) {
    for (const double y : operands == 2 ? specials : Numbers{0}) {
      inputs.x.push_back(x);
      inputs.y.push_back(y);
    }
  }
  for (const Exact point : turning_points(format)) {
    for (int step = -1; step <= 1; ++step) {
      const double x = format.rounded(point + step * format.spacing(point));
      inputs.x.insert(inputs.x.end(), {x, -x});
      inputs.y.insert(inputs.y.end(), {0.75, 7});
    }
  }
  return inputs;
}

Inputs random_inputs(const Format& format, const Function& function, std::size_t count, u64 seed) {
  Random random{seed};
  Inputs inputs{Numbers(count), Numbers(count)};
  for (std::size_t index = 0; index < count; ++index) {
    const double x = inputs.x[index] = format.rounded(random_operand(random, format, function));
    if (function.operands == 1) { continue; }
    Exact y = random_operand(random, format, function);
    if (function.name == "pow" && index % 4 != 0) {
      // Powers whose results cover the whole range, which magnify the logarithm's error most.
      y = random.between(-1.2L, 1.1L) * format.max_exponent / std::log2(std::fabs(x));
      y = x < 0 ? std::rint(y) : y;
    }
    inputs.y[index] = format.rounded(y);
  }
  return inputs;
}

AnyKernel kernel_of(DeviceFunction function, Scalar scalar, const KernelOptions& options) {
  return kernel("maths", options, [=](Global<const f64> xs, Global<const f64> ys, Value<u64> count, Global<f64> out) {
    for (const Value index : grid_stride(count)) {
      const AnyValue x = convert(xs[index], scalar);
      const AnyValue y = convert(ys[index], scalar);
      out[index] = convert<f64>(function(x, y));
    }
  });
}

Numbers results_of(const AnyKernel& kernel, const Inputs& inputs, const Device& device) {
  constexpr std::size_t block = 128;
  Stream stream{device};
  const Buffer<f64> xs = stream.upload(inputs.x);
  const Buffer<f64> ys = stream.upload(inputs.y);
  Buffer<f64> out = stream.allocate<f64>(xs.size());
  stream.launch(kernel, {.grid = xs.size() / (8 * block) + 1, .block = block}, xs, ys, u64{xs.size()}, out);
  return stream.download(out);
}

Worst worst_among(const Function& function, const Format& format, const AnyKernel& kernel, const Inputs& inputs) {
  const Numbers results = results_of(kernel, inputs, test_device());
  Worst worst;
  for (std::size_t index = 0; index < results.size(); ++index) {
    const double x = inputs.x[index];
    const double y = inputs.y[index];
    keep_worse(worst, {format.ulps_between(results[index], function.reference(x, y)), x, y, results[index]});
  }
  return worst;
}

Worst worst_error(const Function& function, const Format& format, std::size_t count, const KernelOptions& options) {
  constexpr std::size_t batch = 1 << 15;
  const AnyKernel kernel = kernel_of(function.on_device, format.scalar, options);
  Worst worst = worst_among(function, format, kernel, boundary_inputs(format, function.operands));
  const std::size_t threads =
      std::clamp<std::size_t>(count / batch, 1, std::max(1U, std::thread::hardware_concurrency()));
  const auto share = [&](std::size_t thread) {
    Worst found;
    for (std::size_t first = thread * batch; first < count; first += threads * batch) {
      const Inputs inputs = random_inputs(format, function, std::min(batch, count - first), first + 1);
      keep_worse(found, worst_among(function, format, kernel, inputs));
    }
    return found;
  };
  std::vector<std::future<Worst>> shares;
  shares.reserve(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    shares.push_back(std::async(std::launch::async, share, thread));
  }
  for (std::future<Worst>& found : shares) { keep_worse(worst, found.get()); }
  return worst;
}

}  // namespace ptxx::maths_test
