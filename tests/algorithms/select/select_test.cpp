#include <ptxx/algorithms/select/partition.hpp>
#include <ptxx/algorithms/select/select.hpp>

#include "algorithms/select/cases.hpp"

namespace ptxx::selection {
namespace {

template <class T>
std::vector<T> without_repeats(std::vector<T> values) {
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

Words odd_then_even(const Words& values) {
  Words all = kept(values, is_odd);
  std::ranges::remove_copy_if(values, std::back_inserter(all), is_odd);
  return all;
}

TEST_CASE("selections keep their order, also in place") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(small_tunings())};
  for (const std::size_t n : sizes) {
    CAPTURE(n);
    const Words values = random_runs(n, n % 2 == 0 ? 1 : 700);
    const Words odd = kept(values, is_odd);
    const Margined data{stream, values, n % 3};
    const Margined<u32> out{stream, odd.size(), n % 5};
    CHECK(select_if(stream, data.span(), out.span(), is_odd) == odd.size());
    CHECK(holds(out, odd));

    std::vector<u8> flags;
    for (const u32 value : values) { flags.push_back(is_odd(value) ? (value % 3 == 0 ? 2 : 255) : 0); }
    CHECK(select_flagged(stream, data.span(), stream.upload(flags), data.span()) == odd.size());
    CHECK(stream.download(data.span().subspan(0, odd.size())) == odd);
  }
}

TEST_CASE("unique keeps the first of each run, also in place through a view") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(small_tunings())};
  for (const std::size_t n : sizes) {
    CAPTURE(n);
    Words keys = random_runs(n, n % 2 == 0 ? 1 : 700);
    std::vector<u64> starts;
    for (std::size_t i = 0; i < n; ++i) {
      if (i == 0 || keys[i] != keys[i - 1]) { starts.push_back(i); }
    }
    const Margined data{stream, keys, n % 3};
    const Margined<u32> out{stream, n};
    const Margined<u64> positions{stream, n};
    CHECK(unique_by_key(stream, data.span(), counting<u64>(n), out.span(), positions.span()) == starts.size());
    CHECK(holds(out, without_repeats(keys)));
    CHECK(holds(positions, starts));

    const auto halve = [](auto x) { return x / 2U; };
    std::ranges::transform(keys, keys.begin(), halve);
    const u64 count = unique(stream, mapped(data.span(), halve), data.span());
    CHECK(stream.download(data.span().subspan(0, count)) == without_repeats(keys));
  }
}

TEST_CASE("partitions keep the order of every group") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(small_tunings())};
  const auto is_small = [](auto x) { return x < 300U; };
  for (const std::size_t n : sizes) {
    CAPTURE(n);
    const Words values = random_runs(n, n % 2 == 0 ? 1 : 700);
    const Buffer<u32> in = stream.upload(values);
    const Words odd = kept(values, is_odd);
    const Words even = kept(values, std::not_fn(is_odd));
    const Margined<u32> odds{stream, n, 1};
    const Margined<u32> evens{stream, even.size()};
    CHECK(partition_copy(stream, in, odds.span(), evens.span(), is_odd) == odd.size());
    CHECK((holds(odds, odd) && holds(evens, even)));

    const Margined<u32> out{stream, n};
    CHECK(partition(stream, in, out.span(), is_odd) == odd.size());
    Words expected = odd_then_even(values);
    CHECK(holds(out, expected));
    const Margined<u32> by_flags{stream, n, 3};
    CHECK(partition_flagged(stream, in, mapped(in, is_odd), by_flags.span()) == odd.size());
    CHECK(holds(by_flags, expected));
    std::reverse(expected.begin() + std::ssize(odd), expected.end());
    CHECK(partition(stream, in, out.span(), is_odd, {.reverse_rest = true}) == odd.size());
    CHECK(holds(out, expected));

    const std::array groups{Margined<u32>{stream, n}, Margined<u32>{stream, n}, Margined<u32>{stream, n}};
    const Margined<u64> counts{stream, 2};
    partition(stream, in, groups[0].span(), groups[1].span(), groups[2].span(), counts.span(), is_odd, is_small);
    CHECK(holds(counts, {odd.size(), kept(even, is_small).size()}));
    CHECK((holds(groups[0], odd) && holds(groups[1], kept(even, is_small)) &&
           holds(groups[2], kept(even, std::not_fn(is_small)))));
  }
}

