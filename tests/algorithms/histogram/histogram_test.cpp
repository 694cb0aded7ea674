#include <ptxx/library.hpp>

#include <utility>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

template <class Sample, class Count = u32>
void check_histogram(std::size_t n, std::size_t bins, Sample low, Sample high) {
  CAPTURE(n, bins, sizeof(Sample));
  const Stream stream{test_device()};
  const std::vector<Sample> samples = random_vector<Sample>(n, n, low, high);
  std::vector<Count> expected(bins);
  for (const Sample sample : samples) {
    if (std::cmp_greater_equal(sample, 0) && std::cmp_less(sample, bins)) ++expected[static_cast<std::size_t>(sample)];
  }
  const Margined in{stream, samples, n % 16};
  const Margined<Count> counts{stream, bins};
  histogram(stream, in.span(), counts.span());
  CHECK(first_difference(counts.download(), expected) == -1);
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
    for (const std::size_t n : awkward_sizes()) check_histogram<u8>(n, 256, 0, 255);
  }
}

TEST_CASE("histogram takes every integer type, and any number of bins") {
  check_histogram<u8>(50'001, 100, 0, 255);
  check_histogram<u8, u64>(5001, 300, 0, 255);
  check_histogram<i8>(5002, 200, -128, 127);
  check_histogram<i16>(5003, 40'000, -32768, 32767);
  check_histogram<u16>(5004, 4096, 0, 5000);
  check_histogram<i32>(5005, 1, -1, 1);
  check_histogram<u32>(5006, 0, 0, 9);
  check_histogram<i64>(5007, 7, -3, 9);
  check_histogram<u64>(5008, 7, u64{1} << 32, (u64{1} << 32) + 6);
}

TEST_CASE("histogram refuses counts that could overflow") {
  const Stream stream{test_device()};
  CHECK_THROWS_MATCHES(histogram(stream, counting<u8>(u64{1} << 32), stream.allocate<u32>(4)), Error,
                       is_error(ErrorKind::type, "u64 counts"));
}

}  // namespace
}  // namespace ptxx
