#include <algorithm>
#include <cmath>
#include <limits>

#include "algorithms/histogram/strategies.hpp"

namespace ptxx {
namespace {

__extension__ using Exact = __int128;

template <class Sample, class Lower, class Upper>
std::vector<u32> even_counts(const std::vector<Sample>& samples, Lower lower, Upper upper, std::size_t bins) {
  const Stream stream{test_device()};
  const Margined<u32> counts{stream, bins};
  histogram_even(stream, stream.upload(samples), lower, upper, counts.span());
  return counts.download();
}

// The samples are random, and on both sides of every edge.
template <class Sample, class Bound>
void check_even_integers(Bound lower, Bound upper, u32 bins) {
  CAPTURE(lower, upper, bins, sizeof(Sample));
  const Exact range = Exact{upper} - lower;
  std::vector<Sample> samples = random_vector<Sample>(300, bins);
  for (u32 edge = 0; edge <= bins; ++edge) {
    for (const int nudge : {-1, 0, 1}) samples.push_back(static_cast<Sample>(lower + range * edge / bins + nudge));
  }
  const auto bin_of = [&](Exact sample) {
    return sample < lower || sample >= upper ? -1 : (sample - lower) * bins / range;
  };
  CHECK(first_difference(even_counts(samples, lower, upper, bins), count_on_host(samples, bins, bin_of)) == -1);
}

TEST_CASE("histogram_even has half-open bins") {
  CHECK(even_counts(std::vector{2, 6, 7, 2, 3, 0, 2, 2, 6, 999}, 0, 12, 7) == std::vector<u32>{1, 5, 0, 2, 1, 0, 0});
}

TEST_CASE("histogram_even is exact for integers") {
  const WithTuning tuning{HistogramTuning{.threads = 64}};
  using Long = std::numeric_limits<i64>;
  check_even_integers<i8>(-100, 100, 7);
  check_even_integers<u8>(0, 256, 1000);
  check_even_integers<u8>(-1000, 1000, 33);
  check_even_integers<u8>(300, 400, 3);
  check_even_integers<i16>(Long::min(), Long::max(), 1000);
  check_even_integers<u32>(i64{0}, i64{1} << 32, 1000);
  check_even_integers<i64>(Long::min(), Long::max(), 999);
  check_even_integers<u64>(u64{0}, ~u64{0}, 1001);
  Random random{1};
  for (int round = 0; round < 30; ++round) {
    const auto bins = static_cast<u32>(random.below(300) + 1);
    const auto lower = static_cast<i64>(random.bits()) >> (2 + random.below(60));
    check_even_integers<i64>(lower, lower + 1 + static_cast<i64>(random.bits() >> (2 + random.below(60))), bins);
    const i64 low = random.between(-(i64{1} << 31), i64{1000});
    check_even_integers<i32>(low, low + 1 + static_cast<i64>(random.bits() >> (32 + random.below(30))), bins);
  }
}

TEST_CASE("histogram_even puts the float below the upper bound in the last bin, and skips the bound and NaN") {
  const f32 infinity = std::numeric_limits<f32>::infinity();
  const std::vector samples{std::nextafter(0.7F, 0.0F), 0.7F, std::nanf(""), 0.1F, infinity, -infinity};
  CHECK(even_counts(samples, 0.1F, 0.7F, 3) == std::vector<u32>{1, 0, 1});
  CHECK(even_counts(std::vector{std::nextafter(0.7, 0.0), 0.7}, 0.1, 0.7, 3) == std::vector<u32>{0, 0, 1});
}

TEST_CASE("histogram_even puts a float on an edge in the bin that begins there, at any scale") {
  std::vector<f32> edges(100);
  for (u32 edge = 0; edge < 100; ++edge) edges[edge] = 49 * static_cast<f32>(edge) - 490;
  CHECK(even_counts(edges, -490, 4410, 100) == std::vector<u32>(100, 1));
  const f64 huge = std::numeric_limits<f64>::max();
  CHECK(even_counts(std::vector{-huge, -1e300, 0.0, 1e308, huge}, -huge, huge, 4) == std::vector<u32>{1, 1, 1, 1});
  const f64 tiny = std::numeric_limits<f64>::denorm_min();
  CHECK(even_counts(std::vector{0.0, tiny, 2 * tiny, 3 * tiny}, 0, 3 * tiny, 3) == std::vector<u32>{1, 1, 1});
  CHECK(even_counts(std::vector{f16{0.5F}, f16{0.75F}}, 0, 1, 2) == std::vector<u32>{0, 2});
  CHECK(even_counts(std::vector{0, 1, 2, 2, 3}, 0.5, 2.5, 2) == std::vector<u32>{1, 2});
}

TEST_CASE("histogram_even refuses bounds that make no bins") {
  const std::vector samples{1};
  CHECK_THROWS_MATCHES(even_counts(samples, -3, -3, 1), Error, is_error(ErrorKind::configuration, "-3 and -3"));
  CHECK_THROWS_MATCHES(even_counts(samples, 0.0, std::nan(""), 1), Error, is_error(ErrorKind::configuration, "finite"));
  CHECK_THROWS_MATCHES(even_counts(samples, -1, ~u64{0}, 1), Error, is_error(ErrorKind::configuration, "apart"));
}

template <class Sample, class Edge>
void check_range(std::vector<Sample> samples, std::vector<Edge> edges) {
  CAPTURE(edges.size(), sizeof(Sample), sizeof(Edge));
  std::ranges::sort(edges);
  for (const Edge edge : edges) samples.push_back(static_cast<Sample>(edge));
  const auto bin_of = [&](Sample sample) {
    const auto reached = [&](Edge edge) { return static_cast<long double>(edge) <= static_cast<long double>(sample); };
    return std::ranges::partition_point(edges, reached) - edges.begin() - 1;
  };
  const Stream stream{test_device()};
  const Margined<u32> counts{stream, edges.size() - 1};
  histogram_range(stream, stream.upload(samples), stream.upload(edges), counts.span());
  CHECK(first_difference(counts.download(), count_on_host(samples, edges.size() - 1, bin_of)) == -1);
}

TEST_CASE("histogram_range searches its edges, which may repeat and have another type") {
  with_each_strategy([] {
    std::vector<f32> samples = random_vector<f32>(2000, 1);
    samples[5] = std::nanf("");
    check_range(samples, random_vector<f32>(513, 2, -0.9F, 0.9F));
    check_range(random_vector<u8>(2000, 3), random_vector<i32>(300, 4, -20, 300));
  });
  const WithTuning tuning{HistogramTuning{.threads = 64}};
  for (const u32 edges : {1U, 2U, 3U, 8U, 9U, 32U, 33U, 34U, 64U, 225U, 226U, 1024U, 2017U, 4097U}) {
    check_range(random_vector<i64>(500, 5), random_vector<u64>(edges, 6));
  }
  check_range(random_vector<i32>(500, 7, -9, 9), random_vector<f32>(6, 8, -8, 8));
}

TEST_CASE("histogram_range reports edges that are out of order or of the wrong number") {
  const Stream stream{test_device()};
  const Buffer<u32> counts = stream.allocate<u32>(3);
  histogram_range(stream, counting<f32>(9), stream.upload(std::vector<f32>{0, 4, 3, 2}), counts);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "edge").at(2));
  histogram_range(stream, counting<f32>(9), stream.upload(std::vector<f32>{std::nanf(""), 1, 2, 3}), counts);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "edge").at(0));
  CHECK_THROWS_MATCHES(histogram_range(stream, counting<f32>(9), counting<f32>(3), counts), Error,
                       is_error(ErrorKind::length, "3 edges but 3 bins"));
}

}  // namespace
}  // namespace ptxx
