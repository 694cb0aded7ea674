#include <ptxx/algorithms/merge/bounds.hpp>
#include <ptxx/algorithms/merge/merge.hpp>

#include "records.hpp"

namespace ptxx {
namespace {

std::vector<u32> sorted_run(std::size_t count, u64 seed) {
  return stably_sorted(random_vector<u32>(count, seed), by_high_byte);
}

void check_merge_of(const Stream& stream, const std::vector<u32>& a, const std::vector<u32>& b) {
  CAPTURE(a.size(), b.size());
  const Margined on_a{stream, a, 1};
  const Margined on_b{stream, b, 2};
  const Margined<u32> out{stream, a.size() + b.size(), 3};
  merge(stream, on_a.span(), on_b.span(), out.span(), by_high_byte);
  std::vector<u32> expected(a.size() + b.size());
  std::merge(a.begin(), a.end(), b.begin(), b.end(), expected.begin(), by_high_byte);
  CHECK(first_difference(out.download(), expected) == -1);
}

TEST_CASE("merge is std::merge") {
  const Stream stream{test_device()};
  for (const MergeTuning& tuning : {tiny_one_launch, tiny_two_ways, tiny_narrow}) {
    const WithTuning chosen{tuning};
    for (const std::size_t a : {0U, 1U, 192U, 2001U}) {
      for (const std::size_t b : {0U, 1U, 191U, 3000U}) check_merge_of(stream, sorted_run(a, 1), sorted_run(b, 2));
    }
    check_merge_of(stream, std::vector<u32>(700, ~0U), numbers_below(900));
    check_merge_of(stream, numbers_below(700), numbers_below(900));
  }
  check_merge_of(stream, sorted_run(5000, 3), sorted_run(777, 4));
  check_merge_of(stream, sorted_run(std::size_t{20'000} * test_device().properties().multiprocessors, 5),
                 sorted_run(9999, 6));
}

TEST_CASE("merge_pairs takes lazy views and lengths from the device") {
  const Stream stream{test_device()};
  const Buffer<u8> a = stream.upload(std::vector<u8>{9, 5, 5, 1, 77});
  const Buffer<u8> b = stream.upload(std::vector<u8>{7, 5, 0});
  const Buffer<i32> count = stream.upload(std::vector{4});
  const Buffer<u8> keys = stream.zeros<u8>(8);
  const Buffer<i64> values = stream.zeros<i64>(8);
  merge_pairs(stream, first(a, count), counting<i64>(5), b,
              mapped(counting<i64>(3), [](const Value<i64>& i) { return -1 - i; }), keys, values, ops::greater);
  CHECK(stream.download(keys) == std::vector<u8>{9, 7, 5, 5, 5, 1, 0, 0});
  CHECK(stream.download(values) == std::vector<i64>{0, -1, 1, 2, -2, 3, -3, 0});
}

TEST_CASE("a merge of unsorted inputs writes only keys that it was given") {
  const Stream stream{test_device()};
  const Buffer<u32> b = stream.upload(random_vector<u32>(2000, 8, 1, 1U << 31));
  for (const MergeTuning& tuning : {tiny_one_launch, tiny_two_ways, tiny_narrow}) {
    const WithTuning chosen{tuning};
    const Buffer<u32> a = stream.upload(random_vector<u32>(3000, 7, 1, 1U << 31));
    const Margined<u32> out{stream, a.size() + b.size()};
    merge(stream, a, b, out.span(), by_high_byte);
    CHECK(std::ranges::all_of(out.download(), [](u32 key) { return key >= 1 && key <= 1U << 31; }));
  }
}

TEST_CASE("lower_bound and upper_bound are the standard library's") {
  const Stream stream{test_device()};
  const std::vector<u32> queries = random_vector<u32>(700, 9);
  const Buffer<u32> sought = stream.upload(queries);
  for (const BoundsTuning& tuning : {BoundsTuning{}, BoundsTuning{64, 3, 37}, BoundsTuning{.lanes = 16}}) {
    const WithTuning chosen{tuning};
    for (const std::size_t n : {0U, 1U, 2U, 36U, 37U, 38U, 74U, 1000U}) {
      CAPTURE(tuning.samples, tuning.lanes, n);
      const std::vector<u32> keys = sorted_run(n, n);
      const Buffer<u32> sorted = stream.upload(keys);
      const Margined<i64> lower{stream, queries.size()};
      const Margined<i64> upper{stream, queries.size()};
      lower_bound(stream, sorted, sought, lower.span(), by_high_byte);
      upper_bound(stream, sorted, sought, upper.span(), by_high_byte);
      std::vector<i64> expected_lower;
      std::vector<i64> expected_upper;
      for (const u32 query : queries) {
        const auto equal = std::equal_range(keys.begin(), keys.end(), query, by_high_byte);
        expected_lower.push_back(equal.first - keys.begin());
        expected_upper.push_back(equal.second - keys.begin());
      }
      CHECK(first_difference(lower.download(), expected_lower) == -1);
      CHECK(first_difference(upper.download(), expected_upper) == -1);
    }
  }
}

TEST_CASE("a search is right under each of the usual tunings") {
  const Stream stream{test_device()};
  const std::vector<u32> keys = sorted_run(20'000, 1);
  const Buffer<u32> sorted = stream.upload(keys);
  for (const std::size_t share : {32U, 999U, 1000U, 10'000U}) {
    std::vector<u32> queries = random_vector<u32>(share * test_device().properties().multiprocessors, share);
    const Margined<u32> out{stream, queries.size()};
    lower_bound(stream, sorted, stream.upload(queries), out.span(), by_high_byte);
    for (u32& query : queries) {
      query = static_cast<u32>(std::lower_bound(keys.begin(), keys.end(), query, by_high_byte) - keys.begin());
    }
    CHECK(first_difference(out.download(), queries) == -1);
  }
}

TEST_CASE("a search counts past 2^32") {
  const Stream stream{test_device()};
  const Buffer<u64> queries = stream.upload(std::vector<u64>{0, 5'000'000'000, ~u64{0}});
  const Buffer<u64> out = stream.allocate<u64>(3);
  upper_bound(stream, counting<u64>(6'000'000'000), queries, out);
  CHECK(stream.download(out) == std::vector<u64>{1, 5'000'000'001, 6'000'000'000});
}

TEST_CASE("merges and searches refuse mistakes") {
  const Stream stream{test_device()};
  const Buffer<u32> data = stream.zeros<u32>(256);
  const Buffer<u8> narrow = stream.zeros<u8>(256);
  CHECK_THROWS_MATCHES(merge(stream, data.subspan(0, 2), data.subspan(2, 3), data.subspan(8, 4)), Error,
                       is_error(ErrorKind::length, "2 and 3 inputs but 4 outputs"));
  CHECK_THROWS_MATCHES(merge(stream, data.subspan(0, 2), data.subspan(2, 3), data.subspan(0, 5)), Error,
                       is_error(ErrorKind::configuration, "overlaps"));
  CHECK_THROWS_MATCHES(lower_bound(stream, data, data, narrow), Error, is_error(ErrorKind::type, "u8", "256"));
}

}  // namespace
}  // namespace ptxx
