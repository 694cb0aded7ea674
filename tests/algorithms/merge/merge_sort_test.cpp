#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/merge/merge_sort.hpp>

#include <cmath>

#include "records.hpp"

namespace ptxx {
namespace {

void check_sort_of(const Stream& stream, const std::vector<u32>& keys) {
  CAPTURE(keys.size());
  const Margined in{stream, keys, keys.size() % 3};
  const Margined<u32> out{stream, keys.size(), keys.size() % 5};
  merge_sort(stream, in.span(), out.span(), by_high_byte);
  CHECK(first_difference(out.download(), stably_sorted(keys, by_high_byte)) == -1);
  CHECK(first_difference(in.download(), keys) == -1);
}

TEST_CASE("merge_sort is stable in every strategy") {
  const Stream stream{test_device()};
  for (const MergeTuning& tuning : {tiny_one_launch, tiny_two_ways, tiny_eight_ways, tiny_narrow}) {
    CAPTURE(tuning.ways, tuning.search);
    const WithTuning chosen{tuning};
    for (const std::size_t n : {0U, 1U, 2U, 159U, 160U, 161U, 192U, 193U, 500U, 1280U, 1281U, 3001U, 11'000U}) {
      check_sort_of(stream, random_vector<u32>(n, n));
    }
    std::vector<u32> ordered = stably_sorted(random_vector<u32>(2000, 1), by_high_byte);
    check_sort_of(stream, ordered);
    check_sort_of(stream, {ordered.rbegin(), ordered.rend()});
    check_sort_of(stream, random_vector<u32>(2000, 2, 0, 1000));
  }
}

TEST_CASE("a sort by counting is stable, in place too") {
  const Stream stream{test_device()};
  const WithTuning chosen{tiny_counted};
  for (const std::size_t n : {0U, 1U, 31U, 32U, 33U, 320U, 321U, 777U}) {
    const std::vector<u32> keys = random_vector<u32>(n, n);
    check_sort_of(stream, keys);
    const Margined data{stream, keys};
    merge_sort(stream, data.span(), by_high_byte);
    CHECK(first_difference(data.download(), stably_sorted(keys, by_high_byte)) == -1);
  }
}

TEST_CASE("merge_sort is stable under the usual tunings") {
  const Stream stream{test_device()};
  const std::size_t per_multiprocessor = test_device().properties().multiprocessors;
  for (const std::size_t n : {std::size_t{1000}, 3001 * per_multiprocessor, 20'001 * per_multiprocessor,
                              10'007 * per_multiprocessor, 33'333 * per_multiprocessor}) {
    check_sort_of(stream, random_vector<u32>(n, n));
  }
}

TEST_CASE("merge_sort_pairs writes zips, and fits the oldest architecture") {
  for (const Device& device : {test_device(), Device::simulator({.target = sm_75, .multiprocessors = 1})}) {
    const Stream stream{device};
    const std::size_t n = std::size_t{12'345} * device.properties().multiprocessors;
    const std::vector<u32> keys = random_vector<u32>(n, 7);
    const Buffer<u32> in = stream.upload(keys);
    const Buffer<u32> out = stream.allocate<u32>(n);
    const Buffer<u32> copies = stream.allocate<u32>(n);
    const Buffer<u32> origins = stream.allocate<u32>(n);
    merge_sort_pairs(stream, in, zip(in, counting<u32>(n)), out, zip(copies, origins), by_high_byte);
    const auto by_key = [&](u32 a, u32 b) { return by_high_byte(keys[a], keys[b]); };
    CHECK(first_difference(stream.download(origins), stably_sorted(numbers_below(n), by_key)) == -1);
    CHECK(first_difference(stream.download(copies), stream.download(out)) == -1);
  }
}

TEST_CASE("merge_sort rearranges a zip in place, by counting and by merging") {
  const Stream stream{test_device()};
  for (const std::size_t n : {100U, 400U, 20'001U}) {
    CAPTURE(n);
    const std::vector<u32> keys = random_vector<u32>(n, n);
    const Buffer<u32> sorted = stream.upload(keys);
    const Buffer<u32> origins = stream.upload(numbers_below(n));
    merge_sort(stream, zip(sorted, origins), [](auto a, auto b) { return by_high_byte(get<0>(a), get<0>(b)); });
    const auto by_key = [&](u32 a, u32 b) { return by_high_byte(keys[a], keys[b]); };
    CHECK(first_difference(stream.download(origins), stably_sorted(numbers_below(n), by_key)) == -1);
    CHECK(first_difference(stream.download(sorted), stably_sorted(keys, by_high_byte)) == -1);
  }
}

TEST_CASE("merge_sort_pairs moves values as large as the manual promises") {
  using Large = std::array<u64, 122>;
  const Stream stream{Device::simulator({.target = sm_75})};
  const std::vector<u32> keys = random_vector<u32>(150, 8);
  const std::vector<Large> values = random_bits_vector<Large>(keys.size(), 9);
  const Buffer<Large> moved = stream.upload(values);
  merge_sort_pairs(stream, stream.upload(keys), moved, by_high_byte);
  std::vector<Large> expected;
  const auto by_key = [&](u32 a, u32 b) { return by_high_byte(keys[a], keys[b]); };
  for (const u32 index : stably_sorted(numbers_below(keys.size()), by_key)) expected.push_back(values[index]);
  CHECK(first_difference(stream.download(moved), expected) == -1);
}

TEST_CASE("merge_sort orders keys of many members") {
  using Row = std::array<u32, 9>;
  const Stream stream{test_device()};
  const std::vector<Row> rows = random_bits_vector<Row>(2100, 10);
  const auto by_last = [](const auto& a, const auto& b) { return by_high_byte(a[8], b[8]); };
  const Buffer<Row> data = stream.upload(rows);
  merge_sort(stream, data, by_last);
  CHECK(first_difference(stream.download(data), stably_sorted(rows, by_last)) == -1);
}

struct Person {
  f64 height;
  u8 group;
  i16 age;
};

TEST_CASE("merge_sort_pairs orders structs in place, and moves values of any size") {
  using Payload = std::array<u8, 13>;
  const Stream stream{test_device()};
  constexpr std::size_t n = 2500;
  Random random{3};
  std::vector<Person> people(n);
  for (Person& person : people) person = {random.fraction(), random.between<u8>(0, 3), random.between<i16>(-9, 9)};
  const std::vector<Payload> payloads = random_bits_vector<Payload>(n, 4);
  const std::vector<u32> order = stably_sorted(numbers_below(n), [&](u32 a, u32 b) {
    return std::pair{people[a].group, -people[a].age} < std::pair{people[b].group, -people[b].age};
  });

  const Buffer<Person> keys = stream.upload(people);
  const Buffer<Payload> values = stream.upload(payloads);
  merge_sort_pairs(stream, keys, values, [](const Value<Person>& a, const Value<Person>& b) {
    return select(a[&Person::group] == b[&Person::group], a[&Person::age] > b[&Person::age],
                  a[&Person::group] < b[&Person::group]);
  });
  const std::vector<Person> sorted_people = stream.download(keys);
  const std::vector<Payload> sorted_payloads = stream.download(values);
  CHECK(std::ranges::all_of(numbers_below(n), [&](u32 i) {
    return sorted_people[i].height == people[order[i]].height && sorted_payloads[i] == payloads[order[i]];
  }));
}

TEST_CASE("a comparator is given only real keys, so it may use them as indices") {
  const Stream stream{test_device()};
  const std::vector<u32> table = random_vector<u32>(1500, 5, 0, 99);
  const Buffer<u32> ranks = stream.upload(table);
  const Buffer<u32> out = stream.allocate<u32>(table.size());
  static constexpr u32 bias = 1 << 30;
  std::vector<u32> expected =
      stably_sorted(numbers_below(table.size()), [&](u32 a, u32 b) { return table[a] < table[b]; });
  for (u32& index : expected) index += bias;
  for (const MergeTuning& tuning : {tiny_one_launch, tiny_eight_ways, tiny_narrow}) {
    const WithTuning chosen{tuning};
    merge_sort(stream, mapped(counting<u32>(table.size()), [](const Value<u32>& i) { return i + bias; }), out,
               [&](const Value<u32>& a, const Value<u32>& b) -> Value<bool> {
                 const Global<u32> rank = argument(ranks);
                 const Value first = rank[a - bias];
                 return first < rank[b - bias];
               });
    CHECK(first_difference(stream.download(out), expected) == -1);
  }
}

TEST_CASE("a comparator that is no strict weak order loses no record") {
  const Stream stream{test_device()};
  // It is an order but for a few pairs, so that late passes are spoilt too.
  const auto nearly_an_order = [](auto a, auto b) { return (a < b) != ((a ^ b) % 509U == 0U); };
  for (const MergeTuning& tuning : {tiny_one_launch, tiny_two_ways, tiny_eight_ways, tiny_narrow, tiny_counted}) {
    CAPTURE(tuning.ways, tuning.search, tuning.most_counted);
    const WithTuning chosen{tuning};
    const std::vector<u32> keys = random_vector<u32>(tuning.most_counted != 0 ? 600 : 4000, 6);
    const auto check_kept = [&](const auto& less) {
      const Margined data{stream, keys};
      merge_sort(stream, data.span(), less);
      CHECK(first_difference(stably_sorted(data.download(), std::less{}), stably_sorted(keys, std::less{})) == -1);
    };
    check_kept(no_order_at_all);
    check_kept(nearly_an_order);
  }
}

TEST_CASE("a comparator that is no strict weak order is given only keys from the input") {
  const Stream stream{test_device()};
  constexpr u32 count = 4000;
  const Buffer<u32> indices = stream.upload(numbers_below(count));
  const auto checks_its_keys = [](Value<u32> a, Value<u32> b) {
    assert_(a < count && b < count, "not a key");
    return (a * 7919U % 4001U < b * 7919U % 4001U) != ((a ^ b) % 61U == 0U);
  };
  for (const MergeTuning& tuning : {tiny_one_launch, tiny_two_ways, tiny_eight_ways, tiny_narrow}) {
    CAPTURE(tuning.ways, tuning.search);
    const WithTuning chosen{tuning};
    const Buffer<u32> out = stream.upload(std::vector<u32>(count, count));
    merge_sort(stream, indices, out, checks_its_keys);
    CHECK(stably_sorted(stream.download(out), std::less{}) == numbers_below(count));
  }
}

TEST_CASE("merge_sort follows a length from the device, in a graph too") {
  const Stream stream{test_device()};
  for (const MergeTuning& tuning : {tiny_one_launch, tiny_eight_ways, tiny_counted}) {
    const WithTuning chosen{tuning};
    const Buffer<u32> data = stream.allocate<u32>(tuning.most_counted != 0 ? 500 : 2000);
    const Buffer<u64> count = stream.allocate<u64>(1);
    const Graph graph = stream.capture([&] { merge_sort(stream, first(data, count), by_high_byte); });
    for (const u64 length : {0U, 100U, 1234U, 9999U}) {
      CAPTURE(tuning.ways, length);
      std::vector<u32> keys = random_vector<u32>(data.size(), length);
      stream.upload(keys, data);
      stream.upload(std::vector{length}, count);
      stream.launch(graph);
      std::stable_sort(keys.data(), keys.data() + std::min(length, data.size()), by_high_byte);
      CHECK(first_difference(stream.download(data), keys) == -1);
    }
  }
}

TEST_CASE("ops::less and ops::greater give the order of radix_sort") {
  const Stream stream{test_device()};
  const Buffer<f32> keys = stream.upload(std::vector{0.0F, -0.0F, NAN, 0.0F, -1.0F});
  const Buffer<u32> values = stream.upload(numbers_below(5));
  merge_sort_pairs(stream, keys, values);
  CHECK(stream.download(values) == std::vector<u32>{4, 0, 1, 3, 2});
  merge_sort_pairs(stream, keys, values, ops::greater);
  CHECK(stream.download(values) == std::vector<u32>{2, 0, 1, 3, 4});
}

TEST_CASE("merge_sort refuses mistakes") {
  const Stream stream{test_device()};
  const Buffer<u32> data = stream.zeros<u32>(10);
  CHECK_THROWS_MATCHES(merge_sort_pairs(stream, data.subspan(0, 4), data.subspan(4, 5), by_high_byte), Error,
                       is_error(ErrorKind::length, "merge_sort_pairs", "4 keys but 5 values"));
  CHECK_THROWS_MATCHES(merge_sort(stream, data.subspan(0, 5), data.subspan(1, 5), by_high_byte), Error,
                       is_error(ErrorKind::configuration, "overlaps"));
  const Buffer<std::array<u64, 1000>> huge = stream.allocate<std::array<u64, 1000>>(10);
  CHECK_THROWS_MATCHES(merge_sort_pairs(stream, data, huge, by_high_byte), Error,
                       is_error(ErrorKind::type, "8004 bytes", "indices"));
}

}  // namespace
}  // namespace ptxx
