#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/permute/strategies.hpp"

namespace ptxx {
namespace {

template <class T, class Op, class OnHost>
void check_scatter_reduce(const std::vector<T>& values, const std::vector<u32>& indices, std::vector<T> expected, Op op,
                          OnHost on_host) {
  CAPTURE(values.size(), expected.size(), sizeof(T), builtin_of<Op>);
  const Stream stream{test_device()};
  const Margined out{stream, expected, 1};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (indices[i] < expected.size()) expected[indices[i]] = static_cast<T>(on_host(expected[indices[i]], values[i]));
  }
  scatter_reduce(stream, stream.upload(values), stream.upload(indices), out.span(), op, {.ignore_bad_indices = true});
  CHECK(first_difference(out.download(), expected) == -1);
}

template <class T, class Op, class OnHost>
void check_with_random_values(Op op, OnHost on_host) {
  check_scatter_reduce(random_vector<T>(7001, 1), crowded_indices(7001, 5100, 6), random_vector<T>(5000, 2), op,
                       on_host);
}

constexpr auto host_minimum = [](auto a, auto b) { return std::min(a, b); };
constexpr auto host_maximum = [](auto a, auto b) { return std::max(a, b); };

TEST_CASE("scatter_reduce combines into the output, directly and by windows") {
  for (const PartitionTuning& partition : {never_partition, eager_partition}) {
    const WithTuning tuning{partition};
    check_with_random_values<u32>(ops::plus, std::plus{});
    check_with_random_values<i32>(ops::minimum, host_minimum);
    check_with_random_values<i64>(ops::maximum, host_maximum);
    check_with_random_values<u32>(ops::bit_and, std::bit_and{});
    check_with_random_values<u64>(ops::bit_or, std::bit_or{});
    check_with_random_values<u32>(ops::bit_xor, std::bit_xor{});
    check_with_random_values<f64>(ops::minimum, host_minimum);
    // Small whole numbers add up exactly in any order.
    std::vector<f32> whole = random_vector<f32>(7001, 3, 1, 100);
    for (f32& value : whole) value = std::floor(value);
    check_scatter_reduce(whole, crowded_indices(7001, 5100, 6), std::vector<f32>(5000, 1), ops::plus, std::plus{});
  }
}

TEST_CASE("scatter_reduce combines runs of equal indices, with bad ones among them") {
  const WithTuning tuning{never_partition};
  const WithTuning direct{PermuteTuning{.threads = 64, .items = 3}};
  for (const u32 length : {2U, 3U, 31U, 5000U}) {
    std::vector<u32> indices(3001);
    for (u32 place = 0; place < indices.size(); ++place) indices[place] = place % 101 == 7 ? 9999 : place / length % 50;
    check_scatter_reduce(random_vector<u32>(3001, 1), indices, random_vector<u32>(50, 2), ops::plus, std::plus{});
    check_scatter_reduce(random_vector<f64>(3001, 1), indices, random_vector<f64>(50, 2), ops::minimum, host_minimum);
  }
}

TEST_CASE("scatter_reduce combines crowds of equal indices, among more strangers than its table holds") {
  const WithTuning tuning{never_partition};
  const WithTuning direct{PermuteTuning{.threads = 256, .items = 8}};
  for (const u32 crowds : {2U, 16U, 70U}) {
    std::vector<u32> indices = random_vector<u32>(5001, crowds, 0, 3100);
    for (u32 place = 0; place < indices.size(); ++place) indices[place] %= place % 3 == 0 ? 3100 : crowds;
    check_scatter_reduce(random_vector<u32>(5001, 1), indices, random_vector<u32>(3000, 2), ops::plus, std::plus{});
    check_scatter_reduce(random_vector<i64>(5001, 1), indices, random_vector<i64>(3000, 2), ops::bit_and,
                         std::bit_and{});
    check_scatter_reduce(random_vector<f32>(5001, 1), indices, random_vector<f32>(3000, 2), ops::maximum, host_maximum);
    constexpr f32 tiny = std::numeric_limits<f32>::denorm_min();
    check_scatter_reduce(std::vector(5001, tiny), indices, std::vector(3000, tiny), ops::plus, std::plus{});
    indices[4000] = 3000;
    for (u32& index : std::span{indices}.first(4000)) index %= 3000;
    const Stream stream{test_device()};
    scatter_reduce(stream, counting<u32>(5001), stream.upload(indices), stream.zeros<u32>(3000), ops::plus);
    CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "scatter_reduce").at(4000));
  }
}

TEST_CASE("scatter_reduce keeps subnormal sums, and propagates NaN") {
  constexpr f32 tiny = std::numeric_limits<f32>::denorm_min();
  check_scatter_reduce<f32>({tiny, tiny, 0, 1}, {0, 0, 1, 2}, {tiny, tiny, tiny}, ops::plus, std::plus{});
  const Stream stream{test_device()};
  const Buffer<f32> out = stream.zeros<f32>(1);
  scatter_reduce(stream, stream.upload(std::vector{1.0F, std::nanf(""), 2.0F}), stream.zeros<u8>(3), out, ops::maximum);
  CHECK(std::isnan(stream.download_value(out)));
}

TEST_CASE("scatter_reduce takes narrow elements and products") {
  check_with_random_values<u8>(ops::plus, std::plus{});
  check_with_random_values<i16>(ops::maximum, host_maximum);
  check_with_random_values<u32>(ops::multiplies, std::multiplies{});
}

TEST_CASE("scatter_reduce applies an operator that does not commute in the input's order") {
  for (const std::size_t n : {0U, 1U, 64U, 65U, 4096U, 9001U}) {
    for (const u32 range : {1U, 3U, 500U}) {
      check_scatter_reduce(random_affine_maps(n, n), random_vector<u32>(n, 1, 0, range), random_affine_maps(range, 2),
                           compose_affine, compose_affine);
    }
  }
}

TEST_CASE("scatter_reduce accumulates in the output's type, and halves in f32") {
  const Stream stream{test_device()};
  const Buffer<u8> zeros = stream.zeros<u8>(3000);
  const Buffer<i32> sum = stream.zeros<i32>(1);
  scatter_reduce(stream, stream.upload(std::vector<i8>(3000, 100)), zeros, sum, ops::plus);
  CHECK(stream.download_value(sum) == 300'000);
  const Buffer<f16> half = stream.zeros<f16>(1);
  scatter_reduce(stream, stream.upload(std::vector(3000, f16{1.0F})), zeros, half, ops::plus);
  CHECK(static_cast<f32>(stream.download_value(half)) == 3000);
}

TEST_CASE("scatter_reduce reports the first bad index on every path") {
  const Stream stream{test_device()};
  const Buffer<i32> indices = stream.upload(std::vector{1, 0, 2, -1});
  const Buffer<u32> out = stream.upload(std::vector{5U, 5U});
  scatter_reduce(stream, counting<u32>(4), indices, out, ops::plus);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "scatter_reduce").at(2));
  scatter_reduce(stream, counting<u32>(4), indices, out, ops::multiplies);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "scatter_reduce").at(2));
  CHECK(stream.download(out) == std::vector<u32>{6, 0});
  scatter_reduce(stream, counting<u32>(4), indices, out.subspan(0, 0), ops::multiplies);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "scatter_reduce").at(0));
}

}  // namespace
}  // namespace ptxx
