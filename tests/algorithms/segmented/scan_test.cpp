#include <ptxx/algorithms/segmented/reduce.hpp>
#include <ptxx/algorithms/segmented/scan.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "shapes.hpp"
#include "support/errors.hpp"

namespace ptxx {
namespace {

// With these, short inputs have many tiles.
constexpr SegmentedScanTuning short_wave{
    .threads = 32, .rows = 3, .wave_tiles_per_multiprocessor = 8, .few_segments = 800};
constexpr SegmentedScanTuning short_pipeline{
    .threads = 96, .rows = 2, .wave_tiles_per_multiprocessor = 0, .few_segments = 0, .marking_rows = 2};

// An exclusive scan if there is an initial value.
template <class T, class Op>
std::vector<T> scan_segments(std::vector<T> values, const HostSegments& segments, Op op,
                             std::optional<std::type_identity_t<T>> initial = std::nullopt) {
  for (std::size_t segment = 0; segment < segments.count(); ++segment) {
    if (segments.ends[segment] <= segments.begins[segment]) { continue; }
    const auto begin = values.begin() + segments.begins[segment];
    const auto end = values.begin() + segments.ends[segment];
    initial ? std::exclusive_scan(begin, end, begin, *initial, op) : std::partial_sum(begin, end, begin, op);
  }
  return values;
}

TEST_CASE("segmented scans of small examples") {
  const Stream stream{test_device()};
  const Buffer<i8> bytes = stream.upload(std::vector<i8>{100, 100, 100, -4, 5, 6});
  const Buffer<i32> out = stream.allocate<i32>(6);
  segmented_inclusive_scan(stream, bytes, Segments{stream.upload(std::vector<u64>{0, 3, 3, 5})}, out);
  CHECK(stream.download(out) == std::vector{100, 200, 300, -4, 1, 6});
  segmented_exclusive_scan(stream, bytes, {stream.upload(std::vector{4, 0}), stream.upload(std::vector{6, 2})}, out);
  CHECK(stream.download(out) == std::vector{0, 100, 100, -4, 0, 5});
  segmented_exclusive_scan(stream, counting<i32>(6), Segments::uniform(4), out, ops::maximum, 1);
  CHECK(stream.download(out) == std::vector{1, 1, 1, 2, 1, 4});
  segmented_inclusive_scan(stream, first(bytes, stream.upload(std::vector{3})), Segments::uniform(2), out);
  CHECK(stream.download(out) == std::vector{100, 200, 100, 2, 1, 4});
}

TEST_CASE("segments of every shape scan from left to right, and gaps keep their elements") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(short_wave, short_pipeline)};
  constexpr u64 initial = u64{5} << 32 | 9;
  for (const HostSegments& segments : segment_shapes()) {
    CAPTURE(segments.name);
    const UploadedSegments uploaded{stream, segments};
    const std::vector<u64> maps = random_affine_maps(segments.data_size, 1);
    const Margined data{stream, maps, segments.count() % 2};
    const Margined<u64> out{stream, maps.size()};
    segmented_inclusive_scan(stream, data.span(), uploaded, out.span(), compose_affine);
    CHECK(first_difference(out.download(), scan_segments(maps, segments, compose_affine)) == -1);
    segmented_exclusive_scan(stream, data.span(), uploaded, data.span(), compose_affine, initial);
    CHECK(first_difference(data.download(), scan_segments(maps, segments, compose_affine, initial)) == -1);
  }
}

