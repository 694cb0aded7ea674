#include <ptxx/algorithms/runs/by_key.hpp>
#include <ptxx/algorithms/runs/copy_batched.hpp>
#include <ptxx/algorithms/runs/run_length.hpp>

#include "algorithms/select/cases.hpp"

namespace ptxx::selection {
namespace {

template <class T>
struct FoldedRuns {
  Words keys;
  Words lengths;
  std::vector<T> totals;
  std::vector<T> inclusive;
  std::vector<T> exclusive;

  template <class Op>
  FoldedRuns(const Words& all_keys, const std::vector<T>& values, Op op, T initial) {
    for (std::size_t i = 0; i < all_keys.size(); ++i) {
      if (i == 0 || all_keys[i] != all_keys[i - 1]) {
        keys.push_back(all_keys[i]);
        lengths.push_back(1);
        exclusive.push_back(initial);
        totals.push_back(values[i]);
      } else {
        ++lengths.back();
        exclusive.push_back(op(initial, totals.back()));
        totals.back() = op(totals.back(), values[i]);
      }
      inclusive.push_back(totals.back());
    }
  }
};

TEST_CASE("runs fold from left to right") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(small_tunings())};
  constexpr u64 initial = u64{5} << 32 | 9;
  for (const std::size_t n : sizes) {
    CAPTURE(n);
    const Words keys = random_runs(n, n % 2 == 0 ? 2 : 1500);
    const std::vector<u64> maps = random_affine_maps(n, n);
    const FoldedRuns runs{keys, maps, compose_affine, initial};
    const Margined in{stream, keys, n % 3};
    const Margined values{stream, maps};
    const Margined<u32> out_keys{stream, runs.keys.size()};
    const Margined<u64> totals{stream, runs.keys.size()};
    CHECK(reduce_by_key(stream, in.span(), values.span(), out_keys.span(), totals.span(), compose_affine) ==
          runs.keys.size());
    CHECK(holds(out_keys, runs.keys));
    CHECK(holds(totals, runs.totals));

    const Margined<u64> out{stream, n, 1};
    scan_by_key(stream, in.span(), values.span(), out.span(), compose_affine);
    CHECK(holds(out, runs.inclusive));
    exclusive_scan_by_key(stream, in.span(), values.span(), values.span(), compose_affine, initial);
    CHECK(holds(values, runs.exclusive));
  }
}

TEST_CASE("sums by key, with the device's own tuning") {
  const Stream stream{test_device()};
  const Words keys = random_runs(large_size(stream), GENERATE(15U, 20'000U));
  const FoldedRuns runs{keys, keys, std::plus{}, 0U};
  const Margined data{stream, keys};
  const Margined<u32> out_keys{stream, keys.size()};
  const Margined<u32> totals{stream, keys.size()};
  CHECK(reduce_by_key(stream, data.span(), data.span(), out_keys.span(), totals.span()) == runs.keys.size());
  CHECK((holds(out_keys, runs.keys) && holds(totals, runs.totals)));
  exclusive_scan_by_key(stream, data.span(), data.span(), data.span());
  CHECK(holds(data, runs.exclusive));
}

TEST_CASE("tiles fit a device with little shared memory") {
  const Stream stream{Device::simulator({.target = sm_75, .multiprocessors = 1})};
  const u64 n = large_size(stream);
  const Buffer<u32> keys = stream.allocate<u32>(n);
  const Buffer<u32> lengths = stream.allocate<u32>(n);
  CHECK(run_length_encode(stream, counting<u32>(n), keys, lengths) == n);
  CHECK(stream.download(lengths) == Words(n, 1));
}

TEST_CASE("structs serve as keys and as accumulators") {
  const Stream stream{test_device()};
  const Order a{1, 2, 3, 0.5F};
  const Order b{1, 2, 4, 2.0F};
  const Buffer<Order> orders = stream.upload(std::vector{a, a, a, b, a});
  const Margined<Order> keys{stream, 3};
  const Margined<Order> totals{stream, 3};
  const auto add_prices = [](Value<Order> x, Value<Order> y) {
    return make<Order>(x[&Order::customer], x[&Order::shop], x[&Order::day], x[&Order::price] + y[&Order::price]);
  };
  CHECK(reduce_by_key(stream, orders, orders, keys.span(), totals.span(), add_prices) == 3);
  CHECK((holds(keys, {a, b, a}) && holds(totals, {{1, 2, 3, 1.5F}, b, a})));
}

TEST_CASE("decoding undoes run-length encoding") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(small_tunings())};
  for (const std::size_t n : sizes) {
    CAPTURE(n);
    const Words keys = random_runs(n, n % 2 == 0 ? 2 : 1500);
    const FoldedRuns runs{keys, keys, std::plus{}, 0U};
    const Margined<u32> values{stream, n};
    const Margined<u32> lengths{stream, n};
    const Buffer<u64> count = stream.allocate<u64>(1);
    run_length_encode(stream, stream.upload(keys), values.span(), lengths.span(), count);
    CHECK((holds(values, runs.keys) && holds(lengths, runs.lengths)));
    const Margined<u32> decoded{stream, n + 2, 1};
    CHECK(run_length_decode(stream, first(values.span(), count), lengths.span(), decoded.span()) == n);
    CHECK(holds(decoded, keys));
  }
}

