// What every segmented primitive does with bad offsets, and under capture.
#include <ptxx/algorithms/segmented/reduce.hpp>
#include <ptxx/algorithms/segmented/scan.hpp>

#include <limits>

#include "shapes.hpp"
#include "support/errors.hpp"

namespace ptxx {
namespace {

void check_data_error(const Stream& stream, const Segments& segments, u64 count, const ErrorMatcher& error) {
  const Margined data{stream, std::vector<u32>(3000, 1)};
  const Margined<u32> totals{stream, count};
  for (const u32 segments_per_warp : {0U, 32U}) {
    const WithTuning tuning{SegmentedReduceTuning{.threads = 32,
                                                  .segments_per_warp = segments_per_warp,
                                                  .most_for_block = 2000,
                                                  .piece_length = 512,
                                                  .helpers = 2,
                                                  .few_segments = 500,
                                                  .prefetch_lead = 32}};
    segmented_reduce(stream, data.span(), segments, totals.span());
    CHECK_THROWS_MATCHES(stream.check(), Error, error);
  }
  for (const u32 few_segments : {0U, 5000U}) {
    const WithTuning scanning{SegmentedScanTuning{.threads = 64, .rows = 2, .few_segments = few_segments}};
    segmented_inclusive_scan(stream, data.span(), segments, data.span());
    CHECK_THROWS_MATCHES(stream.check(), Error, error);
  }
  CHECK(totals.download().size() == count);
  CHECK(data.download().size() == 3000);
}

ErrorMatcher outside_at(u64 segment) { return is_error(ErrorKind::data, "outside the data").at(segment); }

TEST_CASE("the first bad segment is a data error") {
  const Stream stream{test_device()};
  const auto upload = [&]<class T>(std::initializer_list<T> values) { return stream.upload(std::vector<T>{values}); };
  constexpr u64 huge = std::numeric_limits<u64>::max();
  check_data_error(stream, Segments{upload({0, 5, 3, 7, 2})}, 4, is_error(ErrorKind::data, "decrease").at(1));
  check_data_error(stream, Segments{upload({0, 3000, 3001})}, 2, outside_at(1));
  check_data_error(stream, Segments{upload({-2, -2, 4})}, 2, outside_at(1));
  check_data_error(stream, Segments{upload({u64{0}, u64{1} << 32})}, 1, outside_at(0));
  check_data_error(stream, Segments{upload({huge - 1, huge - 1, huge})}, 2, outside_at(1));
  check_data_error(stream, {upload({0, 9000, -5, -1}), upload({1U, 9000U, 0U, 2U})}, 4, outside_at(2));
}

TEST_CASE("segments are checked even when there is no data") {
  const Stream stream{test_device()};
  const Buffer<i32> offsets = stream.upload(std::vector{0, 0, 1});
  segmented_inclusive_scan(stream, Span<i32>{}, Segments{offsets}, Span<i32>{});
  CHECK_THROWS_MATCHES(stream.check(), Error, outside_at(1));
  segmented_reduce(stream, Span<i32>{}, Segments{offsets}, stream.allocate<i32>(2));
  CHECK_THROWS_MATCHES(stream.check(), Error, outside_at(1));
}

TEST_CASE("empty segments may lie outside the data") {
  const Stream stream{test_device()};
  const Buffer<i32> data = stream.upload(std::vector{1, 2});
  const Buffer<i32> out = stream.allocate<i32>(2);
  for (const i32 offset : {-7, 70}) {
    const Buffer<i32> offsets = stream.upload(std::vector(3, offset));
    segmented_reduce(stream, data, Segments{offsets}, out, ops::plus, offset);
    CHECK(stream.download(out) == std::vector{offset, offset});
    segmented_exclusive_scan(stream, data, Segments{offsets}, out);
    CHECK(stream.download(out) == std::vector{1, 2});
  }
}

TEST_CASE("random offsets neither hang nor reach outside the arguments") {
  const Stream stream{test_device()};
  for (u64 seed = 0; seed < 12; ++seed) {
    CAPTURE(seed);
    const i32 spill = seed % 3 == 0 ? 0 : 1000;
    std::vector<i32> offsets = random_vector<i32>(50 + seed * seed * 20, seed, -spill, 3000 + spill);
    if (seed % 2 == 0) {
      offsets.front() = 0;
      offsets.back() = 3000;
    }
    std::size_t bad = 0;
    while (offsets[bad] == offsets[bad + 1] ||
           (offsets[bad] >= 0 && offsets[bad] < offsets[bad + 1] && offsets[bad + 1] <= 3000)) {
      ++bad;
    }
    check_data_error(stream, Segments{stream.upload(offsets)}, offsets.size() - 1, is_error(ErrorKind::data).at(bad));
  }
}

TEST_CASE("offsets that go back and forth do not have the data read over and over") {
  const Stream stream{Device::simulator({.profile = true})};
  constexpr u32 length = 1 << 20;
  for (const u32 segments : {64U, 4096U}) {
    std::vector<u32> offsets(segments + 1);
    for (std::size_t index = 1; index < offsets.size(); index += 2) { offsets[index] = length; }
    segmented_reduce(stream, stream.zeros<u32>(length), Segments{stream.upload(offsets)},
                     stream.allocate<u32>(segments));
    CHECK_THROWS_MATCHES(stream.synchronize(), Error, is_error(ErrorKind::data, "decrease").at(1));
    CHECK(stream.device().last_profile().total.global_sectors < length);
  }
}

TEST_CASE("ranges that overlap in a scan leave the elements outside them alone") {
  const Stream stream{test_device()};
  const Margined data{stream, std::vector<u32>(5000, 7)};
  const Buffer<i32> begins = stream.upload(random_vector<i32>(200, 1, 1, 4999));
  const Buffer<i32> ends = stream.upload(random_vector<i32>(200, 2, 1, 4999));
  segmented_exclusive_scan(stream, data.span(), {begins, ends}, data.span());
  const std::vector<u32> scanned = data.download();
  CHECK(scanned.front() == 7);
  CHECK(scanned.back() == 7);
}

TEST_CASE("captured segmented calls replay on new offsets") {
  const Stream stream{test_device()};
  const WithTuning tuning{SegmentedReduceTuning{
      .segments_per_warp = 0, .most_for_block = 4500, .piece_length = 512, .helpers = 5, .few_segments = 2}};
  const Buffer<u32> ones = stream.upload(std::vector<u32>(9000, 1));
  const Buffer<u32> offsets = stream.zeros<u32>(3);
  const Buffer<u32> ranks = stream.allocate<u32>(9000);
  const Buffer<u32> lengths = stream.allocate<u32>(2);
  const Graph graph = stream.capture([&] {
    segmented_inclusive_scan(stream, ones, Segments{offsets}, ranks);
    segmented_reduce(stream, ranks, {offsets.subspan(0, 2), offsets.subspan(1)}, lengths, ops::maximum);
  });
  for (const u32 split : {10U, 5000U, 0U}) {
    stream.upload(std::vector{0U, split, 9000U}, offsets);
    stream.launch(graph);
    CHECK(stream.download(lengths) == std::vector{split, 9000 - split});
  }
}

}  // namespace
}  // namespace ptxx
