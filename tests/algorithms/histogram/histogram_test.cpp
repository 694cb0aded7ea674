#include <functional>
#include <limits>

#include "algorithms/histogram/strategies.hpp"

namespace ptxx {
namespace {

template <class Count = u32, class Sample>
void check_histogram(const std::vector<Sample>& samples, std::size_t bins) {
  CAPTURE(samples.size(), bins, sizeof(Sample));
  const Stream stream{test_device()};
  const Margined in{stream, samples, samples.size() % 16};
  const Margined<Count> counts{stream, bins};
  histogram(stream, in.span(), counts.span());
  CHECK(first_difference(counts.download(), count_on_host<Count>(samples, bins, std::identity{})) == -1);
}

TEST_CASE("histogram skips samples outside its bins") {
  const Stream stream{test_device()};
  const Buffer<u32> counts = stream.allocate<u32>(4);
  histogram(stream, stream.upload(std::vector{0, 5, 1, 5, 2}), counts);
  CHECK(stream.download(counts) == std::vector<u32>{1, 1, 1, 0});
}

TEST_CASE("histogram counts every sample once, at any length and offset") {
  for (const u32 copies : {1U, 32U}) {
    const WithTuning tuning{HistogramTuning{.threads = 64, .copies = copies}};
    for (const std::size_t n : awkward_sizes()) check_histogram(random_vector<u8>(n, n), 256);
  }
  with_each_strategy([] {
    for (const std::size_t n : awkward_sizes(5000)) check_histogram(random_vector<i32>(n, n, -5, 520), 500);
  });
}

TEST_CASE("histogram takes every integer type") {
  with_each_strategy([] {
    check_histogram(random_vector<u8>(3001, 1), 100);
    check_histogram<u64>(random_vector<u8>(3001, 2), 300);
    check_histogram(random_vector<i8>(3002, 3), 200);
    check_histogram(random_vector<i16>(3003, 4, -600, 600), 599);
    check_histogram(random_vector<u32>(3006, 5, 0, 9), 0);
    check_histogram(random_vector<i64>(3007, 6, -3, 600), 577);
    check_histogram(random_vector<u64>(3008, 7, u64{1} << 32, (u64{1} << 32) + 6), 300);
  });
}

TEST_CASE("histogram takes any number of bins") {
  for (const u32 bins : {1U, 4096U, 58'000U, 65'536U, 300'000U}) {
    check_histogram(random_vector<u32>(5000, bins, 0, bins), bins);
  }
  check_histogram(random_vector<u8>(5000, 1), 300'000);
}

TEST_CASE("histogram by windows copes with many windows, and with skew") {
  const WithTuning histogram{no_slices};
  const WithTuning partition{small_windows};
  check_histogram(random_vector<u32>(20'000, 1, 0, 70'100), 70'000);
  check_histogram(std::vector<u32>(9000, 8500), 9000);
  std::vector<u32> skewed = random_vector<u32>(9000, 2, 0, 8999);
  for (std::size_t i = 0; i < skewed.size(); ++i) skewed[i] >>= i % 13;
  check_histogram(skewed, 9000);
}

TEST_CASE("histogram reads lazy views, replays in a graph, and does without scratch memory") {
  with_each_strategy([] {
    const Stream stream{test_device()};
    const Buffer<u32> length = stream.allocate<u32>(1);
    const Buffer<u32> counts = stream.allocate<u32>(400);
    const auto samples = first(mapped(counting<u32>(4000), [](Value<u32> i) { return i % 400; }), length);
    const Graph graph = stream.capture([&] { histogram(stream, samples, counts); });
    for (const u32 each : {10U, 0U, 3U}) {
      stream.upload(std::vector{400 * each}, length);
      stream.launch(graph);
      CHECK(stream.download(counts) == std::vector<u32>(400, each));
    }
    // The stream's workspace is no scratch memory, and must exist beforehand.
    histogram(stream, samples, counts);
    stream.fill_bytes(counts, 0xff);
    stream.device().set_memory_limit(stream.device().allocated_bytes());
    CHECK_NOTHROW(histogram(stream, samples, counts));
    stream.device().set_memory_limit(~u64{0});
    CHECK(stream.download(counts) == std::vector<u32>(400, 3));
  });
}

TEST_CASE("histogram refuses counts that could overflow") {
  const Stream stream{test_device()};
  CHECK_THROWS_MATCHES(histogram(stream, counting<u8>(u64{1} << 32), stream.allocate<u32>(4)), Error,
                       is_error(ErrorKind::type, "u64 counts"));
}

TEST_CASE("histogram counts beyond 2^32 samples, and into more than 2^31 bins", "[.alone]") {
  if (test_device().is_simulator() || test_device().free_memory() < u64{24} << 30) SKIP("needs a GPU with 24 GiB free");
  const Stream stream{test_device()};
  const Buffer<u64> few = stream.allocate<u64>(2);
  histogram_even(stream, counting<u64>(u64{5} << 31), 0, u64{1} << 34, few);
  CHECK(stream.download(few) == std::vector{u64{4} << 31, u64{1} << 31});

  const Buffer<u32> many = stream.allocate<u32>((u64{1} << 31) + 2);
  const Span<u32> last = many.subspan(u64{1} << 31);
  histogram(stream, stream.upload(std::vector{std::numeric_limits<i32>::min(), 5}), many);
  CHECK(stream.download(last) == std::vector<u32>{0, 0});
  histogram(stream, stream.upload(std::vector<u32>{0x80000001, 0x80000002}), many);
  CHECK(stream.download(last) == std::vector<u32>{0, 1});
}

// Bin `b` of the even bins begins at `b * step`.
template <class Sample>
void check_image(const ImageLayout& image, std::size_t size, std::size_t bins, u32 step) {
  CAPTURE(image.channels, image.counted_channels, image.width, image.row_pitch, size, sizeof(Sample));
  const Stream stream{test_device()};
  const std::vector<Sample> samples = random_vector<Sample>(size, size, 0, 255);
  const std::size_t counted = image.counted_channels != 0 ? image.counted_channels : image.channels;
  std::vector<u32> expected(counted * bins);
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t column = image.row_pitch != 0 ? i % image.row_pitch : i;
    const std::size_t bin = static_cast<std::size_t>(samples[i]) / step;
    const bool in_row = image.row_pitch == 0 || column / image.channels < image.width;
    if (in_row && column % image.channels < counted && bin < bins) ++expected[column % image.channels * bins + bin];
  }
  const Margined in{stream, samples, size % 2};
  const Margined<u32> counts{stream, expected.size()};
  histogram_even(stream, in.span(), 0, bins * step, counts.span(), image);
  CHECK(first_difference(counts.download(), expected) == -1);
}

TEST_CASE("each channel of an image has its own histogram, and padding is skipped") {
  with_each_strategy([] {
    check_image<u8>({.channels = 4}, 9000, 100, 2);
    check_image<u8>({.channels = 3, .width = 30, .row_pitch = 96}, 96 * 50, 128, 2);
    check_image<u16>({.channels = 4, .counted_channels = 3, .width = 11, .row_pitch = 47}, 47 * 91 + 44, 120, 2);
    check_image<u32>({.width = 5, .row_pitch = 6}, 6 * 700 + 5, 250, 1);
  });
  check_image<u8>({.channels = 3, .width = 10, .row_pitch = 30}, 0, 10, 1);
  check_image<u8>({.channels = 300}, 3000, 16, 16);
}

TEST_CASE("histogram refuses a layout that does not fit its samples or counts") {
  const Stream stream{test_device()};
  const Buffer<u32> counts = stream.allocate<u32>(6);
  const auto count = [&](u64 size, const ImageLayout& image) { histogram(stream, counting<u8>(size), counts, image); };
  CHECK_THROWS_MATCHES(count(10, {.channels = 3}), Error, is_error(ErrorKind::length, "whole pixels"));
  CHECK_THROWS_MATCHES(count(12, {.channels = 4}), Error, is_error(ErrorKind::length, "6 counts", "4 channels"));
  CHECK_THROWS_MATCHES(count(12, {.channels = 0}), Error, is_error(ErrorKind::configuration, "channels"));
  CHECK_THROWS_MATCHES(count(12, {.channels = 2, .counted_channels = 3}), Error, is_error(ErrorKind::configuration));
  CHECK_THROWS_MATCHES(count(12, {.width = 5, .row_pitch = 4}), Error, is_error(ErrorKind::configuration, "pitch"));
  CHECK_THROWS_MATCHES(count(14, {.width = 3, .row_pitch = 4}), Error, is_error(ErrorKind::length, "last row"));
}

}  // namespace
}  // namespace ptxx
