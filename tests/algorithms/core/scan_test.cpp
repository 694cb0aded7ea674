#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/scan/scan.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

// With these, short inputs reach the pipeline and its groups of tiles.
constexpr ScanTuning tiny_wave{.threads = 64, .rows = 2};
constexpr ScanTuning tiny_pipeline{.threads = 64, .rows = 2, .wave_tiles_per_multiprocessor = 0};

template <class T>
void check_sums(const Stream& stream) {
  for (const std::size_t n : {1U, 1000U, 40'003U, 70'001U}) {
    CAPTURE(n, sizeof(T));
    std::vector<T> values = random_vector<T>(n, n);
    const Margined in{stream, values, n == 1000 ? 3U : 0U};
    const Margined<T> out{stream, n, n == 1000 ? 1U : 0U};
    inclusive_scan(stream, in.span(), out.span());
    std::partial_sum(values.begin(), values.end(), values.begin(),
                     [](T a, T b) { return static_cast<T>(static_cast<u64>(a) + static_cast<u64>(b)); });
    CHECK(first_difference(out.download(), values) == -1);
  }
}

TEST_CASE("sums wrap in every integer type") {
  const Stream stream{test_device()};
  check_sums<i8>(stream);
  check_sums<u8>(stream);
  check_sums<i16>(stream);
  check_sums<u16>(stream);
  check_sums<i32>(stream);
  check_sums<u32>(stream);
  check_sums<i64>(stream);
  check_sums<u64>(stream);
}

TEST_CASE("a scan is right under each of the usual tunings, with small and with large elements") {
  const Stream stream{test_device()};
  const std::size_t multiprocessors = test_device().properties().multiprocessors;
  for (const std::size_t share : {1000U, 4000U, 8000U, 12'000U, 13'000U}) {
    std::vector<u64> maps = random_affine_maps(share * multiprocessors, share);
    const Margined data{stream, maps, 1};
    inclusive_scan(stream, data.span(), data.span(), compose_affine);
    std::inclusive_scan(maps.begin(), maps.end(), maps.begin(), compose_affine);
    CHECK(first_difference(data.download(), maps) == -1);
  }
  using Large = std::array<u64, 32>;
  std::vector<Large> records(300 * multiprocessors);
  for (std::size_t index = 0; index < records.size(); ++index) records[index].fill(index + 1);
  const Buffer<Large> data = stream.upload(records);
  inclusive_scan(stream, data, data, [](Value<Large> first, Value<Large>) { return first; });
  CHECK((stream.download(data) == std::vector(records.size(), records.front())));
}

TEST_CASE("scans fold from left to right, also in place") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(tiny_wave, tiny_pipeline)};
  constexpr u64 initial = u64{5} << 32 | 9;
  for (const std::size_t n : awkward_sizes()) {
    CAPTURE(n);
    const std::vector<u64> maps = random_affine_maps(n, n);
    std::vector<u64> expected(n);
    const Margined data{stream, maps, n % 2};
    const Margined<u64> out{stream, n};

    inclusive_scan(stream, data.span(), out.span(), compose_affine);
    std::inclusive_scan(maps.begin(), maps.end(), expected.begin(), compose_affine);
    CHECK(first_difference(out.download(), expected) == -1);

    exclusive_scan(stream, data.span(), data.span(), compose_affine, initial);
    std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), initial, compose_affine);
    CHECK(first_difference(data.download(), expected) == -1);
  }
}

TEST_CASE("a scan starts from a value, or from an element on the device") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(tiny_wave, tiny_pipeline)};
  constexpr u64 initial = u64{5} << 32 | 9;
  const std::vector<u64> maps = random_affine_maps(3001, 1);
  const Buffer<u64> in = stream.upload(maps);
  const Buffer<u64> out = stream.allocate<u64>(maps.size());
  std::vector<u64> expected(maps.size());

  inclusive_scan(stream, in.subspan(0, 1000), out.subspan(0, 1000), compose_affine, initial);
  inclusive_scan(stream, in.subspan(1000), out.subspan(1000), compose_affine, out.subspan(999, 1));
  std::inclusive_scan(maps.begin(), maps.end(), expected.begin(), compose_affine, initial);
  CHECK(first_difference(stream.download(out), expected) == -1);

  exclusive_scan(stream, in, out, compose_affine, in.subspan(7, 1));
  std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), maps[7], compose_affine);
  CHECK(first_difference(stream.download(out), expected) == -1);

  const Buffer<i16> narrow = stream.upload(std::vector<i16>{1, 2, 3});
  exclusive_scan(stream, narrow, narrow, ops::plus, stream.upload(std::vector{-5.0F}));
  CHECK(stream.download(narrow) == std::vector<i16>{-5, -4, -2});

  CHECK_THROWS_MATCHES(exclusive_scan(stream, in, out, ops::plus, out.subspan(0, 1)), Error,
                       is_error(ErrorKind::configuration, "overlaps"));
  CHECK_THROWS_MATCHES(inclusive_scan(stream, in, out, ops::plus, in), Error,
                       is_error(ErrorKind::length, "exactly one"));
}

