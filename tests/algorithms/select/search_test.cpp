#include <ptxx/algorithms/search/search.hpp>

#include "algorithms/select/cases.hpp"

namespace ptxx::selection {
namespace {

constexpr FindTuning many_rounds{.threads = 32, .rows = 2, .blocks_per_multiprocessor = 1};

template <class T>
void check_searches(const Stream& stream, std::size_t n) {
  CAPTURE(n, sizeof(T));
  const std::vector<T> values = random_vector<T>(n, n, -100, 120);
  const Margined in{stream, values, n % 3};
  const auto position = [&](auto found) { return static_cast<u64>(found - values.begin()); };
  CHECK(arg_min(stream, in.span()) == position(std::min_element(values.begin(), values.end())));
  CHECK(arg_max(stream, in.span()) == position(std::max_element(values.begin(), values.end())));
  const auto is_high = [](auto x) { return x > 118; };
  CHECK(find_if(stream, in.span(), is_high) == position(std::find_if(values.begin(), values.end(), is_high)));
  CHECK(count_if(stream, in.span(), is_high) == kept(values, is_high).size());
}

TEST_CASE("searches agree with the standard library") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(values({FindTuning{}, many_rounds}))};
  for (const std::size_t n : sizes) {
    check_searches<i8>(stream, n);
    check_searches<f64>(stream, n);
  }
}

TEST_CASE("find_if gives the first of many, or the length") {
  const Stream stream{test_device()};
  const WithTuning tuning{many_rounds};
  for (const u32 least : {0U, 255U, 256U, 40'000U, 99'999U, 100'000U}) {
    CHECK(find_if(stream, counting<u32>(100'000), [&](Value<u32> x) { return x >= argument(least); }) == least);
  }
  CHECK(find_if(stream, counting<u64>(u64{1} << 50), [](Value<u64> x) { return x == 5000; }) == 5000);
  CHECK(count_if(stream, counting<u32>(9), [](Value<u32> x) { return x & 2; }) == 4);
}

TEST_CASE("the first NaN wins, and zeros of both signs tie") {
  const Stream stream{test_device()};
  std::vector<f32> values(9000, 0.0F);
  values[5] = values[7000] = -0.0F;
  CHECK(arg_min(stream, stream.upload(values)) == 0);
  values[1] = -std::numeric_limits<f32>::infinity();
  values[4099] = values[4100] = values[8999] = std::numeric_limits<f32>::quiet_NaN();
  const Buffer<f32> in = stream.upload(values);
  CHECK(arg_min(stream, in) == 4099);
  CHECK(arg_max(stream, mapped(in, [](Value<f32> x) { return convert<f16>(x); })) == 4099);
}

}  // namespace
}  // namespace ptxx::selection