TEST_CASE("large selections of words and bytes, in place") {
  const Stream stream{test_device()};
  const Words words = random_runs(large_size(stream), 2);
  const Buffer<u32> data = stream.upload(words);
  const u64 count = unique(stream, data, data);
  CHECK(first_difference(stream.download(data.subspan(0, count)), without_repeats(words)) == -1);

  const std::vector<u8> bytes = random_vector<u8>(large_size(stream), 1);
  const Buffer<u8> narrow = stream.upload(bytes);
  const u64 odd = select_if(stream, narrow, narrow, is_odd);
  CHECK(first_difference(stream.download(narrow.subspan(0, odd)), kept(bytes, is_odd)) == -1);
}

TEST_CASE("structs are selected whole, and equal when all their members are") {
  const Stream stream{test_device()};
  const std::vector<Order> orders = random_orders(3001);
  const Buffer<Order> in = stream.upload(orders);
  const Margined<Order> distinct{stream, orders.size()};
  CHECK(unique(stream, in, distinct.span()) == without_repeats(orders).size());
  CHECK(holds(distinct, without_repeats(orders)));

  using Wide = std::array<u64, 40>;
  const std::vector<Wide> rows = random_bits_vector<Wide>(200, 1);
  const Margined<Wide> chosen{stream, rows.size()};
  CHECK(select_if(stream, stream.upload(rows), chosen.span(), [](Value<Wide> row) { return is_odd(row[9]); }) != 0);
  CHECK(holds(chosen, kept(rows, [](const Wide& row) { return is_odd(row[9]); })));
}

TEST_CASE("zeros of both signs are equal and unset, and a NaN is neither") {
  const Stream stream{test_device()};
  constexpr f32 nan = std::numeric_limits<f32>::quiet_NaN();
  const Buffer<f32> in = stream.upload(std::vector{-0.0F, 0.0F, nan, nan, 0.5F});
  const Margined<f32> out{stream, 5};
  CHECK(select_flagged(stream, in, in, out.span()) == 3);
  CHECK(unique(stream, in, out.span()) == 4);
  CHECK(holds(out, {-0.0F, nan, nan, 0.5F}));
}

TEST_CASE("a count on the device limits the next selection") {
  const Stream stream{test_device()};
  const u64 length = GENERATE(0U, 2500U);
  const Buffer<u64> limit = stream.upload(std::vector{length});
  const Margined<u32> out{stream, 9000};
  CHECK(partition(stream, first(counting<u32>(9000), limit), out.span(), is_odd) == length / 2);
  Words expected(length);
  std::iota(expected.begin(), expected.end(), 0U);
  expected = odd_then_even(expected);
  CHECK(holds(out, expected));
  const auto flags = mapped(counting<u32>(9000), is_odd);
  CHECK(partition_flagged(stream, first(counting<u32>(9000), limit), flags, out.span(), {.reverse_rest = true}) ==
        length / 2);
  std::reverse(expected.begin() + std::ssize(expected) / 2, expected.end());
  CHECK(holds(out, expected));
}

TEST_CASE("an output too small for the selection is a data error, and holds what fits") {
  const Stream stream{test_device()};
  const Margined<u32> out{stream, 3};
  const Buffer<u64> count = stream.allocate<u64>(1);
  select_if(stream, counting<u32>(9000), out.span(), count, is_odd);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "too small").at(3));
  CHECK(holds(out, {1, 3, 5}));
  CHECK(stream.download_value(count) == 4500);
  CHECK_THROWS_MATCHES(partition_copy(stream, counting<u32>(9), stream.allocate<u32>(4), out.span(), is_odd), Error,
                       is_error(ErrorKind::data, "too small"));
  CHECK(holds(out, {0, 2, 4}));
}

TEST_CASE("selections refuse wrong lengths and overlaps") {
  const Stream stream{test_device()};
  const Buffer<u64> data = stream.zeros<u64>(10);
  const Buffer<u64> other = stream.zeros<u64>(10);
  CHECK_THROWS_MATCHES(select_flagged(stream, data, other.subspan(1), data), Error,
                       is_error(ErrorKind::length, "select_flagged", "10 inputs but 9 flags"));
  CHECK_THROWS_MATCHES(unique(stream, data, data, other), Error, is_error(ErrorKind::length, "count has 10"));
  CHECK_THROWS_MATCHES(unique(stream, data, data.subspan(1)), Error, is_error(ErrorKind::configuration, "overlaps"));
  CHECK_THROWS_MATCHES(unique(stream, data, other, data.subspan(0, 1)), Error,
                       is_error(ErrorKind::configuration, "overlaps"));
  CHECK_THROWS_MATCHES(partition(stream, data, data, is_odd), Error, is_error(ErrorKind::configuration, "overlaps"));
}

}  // namespace
}  // namespace ptxx::selection
