#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/segmented/reduce.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "shapes.hpp"
#include "support/errors.hpp"

namespace ptxx {
namespace {

// With these, short inputs have segments for a warp, for a block, and in pieces.
constexpr SegmentedReduceTuning one_warp_reduce{32, 2, 5, 1, 1, 100, 300, 64, 3};
constexpr SegmentedReduceTuning two_warp_reduce{64, 1, 32, 2, 2, 200, 1000, 256, 2, 1000, 0, 0, 64};
constexpr SegmentedReduceTuning block_each_reduce{64, 2, 0, 1, 1, 0, 300, 128, 2};
// Helpers cut the long segments into stretches by themselves.
constexpr SegmentedReduceTuning stretched_reduce{64, 2, 0, 1, 2, 0, 100, 90, 7, 1000, 2000};
// Some blocks find no room for their pieces.
constexpr SegmentedReduceTuning crowded_reduce{32, 2, 1, 1, 1, 100, 300, 64, 3, 150};

template <class Result, class T, class... Rest>
std::vector<Result> reduced(const Stream& stream, const std::vector<T>& values, const HostSegments& segments,
                            std::size_t offset, const Rest&... rest) {
  const Margined in{stream, values, offset};
  const Margined<Result> out{stream, segments.count(), offset};
  segmented_reduce(stream, in.span(), UploadedSegments{stream, segments}, out.span(), rest...);
  return out.download();
}

TEST_CASE("segmented sums of small examples") {
  const Stream stream{test_device()};
  const Buffer<i32> out = stream.allocate<i32>(3);
  const Buffer<i32> seven = stream.upload(std::vector{1, 2, 3, 4, 5, 6, 7});
  segmented_reduce(stream, seven, Segments{stream.upload(std::vector<u32>{0, 3, 3, 7})}, out);
  CHECK(stream.download(out) == std::vector{6, 0, 22});
  segmented_reduce(stream, stream.upload(std::vector{10, 20, 30, 40, 50}),
                   Segments{stream.upload(std::vector<i64>{0, 1, 4, 5})}, out);
  CHECK(stream.download(out) == std::vector{10, 90, 50});
  segmented_reduce(stream, seven, Segments::uniform(3), out, ops::plus, 100);
  CHECK(stream.download(out) == std::vector{106, 115, 107});
  segmented_reduce(stream, seven, {stream.upload(std::vector<u64>{0, 2, 99}), stream.upload(std::vector{7, 4, -1})},
                   out);
  CHECK(stream.download(out) == std::vector{28, 7, 0});
  segmented_reduce(stream, seven.subspan(0, 0), Segments::uniform(0), out, ops::multiplies);
  CHECK(stream.download(out) == std::vector{1, 1, 1});
}

TEST_CASE("segments of every shape fold from left to right") {
  const Stream stream{test_device()};
  const WithTuning tuning{
      GENERATE(one_warp_reduce, two_warp_reduce, block_each_reduce, stretched_reduce, SegmentedReduceTuning{})};
  constexpr u64 initial = u64{5} << 32 | 9;
  for (const HostSegments& segments : segment_shapes()) {
    CAPTURE(segments.name);
    const std::vector<u64> maps = random_affine_maps(segments.data_size, 1);
    CHECK(first_difference(reduced<u64>(stream, maps, segments, segments.count() % 2, compose_affine, initial),
                           fold_segments(maps, segments, initial, compose_affine)) == -1);
    const std::vector<u32> values = random_vector<u32>(segments.data_size, 2);
    CHECK(first_difference(reduced<u32>(stream, values, segments, segments.data_size % 3),
                           fold_segments(values, segments, 0U, std::plus{})) == -1);
  }
}

TEST_CASE("short uniform segments fold from left to right") {
  const Stream stream{test_device()};
  for (const auto& [length, size] : {std::pair{1, 700}, {3, 2}, {3, 120'001}, {8, 4096}, {8, 2047}, {15, 9000}}) {
    CAPTURE(length, size);
    const HostSegments segments = HostSegments::uniform(length, size);
    const std::vector<u64> maps = random_affine_maps(segments.data_size, 1);
    CHECK(first_difference(reduced<u64>(stream, maps, segments, 1, compose_affine, u64{7}),
                           fold_segments(maps, segments, u64{7}, compose_affine)) == -1);
    const std::vector<u8> bytes = random_vector<u8>(segments.data_size, 2);
    CHECK(first_difference(reduced<u32>(stream, bytes, segments, segments.data_size % 3),
                           fold_segments(bytes, segments, 0U, std::plus{})) == -1);
  }
}

TEST_CASE("segments of random lengths fold from left to right") {
  const Stream stream{test_device()};
  for (u64 seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    const WithTuning tuning{seed % 7 < 4 ? one_warp_reduce : stretched_reduce};
    Random random{seed};
    std::vector<i32> lengths(1 + random.below(40));
    // Multiples of 32 often end where a tile or a stretch does.
    for (i32& length : lengths) { length = random.between(0, 1 << random.below(6)) * (seed % 2 == 0 ? 32 : 7); }
    const HostSegments adjacent = HostSegments::of_lengths("", lengths, seed % 3 == 0 ? random.between(0, 300) : 0);
    const HostSegments segments = seed % 5 == 0 ? adjacent.scattered() : adjacent;
    const std::vector<u64> maps = random_affine_maps(segments.data_size, seed);
    CHECK(reduced<u64>(stream, maps, segments, 0, compose_affine, seed) ==
          fold_segments(maps, segments, seed, compose_affine));
    CHECK(reduced<u64>(stream, maps, segments, 0) == fold_segments(maps, segments, u64{0}, std::plus{}));
  }
}

HostSegments overlapping_ranges() {
  return {"", 5000, Segments::Form::ranges, random_vector<i32>(60, 1, 0, 5000), random_vector<i32>(60, 2, 0, 5000)};
}

TEST_CASE("a float sum has the same bits whether or not its pieces find room") {
  const Stream stream{test_device()};
  const HostSegments ranges = overlapping_ranges();
  const std::vector<f32> values = random_vector<f32>(ranges.data_size, 3);
  const auto sums_with_room_for = [&](u32 pieces) {
    SegmentedReduceTuning roomy = crowded_reduce;
    roomy.most_pieces = pieces;
    const WithTuning tuning{roomy};
    return reduced<f32>(stream, values, ranges, 0);
  };
  CHECK(first_difference(sums_with_room_for(1), sums_with_room_for(5000)) == -1);
}

TEST_CASE("ranges may overlap in a reduction") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(two_warp_reduce, crowded_reduce, stretched_reduce)};
  const HostSegments ranges = overlapping_ranges();
  const std::vector<u32> values = random_vector<u32>(ranges.data_size, 3);
  CHECK(first_difference(reduced<u32>(stream, values, ranges, 0), fold_segments(values, ranges, 0U, std::plus{})) ==
        -1);
}

TEST_CASE("what lies between ranges may be uninitialised, and no view's function sees it") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(one_warp_reduce, block_each_reduce)};
  const Buffer<u32> places = stream.allocate<u32>(20);
  stream.upload(std::vector<u32>{1, 0, 1, 1, 0, 1}, places.subspan(3, 6));
  stream.upload(std::vector<u32>{1}, places.subspan(14, 1));
  const Buffer<u32> begins = stream.upload(std::vector<u32>{3, 14});
  const Buffer<u32> ends = stream.upload(std::vector<u32>{9, 15});
  const Buffer<u32> out = stream.allocate<u32>(2);
  segmented_reduce(stream, places, {begins, ends}, out);
  CHECK(stream.download(out) == std::vector<u32>{4, 1});
  const Buffer<u32> table = stream.upload(std::vector<u32>{100, 7});
  const auto look_up = [&](Value<u32> place) -> Value<u32> { return argument(table.span())[place]; };
  segmented_reduce(stream, mapped(places, look_up), {begins, ends}, out);
  CHECK(stream.download(out) == std::vector<u32>{228, 7});
}

