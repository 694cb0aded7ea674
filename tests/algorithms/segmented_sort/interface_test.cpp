// The typed calls, views, capture, and what a segmented sort does with mistakes.
#include <catch2/generators/catch_generators.hpp>

#include "segmented_case.hpp"

namespace ptxx {
namespace {

using Numbers = std::vector<u32>;

Numbers sorted_in_rows(Numbers keys, std::ptrdiff_t length) {
  for (auto row = keys.begin(); row != keys.end();) {
    const auto end = row + std::min(length, keys.end() - row);
    std::sort(row, end);
    row = end;
  }
  return keys;
}

TEST_CASE("each typed form of a segmented sort gives the same order") {
  const WithTuning tuning{GENERATE(false, true) ? ranking_segmented_tuning() : tiny_segmented_tuning};
  const Stream stream{test_device()};
  const Buffer<i64> offsets = stream.upload(std::vector<i64>{1, 4, 4, 6});
  const Buffer<u32> keys = stream.upload(Numbers{9, 7, 3, 7, 2, 1, 0});
  const Buffer<u32> out = stream.allocate<u32>(7);
  const Buffer<u32> origins = stream.allocate<u32>(7);
  const Numbers expected{9, 3, 7, 7, 1, 2, 0};

  segmented_sort(stream, keys, Segments{offsets}, out);
  CHECK(stream.download(out) == expected);
  segmented_sort_pairs(stream, keys, counting<u32>(7), Segments{offsets}, out, origins);
  CHECK(stream.download(origins) == Numbers{0, 2, 1, 3, 5, 4, 6});
  segmented_sort_pairs(stream, keys, origins, Segments{offsets});
  CHECK(stream.download(keys) == expected);
  CHECK(stream.download(origins) == Numbers{0, 1, 2, 3, 4, 5, 6});
  segmented_sort(stream, keys, Segments::uniform(4));
  CHECK(stream.download(keys) == Numbers{3, 7, 7, 9, 0, 1, 2});
}

TEST_CASE("a segmented sort reads lazy views, and stops at a count on the device") {
  const WithTuning tuning{tiny_segmented_tuning};
  const Stream stream{test_device()};
  const Numbers host = random_vector<u32>(1500, 1);
  const Buffer<u32> keys = stream.upload(host);
  const Buffer<u64> count = stream.upload(std::vector<u64>{1100});
  Numbers expected = sorted_in_rows({host.begin(), host.begin() + 1100}, 700);
  expected.insert(expected.end(), host.begin() + 1100, host.end());
  segmented_sort(stream, first(keys, count), Segments::uniform(700));
  CHECK(stream.download(keys) == expected);

  for (u32& key : expected) key = ~key;
  segmented_sort(stream, mapped(keys, [](const Value<u32>& key) { return ~key; }), Segments::uniform(700), keys);
  CHECK(stream.download(keys) == sorted_in_rows(expected, 700));
}

TEST_CASE("ranking reads lazy views, and stops at a count on the device") {
  const Stream stream{test_device()};
  const Numbers host = random_vector<u32>(100, 1);
  for (const std::ptrdiff_t cut : {0, 70}) {
    const Buffer<u32> keys = stream.upload(host);
    const Buffer<std::ptrdiff_t> count = stream.upload(std::vector{cut});
    const auto halved = mapped(first(keys, count), [](const Value<u32>& key) { return key / 2; });
    segmented_sort(stream, halved, Segments::uniform(50), keys);
    Numbers expected(host.begin(), host.begin() + cut);
    for (u32& key : expected) key /= 2;
    expected = sorted_in_rows(expected, 50);
    expected.insert(expected.end(), host.begin() + cut, host.end());
    CHECK(stream.download(keys) == expected);
  }
}

TEST_CASE("a captured segmented sort replays on new keys and new offsets") {
  const WithTuning tuning{tiny_segmented_tuning};
  const Stream stream{test_device()};
  DoubleBuffer<u32> keys{stream.allocate<u32>(2000), stream.allocate<u32>(2000), 1};
  const Buffer<i32> offsets = stream.allocate<i32>(101);
  const Graph graph = stream.capture([&] { segmented_sort(stream, keys, Segments{offsets}); });
  CHECK(keys.selector() == 1);
  for (const i32 length : {1000, 20, 100}) {
    std::vector<i32> host_offsets;
    for (i32 row = 0; row <= 100; ++row) host_offsets.push_back(std::min(row * length, 2000));
    const Numbers host = random_vector<u32>(2000, static_cast<u64>(length));
    stream.upload(host_offsets, offsets);
    stream.upload(host, keys.current());
    stream.launch(graph);
    CHECK(stream.download(keys.current()) == sorted_in_rows(host, length));
  }
}

TEST_CASE("a bad segment is a data error, and is left as it was") {
  const WithTuning tuning{GENERATE(false, true) ? ranking_segmented_tuning() : tiny_segmented_tuning};
  const Stream stream{test_device()};
  const Buffer<u32> keys = stream.upload(Numbers{4, 3, 2, 1});
  const Buffer<u32> out = stream.zeros<u32>(4);
  const Buffer<i32> beyond = stream.upload(std::vector{0, 2, 5});
  segmented_sort(stream, keys, Segments{beyond}, out);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "outside the data").at(1));
  CHECK(stream.download(out) == Numbers{3, 4, 2, 1});
  segmented_sort(stream, keys.subspan(0, 0), Segments{beyond});
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "outside the data").at(0));
  const Buffer<i32> decreasing = stream.upload(std::vector{0, 2, 4, 3});
  segmented_sort(stream, keys, Segments{decreasing});
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "decrease").at(2));
}

