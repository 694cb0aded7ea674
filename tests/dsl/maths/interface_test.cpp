#include <catch2/catch_test_macros.hpp>
#include <cmath>

#include "dsl/maths/measurement.hpp"
#include "support/assembler.hpp"
#include "support/device.hpp"
#include "support/errors.hpp"

// As in a user's file, where the C library's functions and ours are both in view.
namespace maths_user {

using namespace ptxx;

TEST_CASE("host calls still reach the C library") {
  CHECK(sqrt(4.0) == 2.0);
  CHECK(pow(2, 10) == 1024.0);
  CHECK(ldexp(1.5, 2) == 6.0);
  int exponent = 0;
  CHECK(frexp(8.0, &exponent) == 0.5);
  using std::isnan;
  CHECK_FALSE(isnan(1.0F));
}

template <class T>
Value<T> some();

static_assert(std::same_as<ValueType<decltype(exp(some<f32>()))>, f32>);
static_assert(std::same_as<ValueType<decltype(exp(some<f16>()))>, f16>);
static_assert(std::same_as<ValueType<decltype(sqrt(some<u8>()))>, f64>);
static_assert(std::same_as<ValueType<decltype(pow(some<f32>(), 2))>, f64>);
static_assert(std::same_as<ValueType<decltype(pow(2.0F, some<f32>()))>, f32>);
static_assert(std::same_as<ValueType<decltype(hypot(some<f32>(), some<f64>()))>, f64>);
static_assert(std::same_as<ValueType<decltype(lerp(0.0, some<f32>(), some<f64>()))>, f64>);
static_assert(std::same_as<ValueType<decltype(ldexp(some<f32>(), 3))>, f32>);
static_assert(std::same_as<ValueType<decltype(clamp(some<i32>(), 0, 9))>, i32>);
static_assert(std::same_as<ValueType<decltype(ilogb(some<f64>()))>, i32>);
static_assert(std::same_as<ValueType<decltype(isnan(some<bf16>()))>, bool>);
static_assert(std::same_as<decltype(fast::sincos(some<f32>()).cos), Value<f32>>);

}  // namespace maths_user