template <class T, class Result>
void check_reduced_type(const Stream& stream) {
  CAPTURE(sizeof(T), sizeof(Result));
  const HostSegments segments = HostSegments::of_lengths("", {3, 0, 9000, 17, 1, 300}, 1);
  const std::vector<T> values = random_vector<T>(segments.data_size, 4);
  const auto wrapping = [](Result a, Result b) { return static_cast<u64>(a) + static_cast<u64>(b); };
  CHECK(reduced<Result>(stream, values, segments, 0) == fold_segments(values, segments, Result{}, wrapping));
  const WithTuning tuning{one_warp_reduce};
  CHECK(reduced<Result>(stream, values, segments, 7) == fold_segments(values, segments, Result{}, wrapping));
}

TEST_CASE("a lazy view of bytes sums at any address, and its function sees only its segments") {
  const Stream stream{test_device()};
  const WithTuning tuning{stretched_reduce};
  const HostSegments segments = HostSegments::of_lengths("", {3, 0, 5000, 64, 17, 700}, 37, 21);
  std::vector<u8> bytes = random_vector<u8>(segments.data_size, 4, 0, 99);
  std::fill(bytes.begin(), bytes.begin() + segments.begins.front(), u8{255});
  std::fill(bytes.begin() + segments.ends.back(), bytes.end(), u8{255});
  const auto checked = [](Value<u8> byte) {
    if_ (byte == 255) { data_error("outside the segments", 0U); }
    return byte;
  };
  for (const std::size_t offset : {0U, 1U, 15U}) {
    const Margined in{stream, bytes, offset};
    const Buffer<u32> out = stream.allocate<u32>(segments.count());
    segmented_reduce(stream, mapped(in.span(), checked), UploadedSegments{stream, segments}, out);
    CHECK(stream.download(out) == fold_segments(bytes, segments, 0U, std::plus{}));
  }
}