TEST_CASE("overlapping ranges neither hang a sort nor make it reach outside its arguments") {
  using Wide = std::array<u32, 5>;
  const i32 size = GENERATE(150, 3000);
  const auto elements = static_cast<std::size_t>(size);
  const WithTuning tuning{ranking_segmented_tuning()};
  // Blocks race for the elements that ranges share, which the simulator's checks would stop at.
  const Stream stream{test_device().is_simulator() ? Device::simulator({.checks = false}) : test_device()};
  for (const i32 longest : {size / 50, size / 10, size / 3, size}) {
    for (const std::size_t count : {std::size_t{4}, elements / 7}) {
      CAPTURE(longest, count);
      const std::vector<i32> begins = random_vector<i32>(count, count, 0, size - longest);
      std::vector<i32> ends = random_vector<i32>(count, 7, longest / 2, longest);
      for (std::size_t range = 0; range < count; ++range) ends[range] += begins[range];
      const UploadedSegments ranges{stream, {"overlapping", elements, Segments::Form::ranges, begins, ends}};
      const Margined keys{stream, random_vector<u32>(elements, 2)};
      const Margined values{stream, std::vector<Wide>(elements)};
      segmented_sort_pairs(stream, keys.span(), values.span(), ranges);
      CHECK(keys.download().size() == elements);
      CHECK(values.download() == std::vector<Wide>(elements));
    }
  }
}

TEST_CASE("mistakes in a segmented sort throw before anything changes") {
  const Stream stream{test_device()};
  const Buffer<u32> keys = stream.upload(Numbers{0, 3, 2, 1});
  const Segments pairs = Segments::uniform(2);
  const ErrorMatcher misconfigured = is_error(ErrorKind::configuration, "segmented_sort");
  CHECK_THROWS_MATCHES(segmented_sort(stream, keys, pairs, {.end_bit = 33}), Error, misconfigured);
  CHECK_THROWS_MATCHES(segmented_sort(stream, keys, Segments::uniform(0)), Error, misconfigured);
  CHECK_THROWS_MATCHES(segmented_sort(stream, keys, Segments{keys.subspan(0, 2)}), Error, misconfigured);
  CHECK_THROWS_MATCHES(segmented_sort_pairs(stream, keys, keys, pairs), Error, misconfigured);
  CHECK_THROWS_MATCHES(segmented_sort(stream, keys, pairs, keys.subspan(1)), Error, is_error(ErrorKind::length));
  const WithTuning tuning{SegmentedSortTuning{}};
  CHECK_THROWS_MATCHES(segmented_sort(stream, keys, pairs), Error, misconfigured);
  CHECK(stream.download(keys) == Numbers{0, 3, 2, 1});
}

}  // namespace
}  // namespace ptxx
