#include "sort_case.hpp"

namespace ptxx {
namespace {

// Loads the kernels of a sort and checks their launches, without the memory to run them.
void prepare_sort(const Device& device, Scalar key, u32 value_bytes, u64 count) {
  using algorithms::View;
  u64 address = 0;
  const auto column = [&](Layout element) -> algorithms::SortColumn {
    const View data = View::of_memory(element, {address += u64{1} << 40, count * element.size()});
    return {data, data};
  };
  std::vector columns{column(key)};
  if (value_bytes != 0) columns.push_back(column(Layout::opaque(value_bytes, 1)));
  device.prepare([&](Stream& stream) { algorithms::radix_sort(stream, "radix_sort", columns, {}); });
}

TEST_CASE("the usual tuning fits the shared memory of smaller GPUs") {
  for (const Target target : {sm_75, sm_80, sm_86}) {
    const Device device = Device::simulator({.target = target, .multiprocessors = 100, .memory = u64{1} << 40});
    for (const auto& [key, value_bytes] : {std::pair{Scalar::u32, 0U}, {Scalar::u64, 0U}, {Scalar::u64, 16U}}) {
      for (const u64 count : {4'000U, 200'000U, 100'000'000U, 800'000'000U}) {
        INFO(target.name() << ", " << count << " keys of " << name_of(key) << " with " << value_bytes
                           << "-byte values");
        CHECK_NOTHROW(prepare_sort(device, key, value_bytes, count));
      }
    }
  }
}

// Sorts a short input with the tuning that a longer one gets on some device.
SortStrategy check_as_if(const DeviceProperties& device, u64 count, const SortCase& test) {
  const auto bits = static_cast<u32>(test.options.end_bit.value_or(8 * size_of(test.key)));
  SortTuning tuning = sort_tuning(device, {count, size_of(test.key), test.value_bytes, bits, is_float(test.key)});
  tuning.fan_out = 2;
  const WithTuning chosen{tuning};
  check_sort(test);
  return tuning.strategy;
}

TEST_CASE("the tunings of sm_75 are right") {
  const DeviceProperties small = Device::simulator({.target = sm_75, .multiprocessors = 40}).properties();
  for (const u32 value_bytes : {0U, 4U}) {
    CHECK(check_as_if(small, 100'000'000, {Scalar::u64, value_bytes, Spread::zipf, 20'000}) ==
          SortStrategy::two_levels);
  }
}

TEST_CASE("the tunings on both sides of the switch from two levels to digits are right") {
  const DeviceProperties& device = test_device().properties();
  const u64 first = first_length_by_digits(device, {.value_bytes = 4});
  CHECK(check_as_if(device, first - 1, {Scalar::u32, 4, Spread::zipf, 40'000}) == SortStrategy::two_levels);
  CHECK(check_as_if(device, first, {Scalar::u32, 4, Spread::zipf, 30'000}) == SortStrategy::digits);
}

TEST_CASE("the tunings of large sorts are right on short inputs too") {
  if (test_device().compute_capability() != sm_90) SKIP("these are the tunings of sm_90");
  DeviceProperties large = test_device().properties();
  large.multiprocessors = 132;
  check_as_if(large, 1 << 24, {Scalar::u32, 0, Spread::zipf, 30'000});
  check_as_if(large, 1 << 28, {Scalar::u32, 0, Spread::uniform, 30'000});
  check_as_if(large, 1 << 28, {Scalar::u32, 4, Spread::clusters, 30'000});
  check_as_if(large, 1 << 28, {Scalar::u64, 4, Spread::pairs, 20'000});
  check_as_if(large, 1 << 28, {Scalar::u64, 4, Spread::uniform, 20'000, {.end_bit = 16}});
  check_as_if(large, 1 << 20, {Scalar::f64, 4, Spread::clusters, 20'000});
  // These passes leave ptxas no spare predicate, so they are the first that it would refuse.
  for (const Scalar key : {Scalar::u16, Scalar::f16}) check_as_if(large, 1 << 28, {key, 0, Spread::extremes, 30'000});
}

TEST_CASE("a tuning that cannot work is refused") {
  SortTuning tuning = tiny_tuning(SortStrategy::two_levels);
  SECTION("too few threads") {
    tuning.bucket_bits = 8;
    const WithTuning chosen{tuning};
    CHECK_THROWS_MATCHES(prepare_sort(test_device(), Scalar::u32, 0, 5000), Error,
                         is_error(ErrorKind::configuration, "SortTuning"));
  }
  SECTION("too much shared memory") {
    tuning.finish = {1024, 31};
    const WithTuning chosen{tuning};
    CHECK_THROWS_MATCHES(prepare_sort(test_device(), Scalar::u64, 0, 5000), Error,
                         is_error(ErrorKind::configuration, "shared"));
  }
}

}  // namespace
}  // namespace ptxx