TEST_CASE("a segmented reduction accumulates in the output's type") {
  const Stream stream{test_device()};
  check_reduced_type<u8, u8>(stream);
  check_reduced_type<i8, i32>(stream);
  check_reduced_type<i16, i16>(stream);
  check_reduced_type<u32, u64>(stream);
  check_reduced_type<i64, i64>(stream);

  const std::vector<f16> ones(4100, f16{1.0F});
  CHECK(static_cast<f32>(reduced<f16>(stream, ones, HostSegments::uniform(4100, 4100), 0).front()) == 4100);
  constexpr f64 infinity = std::numeric_limits<f64>::infinity();
  const std::vector<f64> least = reduced<f64>(stream, std::vector{infinity, 2.0, std::nan(""), 1.0},
                                              HostSegments::of_lengths("", {1, 0, 3}), 0, ops::minimum);
  CHECK(least[0] == infinity);
  CHECK(least[1] == infinity);
  CHECK(std::isnan(least[2]));
}

struct Extent {
  i32 first;
  i32 last;
  i32 count;
};

TEST_CASE("segments of structs reduce with a lambda") {
  const Stream stream{test_device()};
  const auto extend = [](Value<Extent> a, Value<Extent> b) {
    return make<Extent>(select(a[&Extent::count] == 0, b[&Extent::first], a[&Extent::first]), b[&Extent::last],
                        a[&Extent::count] + b[&Extent::count]);
  };
  const auto extents = mapped(counting<i32>(5000), [](Value<i32> x) { return make<Extent>(x, x, 1); });
  const Buffer<Extent> out = stream.allocate<Extent>(2);
  segmented_reduce(stream, extents, {stream.upload(std::vector{4000, 1}), stream.upload(std::vector{4003, 3999})}, out,
                   extend, Extent{});
  CHECK(first_difference(stream.download(out), {{4000, 4002, 3}, {1, 3998, 3998}}) == -1);
}