template <class T>
void check_scanned_type(const Stream& stream) {
  const HostSegments adjacent = HostSegments::of_lengths("", {3, 0, 19'000, 17, 1, 300, 31, 32, 33}, 1, 2);
  for (const HostSegments& segments : {adjacent, adjacent.scattered(), HostSegments::uniform(7, 9000)}) {
    CAPTURE(sizeof(T), segments.name);
    const std::vector<T> values = random_vector<T>(segments.data_size, 2);
    const Margined data{stream, values};
    segmented_inclusive_scan(stream, data.span(), UploadedSegments{stream, segments}, data.span());
    CHECK(first_difference(data.download(), scan_segments(values, segments, std::plus<T>{})) == -1);
  }
}

TEST_CASE("segmented sums wrap at every width") {
  const Stream stream{test_device()};
  check_scanned_type<u8>(stream);
  check_scanned_type<u16>(stream);
  check_scanned_type<u32>(stream);
  check_scanned_type<u64>(stream);
}

TEST_CASE("zipped sequences scan and reduce together") {
  const Stream stream{test_device()};
  using Wide = std::array<u64, 5>;
  using Pair = std::tuple<u16, Wide>;
  const auto sum_and_keep_first = [](Value<Pair> a, Value<Pair> b) {
    return make<Pair>(get<0>(a) + get<0>(b), get<1>(a));
  };
  const HostSegments segments = HostSegments::of_lengths("", {700, 0, 3, 1500}, 2, 2).scattered();
  const UploadedSegments uploaded{stream, segments};
  const std::vector<u16> numbers = random_vector<u16>(segments.data_size, 1);
  const std::vector<Wide> labels = random_bits_vector<Wide>(segments.data_size, 2);
  const Margined sums{stream, numbers};
  const Margined firsts{stream, labels};
  const auto both = zip(sums.span(), firsts.span());

  const Margined<u16> totals{stream, segments.count()};
  const Margined<Wide> initials{stream, segments.count()};
  segmented_reduce(stream, both, uploaded, zip(totals.span(), initials.span()), sum_and_keep_first, Pair{9, {4}});
  CHECK(totals.download() == fold_segments(numbers, segments, u16{9}, std::plus{}));
  CHECK(initials.download() == std::vector(segments.count(), Wide{4}));

  segmented_inclusive_scan(stream, both, uploaded, both, sum_and_keep_first);
  CHECK(sums.download() == scan_segments(numbers, segments, std::plus<u16>{}));
  CHECK(firsts.download() == scan_segments(labels, segments, [](const Wide& a, const Wide& /*b*/) { return a; }));
}

TEST_CASE("a segmented scan of halves accumulates in f32, and leaves a gap's bits alone") {
  const Stream stream{test_device()};
  std::vector<f16> halves(4101, f16{1.0F});
  halves.back() = std::bit_cast<f16>(u16{0xfd01});
  const Buffer<f16> data = stream.upload(halves);
  segmented_inclusive_scan(stream, data, Segments{stream.upload(std::vector{0, 4100})}, data);
  CHECK(first_difference(stream.download(data.subspan(4099)), {f16{4100.0F}, halves.back()}) == -1);
}

TEST_CASE("a segmented float scan has the same bits at every offset and under every seed") {
  const WithTuning tuning{GENERATE(short_wave, short_pipeline)};
  const HostSegments segments = HostSegments::of_lengths("", {5, 700, 0, 30'000});
  const std::vector<f32> values = random_vector<f32>(segments.data_size, 3);
  const auto scanned = [&](const Device& device, std::size_t offset) {
    const Stream stream{device};
    const Margined data{stream, values, offset};
    segmented_inclusive_scan(stream, data.span(), UploadedSegments{stream, segments}, data.span());
    return data.download();
  };
  const std::vector<f32> aligned = scanned(test_device(), 0);
  CHECK(std::abs(static_cast<f64>(aligned.back()) - fold_segments(values, segments, 0.0, std::plus{}).back()) < 1e-2);
  CHECK(first_difference(scanned(test_device(), 1), aligned) == -1);
  CHECK(first_difference(scanned(Device::simulator({.seed = 1}), 2), scanned(Device::simulator({.seed = 2}), 0)) == -1);
}

TEST_CASE("a segmented scan refuses wrong lengths and overlaps") {
  const Stream stream{test_device()};
  const Buffer<u32> data = stream.zeros<u32>(10);
  CHECK_THROWS_MATCHES(segmented_inclusive_scan(stream, data, Segments::uniform(2), data.subspan(1)), Error,
                       is_error(ErrorKind::length, "segmented_inclusive_scan", "10 inputs but 9 outputs"));
  CHECK_THROWS_MATCHES(segmented_exclusive_scan(stream, data, Segments{data}, data), Error,
                       is_error(ErrorKind::configuration, "segmented_exclusive_scan", "overlaps"));
}

}  // namespace
}  // namespace ptxx