TEST_CASE("repeated_runs finds the runs of two or more") {
  const Stream stream{test_device()};
  const WithTuning tuning{GENERATE(small_tunings())};
  for (const std::size_t n : sizes) {
    CAPTURE(n);
    const Words keys = random_runs(n, n % 3 == 2 ? 1500 : 3);
    std::vector<u64> offsets;
    Words lengths;
    u64 offset = 0;
    for (const FoldedRuns runs{keys, keys, std::plus{}, 0U}; const u32 length : runs.lengths) {
      if (length > 1) {
        offsets.push_back(offset);
        lengths.push_back(length);
      }
      offset += length;
    }
    const Margined<u64> out_offsets{stream, offsets.size()};
    const Margined<u32> out_lengths{stream, offsets.size()};
    CHECK(repeated_runs(stream, stream.upload(keys), out_offsets.span(), out_lengths.span()) == offsets.size());
    CHECK((holds(out_offsets, offsets) && holds(out_lengths, lengths)));
  }
}

TEST_CASE("decoding repeats wide values") {
  using Wide = std::array<u64, 5>;
  const Stream stream{test_device()};
  const std::vector<Wide> values = random_bits_vector<Wide>(300, 1);
  const Words lengths = random_vector<u32>(values.size(), 2, 0, 9);
  std::vector<Wide> expected;
  for (std::size_t run = 0; run < values.size(); ++run) { expected.insert(expected.end(), lengths[run], values[run]); }
  const Margined<Wide> out{stream, expected.size()};
  CHECK(run_length_decode(stream, stream.upload(values), stream.upload(lengths), out.span()) == expected.size());
  CHECK(holds(out, expected));
}

TEST_CASE("decoding skips empty runs, and reports bad lengths") {
  const Stream stream{test_device()};
  std::vector<i64> lengths(5000);
  lengths[3] = 2;
  lengths[4000] = 1;
  const Margined<u32> out{stream, 4};
  const auto decode = [&] {
    return run_length_decode(stream, counting<u32>(5000), stream.upload(lengths), out.span());
  };
  CHECK(decode() == 3);
  CHECK(holds(out, {3, 3, 4000}));
  lengths[7] = -1;
  CHECK_THROWS_MATCHES(decode(), Error, is_error(ErrorKind::data, "negative").at(7));
  lengths[7] = lengths[8] = std::numeric_limits<i64>::max();
  CHECK_THROWS_MATCHES(decode(), Error, is_error(ErrorKind::data, "too small").at(4));
  CHECK(holds(out, {3, 3, 7, 7}));
}