TEST_CASE("a segmented float sum has the same bits at every offset and under every seed") {
  const WithTuning tuning{GENERATE(two_warp_reduce, stretched_reduce)};
  const HostSegments adjacent = HostSegments::of_lengths("", {5, 9000, 40, 0, 700, 3000});
  const HostSegments segments = GENERATE_REF(adjacent, adjacent.scattered());
  const std::vector<f32> values = random_vector<f32>(segments.data_size, 5);
  const std::vector<f32> aligned = reduced<f32>(Stream{test_device()}, values, segments, 0);
  const std::vector<f64> exact = fold_segments(values, segments, 0.0, std::plus{});
  for (std::size_t segment = 0; segment < exact.size(); ++segment) {
    CHECK(std::abs(static_cast<f64>(aligned[segment]) - exact[segment]) < 1e-3);
  }
  CHECK(first_difference(reduced<f32>(Stream{test_device()}, values, segments, 1), aligned) == -1);
  CHECK(first_difference(reduced<f32>(Stream{Device::simulator({.seed = 1})}, values, segments, 2),
                         reduced<f32>(Stream{Device::simulator({.seed = 2})}, values, segments, 0)) == -1);
}

TEST_CASE("more than a million segments, with lazy data and lazy offsets") {
  const Stream stream{test_device()};
  constexpr u32 count = 1'000'003;
  const Segments segments{mapped(counting<u32>(count + 1), [](Value<u32> index) { return index / 2 + 7; })};
  const Buffer<u32> out = stream.allocate<u32>(count);
  segmented_reduce(stream, counting<u32>(count), segments, out);
  std::vector<u32> expected(count);
  for (u32 segment = 1; segment < count; segment += 2) { expected[segment] = segment / 2 + 7; }
  CHECK(first_difference(stream.download(out), expected) == -1);
}

TEST_CASE("a count on the device shortens the data or the segments") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(two_warp_reduce, stretched_reduce)};
  const Buffer<u64> four = stream.upload(std::vector<u64>{4});
  const Buffer<i32> out = stream.upload(std::vector{-1, -1, -1, -1});
  segmented_reduce(stream, first(counting<i32>(12), four), Segments::uniform(3), out);
  CHECK(stream.download(out) == std::vector{3, 3, -1, -1});
  const Buffer<i32> offsets = stream.upload(std::vector{1, 2, 4, 8, 0});
  segmented_reduce(stream, counting<i32>(12), Segments{first(offsets, four)}, out);
  CHECK(stream.download(out) == std::vector{1, 5, 22, -1});
  segmented_reduce(stream, counting<i32>(12), Segments{first(offsets, stream.zeros<u64>(1))}, out, ops::maximum);
  CHECK(stream.download(out) == std::vector{1, 5, 22, -1});
  segmented_reduce(stream, first(counting<i32>(12), four), Segments{first(offsets, four)}, out);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "outside the data").at(2));
}

TEST_CASE("a segmented reduction refuses wrong lengths and overlaps") {
  const Stream stream{test_device()};
  const Buffer<u32> data = stream.zeros<u32>(10);
  const Buffer<u32> out = stream.zeros<u32>(3);
  const auto refuses = [&](const Segments& segments, const ErrorMatcher& error) {
    CHECK_THROWS_MATCHES(segmented_reduce(stream, data, segments, out), Error, error);
  };
  refuses(Segments{data}, is_error(ErrorKind::length, "segmented_reduce", "9 segments but 3 outputs"));
  refuses(Segments{data.subspan(0, 0)}, is_error(ErrorKind::length, "one more than there are segments"));
  refuses({data, data.subspan(1)}, is_error(ErrorKind::length, "10 begins but 9 ends"));
  refuses(Segments::uniform(0), is_error(ErrorKind::configuration, "length 0"));
  refuses({out, out}, is_error(ErrorKind::configuration, "overlaps"));
}

}  // namespace
}  // namespace ptxx