TEST_CASE("each replay of a scan sees only its own tiles' totals, however many it has") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(tiny_wave, tiny_pipeline)};
  constexpr std::size_t most = 1500;
  const Buffer<u64> data = stream.allocate<u64>(most);
  const Buffer<u64> count = stream.allocate<u64>(1);
  const Graph graph = stream.capture([&] {
    for (int scan = 0; scan < 2; ++scan) { inclusive_scan(stream, first(data, count), data, compose_affine); }
  });
  for (const std::size_t n : {most, std::size_t{300}, std::size_t{0}, most - 1, most - 2}) {
    CAPTURE(n);
    std::vector<u64> maps = random_affine_maps(most, n);
    stream.upload(maps, data);
    stream.upload(std::vector<u64>{n}, count);
    stream.launch(graph);
    for (int scan = 0; scan < 2; ++scan) {
      std::inclusive_scan(maps.data(), maps.data() + n, maps.data(), compose_affine);
    }
    CHECK(first_difference(stream.download(data), maps) == -1);
  }
}

TEST_CASE("scans accumulate in the output's type") {
  const Stream stream{test_device()};
  const Buffer<i8> bytes = stream.upload(std::vector<i8>{100, 100, -100});
  const Buffer<i32> wide = stream.allocate<i32>(3);
  inclusive_scan(stream, bytes, wide);
  CHECK(stream.download(wide) == std::vector{100, 200, 100});
  exclusive_scan(stream, bytes, wide, ops::minimum, 1000);
  CHECK(stream.download(wide) == std::vector{1000, 100, 100});
  exclusive_scan(stream, bytes, bytes);
  CHECK(stream.download(bytes) == std::vector<i8>{0, 100, -56});

  const Buffer<f64> zeros = stream.upload(std::vector{-0.0, -0.0});
  inclusive_scan(stream, zeros, zeros);
  CHECK(first_difference(stream.download(zeros), {-0.0, -0.0}) == -1);
}

std::vector<f32> scanned_floats(const Device& device, const std::vector<f32>& values, std::size_t offset) {
  const Stream stream{device};
  const Margined data{stream, values, offset};
  inclusive_scan(stream, data.span(), data.span());
  return data.download();
}

TEST_CASE("a floating-point scan has the same bits at every offset and under every seed") {
  const WithTuning tuning{GENERATE(tiny_wave, tiny_pipeline)};
  const std::vector<f32> values = random_vector<f32>(GENERATE(3001U, 40'001U), 3);
  const std::vector<f32> aligned = scanned_floats(test_device(), values, 0);
  CHECK(std::abs(aligned.back() - std::accumulate(values.begin(), values.end(), 0.0)) < 1e-2);
  CHECK(first_difference(scanned_floats(test_device(), values, 1), aligned) == -1);
  CHECK(first_difference(scanned_floats(Device::simulator({.seed = 1}), values, 2),
                         scanned_floats(Device::simulator({.seed = 2}), values, 0)) == -1);
}

TEST_CASE("a scan refuses wrong lengths and overlaps, and changes nothing") {
  const Stream stream{test_device()};
  const std::vector<u32> ones(10, 1);
  const Buffer<u32> data = stream.upload(ones);
  CHECK_THROWS_MATCHES(inclusive_scan(stream, data, data.subspan(1)), Error,
                       is_error(ErrorKind::length, "inclusive_scan", "10 inputs but 9 outputs"));
  CHECK_THROWS_MATCHES(exclusive_scan(stream, data.subspan(1), data.subspan(0, 9)), Error,
                       is_error(ErrorKind::configuration, "exclusive_scan", "overlaps"));
  CHECK_THROWS_MATCHES(inclusive_scan(stream, Span<u16>{AnySpan{data.subspan(0, 5)}}, data), Error,
                       is_error(ErrorKind::configuration, "same width"));
  CHECK(stream.download(data) == ones);
}

}  // namespace
}  // namespace ptxx