// A `bool` would take every length for 1.
template <class Length>
constexpr bool holds_run_lengths = requires(Stream stream, Span<u32> values, Span<Length> lengths, Span<u64> count) {
  run_length_encode(stream, values, values, lengths, count);
};
static_assert(holds_run_lengths<u8> && !holds_run_lengths<bool>);

TEST_CASE("too many runs, or too long a run, are data errors") {
  const Stream stream{test_device()};
  const Margined<u32> values{stream, 2};
  const Margined<u8> lengths{stream, 2};
  Words keys(9000);
  std::iota(keys.begin() + 255, keys.end(), 1U);
  const auto encode = [&] { return run_length_encode(stream, stream.upload(keys), values.span(), lengths.span()); };
  CHECK_THROWS_MATCHES(encode(), Error, is_error(ErrorKind::data, "too small").at(2));
  CHECK((holds(values, {0, 1}) && holds(lengths, {255, 1})));
  keys.assign(256, 0);
  CHECK_THROWS_MATCHES(encode(), Error, is_error(ErrorKind::data, "too long").at(0));
}

TEST_CASE("batched copies of every length and alignment touch only their ranges") {
  const Stream stream{test_device()};
  Random random{1};
  const std::vector<u8> source = random_vector<u8>(20'000, 1);
  Words from;
  Words to;
  Words lengths;
  std::vector<u8> expected;
  for (u32 range = 0; range < 1500; ++range) {
    lengths.push_back(range % 500 == 9 ? 19'990 : range % (range / 9 + 1));
    from.push_back(range % 5 == 0 ? 20'000 - lengths.back() : random.between(0U, 20'000 - lengths.back()));
    const std::vector<u8> gap = Margined<u8>::untouched(random.below(3));
    expected.insert(expected.end(), gap.begin(), gap.end());
    to.push_back(static_cast<u32>(expected.size()));
    expected.insert(expected.end(), source.begin() + from.back(), source.begin() + from.back() + lengths.back());
  }
  const Buffer<u8> in = stream.upload(source);
  const Margined<u8> out{stream, expected.size()};
  copy_batched(stream, in, stream.upload(from), stream.upload(to), stream.upload(lengths), out.span());
  CHECK(holds(out, expected));

  const Margined<u8> by_address{stream, expected.size(), 5};
  const auto addresses = [&](const Words& offsets, u64 base) {
    std::vector<u64> all;
    for (const u32 offset : offsets) { all.push_back(base + offset); }
    return stream.upload(all);
  };
  copy_batched(stream, addresses(from, in.address()), addresses(to, by_address.span().address()),
               stream.upload(lengths));
  CHECK(holds(by_address, expected));
}

TEST_CASE("batched copies of a few words each reach their places") {
  const Stream stream{test_device()};
  const Words source = random_vector<u32>(1000, 2);
  const Words from = random_vector<u32>(700, 3, 0, 990);
  const Words lengths = random_vector<u32>(from.size(), 4, 0, 10);
  Words to;
  Words expected;
  for (std::size_t range = 0; range < from.size(); ++range) {
    to.push_back(static_cast<u32>(expected.size()));
    expected.insert(expected.end(), &source[from[range]], &source[from[range]] + lengths[range]);
  }
  const Margined<u32> out{stream, expected.size()};
  copy_batched(stream, stream.upload(source), stream.upload(from), stream.upload(to), stream.upload(lengths),
               out.span());
  CHECK(holds(out, expected));
}

TEST_CASE("a batched range outside its memory is skipped, and is a data error") {
  const Stream stream{test_device()};
  const Margined<u32> out{stream, 4};
  const auto numbers = [&](const std::vector<i32>& values) { return stream.upload(values); };
  copy_batched(stream, stream.upload(Words{1, 2, 3}), numbers({1, 99, 2, -1, 0}), numbers({0, 99, 2, 2, 3}),
               numbers({2, 0, 2, 1, 2}), out.span());
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "outside").at(2));
  CHECK(holds(out, {2, 3}));
}

}  // namespace
}  // namespace ptxx::selection