namespace ptxx::maths_test {
namespace {

Numbers computed(DeviceFunction function, Scalar scalar, const Numbers& xs, Numbers ys = {}) {
  ys.resize(xs.size());
  return results_of(kernel_of(function, scalar), {xs, ys}, test_device());
}

#define ON_DEVICE(...) [](const AnyValue& x, [[maybe_unused]] const AnyValue& y) -> AnyValue { return __VA_ARGS__; }

TEST_CASE("results that a float can hold come out exactly") {
  for (const Scalar scalar : {Scalar::f32, Scalar::f64}) {
    CHECK(computed(ON_DEVICE(pow(x, y)), scalar, {2, 10, 3, -7, 49, 0.5}, {10, 7, 15, 3, 0.5, -100}) ==
          Numbers{1024, 1e7, 14348907, -343, 7, 0x1p100});
    CHECK(computed(ON_DEVICE(pow(x, 2.0F)), scalar, {-3, 0.5}) == Numbers{9, 0.25});
    CHECK(computed(ON_DEVICE(cbrt(x)), scalar, {27, -1000, 0x1p-147}) == Numbers{3, -10, 0x1p-49});
    CHECK(computed(ON_DEVICE(exp2(x)), scalar, {0, 127, -149}) == Numbers{1, 0x1p127, 0x1p-149});
    CHECK(computed(ON_DEVICE(log2(x)), scalar, {1, 8, 0x1p-149}) == Numbers{0, 3, -149});
    CHECK(computed(ON_DEVICE(log10(x)), scalar, {10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10}) ==
          Numbers{1, 2, 3, 4, 5, 6, 7, 8, 9, 10});
    CHECK(computed(ON_DEVICE(hypot(x, y)), scalar, {3, 0x5p120}, {4, 0xcp120}) == Numbers{5, 0xdp120});
  }
}

TEST_CASE("integers are computed as f64") {
  CHECK(computed(ON_DEVICE(sqrt(x)), Scalar::i32, {2}) == Numbers{std::sqrt(2.0)});
  CHECK(computed(ON_DEVICE(ldexp(1.0F, x)), Scalar::u64, {3, 0x1p40}) == Numbers{8, HUGE_VAL});
}

TEST_CASE("neighbours, signs and classes are those of the operand's own type") {
  for (const Format& format : {f16_format, bf16_format, f32_format, f64_format}) {
    CAPTURE(name_of(format.scalar));
    const auto least = static_cast<double>(format.spacing(0));
    const auto step = static_cast<double>(format.spacing(1));
    const double normal = std::ldexp(1.0, 1 - format.max_exponent);
    const double most = std::ldexp(2 - step, format.max_exponent);
    CHECK(computed(ON_DEVICE(nextafter(x, y)), format.scalar, {1, 1, -1, 0, -0.0, most, -HUGE_VAL, 3},
                   {2, 0, 0, -1, 1, HUGE_VAL, 0, 3}) ==
          Numbers{1 + step, 1 - step / 2, step / 2 - 1, -least, least, HUGE_VAL, -most, 3});
    CHECK(computed(ON_DEVICE(isnan(nextafter(x, y))), format.scalar, {NAN, 1}, {1, NAN}) == Numbers{1, 1});
    CHECK(computed(ON_DEVICE(isnormal(x)), format.scalar, {0, normal - least, -normal, most, HUGE_VAL, NAN}) ==
          Numbers{0, 0, 1, 1, 0, 0});
    CHECK(computed(ON_DEVICE(signbit(x)), format.scalar, {0, -0.0, 2, -HUGE_VAL}) == Numbers{0, 1, 0, 1});
    CHECK(computed(ON_DEVICE(ilogb(x)), format.scalar, {1, -10, least, 0, NAN, HUGE_VAL}) ==
          Numbers{0, 3, std::logb(least), -0x1p31, -0x1p31, 0x1p31 - 1});
  }
}

TEST_CASE("clamp keeps its operands' type, and lerp is exact at its ends") {
  CHECK(computed(ON_DEVICE(clamp(x, -1, y)), Scalar::i32, {-5, 0, 5}, {2, 2, 2}) == Numbers{-1, 0, 2});
  CHECK(computed(ON_DEVICE(clamp(3, 1, x)), Scalar::i32, {2, 4}) == Numbers{2, 3});
  CHECK(computed(ON_DEVICE(isnan(clamp(x, 0.0F, 1.0F))), Scalar::f32, {NAN}) == Numbers{1});
  const Numbers from{0.1, 1e300, -1.5e308, 0, 0.3, -7};
  const Numbers to{0.7, 1e-300, 1.5e308, -4, 0.3, -1e-20};
  CHECK(computed(ON_DEVICE(lerp(x, y, 0.0)), Scalar::f64, from, to) == from);
  CHECK(computed(ON_DEVICE(lerp(x, y, 1.0)), Scalar::f64, from, to) == to);
  CHECK(computed(ON_DEVICE(lerp(x, y, 0.25)), Scalar::f64, {2, 10, -0x1p1023}, {10, 2, 0x1p1023}) ==
        Numbers{4, 8, -0x1p1022});
  CHECK(computed(ON_DEVICE(lerp(x, y, 2.0)), Scalar::f64, {2, 10, -1}, {10, 2, 1}) == Numbers{18, -6, 3});
}

TEST_CASE("functions with branches, loops and tables may stand in select") {
  const auto choose = kernel("choose", [](Global<const f32> in, Global<f32> out) {
    const Value x = in[thread_index()];
    const auto [sine, cosine] = sincos(x);
    out[thread_index()] = select(x < 1.0F, exp(x), 0.0F) + select(x > 1.0F, fmod(x, 3.0F), cos(x) - cosine) +
                          select(x > 9.0F, sin(in[thread_index()]), sine) * 0.0F;
  });
  Stream stream{test_device()};
  Buffer<f32> out = stream.allocate<f32>(2);
  stream.launch(choose, {.grid = 1, .block = 2}, stream.upload(std::vector{0.0F, 0x1p101F}), out);
  CHECK(stream.download(out) == std::vector{1.0F, 2.0F});
}

TEST_CASE("maths is attributed to the line that calls it") {
  for (const Function& function : accurate_functions()) {
    CHECK(kernel_of(function.on_device, Scalar::f64).ptx(sm_90).find("dsl/src") == std::string::npos);
  }
}

TEST_CASE("dynamically typed misuse is a tracing error") {
  const auto refused = [](DeviceFunction function, const char* sentence) {
    CHECK_THROWS_MATCHES(kernel_of(function, Scalar::f32).ptx(sm_90), Error,
                         is_error(ErrorKind::trace, "interface_test.cpp:", sentence));
  };
  refused(ON_DEVICE(pow(x, 0.1)), "write 0.1f");
  refused(ON_DEVICE(ldexp(x, y)), "must be an integer");
  refused(ON_DEVICE(fmod(convert(x, Scalar::f16), convert(y, Scalar::bf16))), "no common type");
  refused(ON_DEVICE(sin(bit_cast(x, layout_of<std::array<f16, 2>>()))), "needs scalars");
}

TEST_CASE("every function assembles for the oldest and newest targets, with constant operands too") {
  const auto everything = kernel("everything", [](Global<f64> out) {
    const Value<f64> given = out[0];
    for (int index = 0; const Function& function : accurate_functions()) {
      for (const AnyValue& x : {AnyValue{convert<bf16>(given)}, AnyValue{0.5F}, AnyValue{0.5}}) {
        out[index++] = convert<f64>(function.on_device(x, x));
      }
    }
  });
  check_assembles(everything.ptx(sm_75));
  check_assembles(everything.ptx(sm_120));
}

#undef ON_DEVICE

}  // namespace
}  // namespace ptxx::maths_test
