// transform, and what every primitive has in common: views, lambdas, arguments and graphs.
#include <ptxx/algorithms/base/argument.hpp>
#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/reduce/reduce.hpp>
#include <ptxx/algorithms/scan/scan.hpp>
#include <ptxx/algorithms/transform/transform.hpp>
#include <ptxx/runtime.hpp>

#include <algorithm>
#include <numeric>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

TEST_CASE("transform reaches every element at any offset, and nothing else") {
  const Stream stream{test_device()};
  for (const std::size_t n : awkward_sizes()) {
    CAPTURE(n);
    const std::vector<u8> bytes = random_vector<u8>(n, n);
    const std::vector<f32> floats = random_vector<f32>(n, n);
    const Margined a{stream, bytes, n % 16};
    const Margined b{stream, floats, n % 3};
    const Margined<f64> out{stream, n, n % 2};
    transform(stream, a.span(), b.span(), out.span(), ops::multiplies);
    std::vector<f64> products(n);
    std::ranges::transform(bytes, floats, products.begin(), [](u8 x, f32 y) { return static_cast<f32>(x) * y; });
    CHECK(first_difference(out.download(), products) == -1);

    transform(stream, a.span(), a.span(), [](Value<u8> x) { return x * 3 + 1; });
    std::vector<u8> changed(n);
    std::ranges::transform(bytes, changed.begin(), [](u8 x) { return static_cast<u8>(x * 3 + 1); });
    CHECK(first_difference(a.download(), changed) == -1);
  }
}

TEST_CASE("views nest, and fuse into the primitive") {
  const Stream stream{test_device()};
  const auto squares = mapped(counting<u64>(10'000), [](auto i) { return i * i; });
  CHECK(reduce(stream, squares) == u64{9999} * 10'000 * 19'999 / 6);
  CHECK(ptx_of(sm_90, [&](Stream& recording) { static_cast<void>(reduce(recording, squares)); }).size() == 1);
}

struct Extent {
  f32 lowest;
  f32 highest;
  u8 parity;
};

TEST_CASE("zip reads and writes columns as tuples, and structs accumulate") {
  const Stream stream{test_device()};
  constexpr std::size_t n = 9001;
  const std::vector<f32> weights = random_vector<f32>(n, 1);
  const std::vector<u8> flags = random_vector<u8>(n, 2);
  const Margined a{stream, weights};
  const Margined b{stream, flags, 3};
  const Margined<u16> doubled{stream, n};
  const Margined<f64> negated{stream, n, 1};
  transform(stream, zip(a.span(), b.span()), zip(doubled.span(), negated.span()), [](auto row) {
    const auto [weight, flag] = row;
    return make<std::tuple<u16, f64>>(flag * 2, -weight);
  });
  CHECK(std::ranges::equal(doubled.download(), flags, [](u16 twice, u8 flag) { return twice == 2 * flag; }));
  CHECK(std::ranges::equal(negated.download(), weights, [](f64 minus, f32 weight) { return minus == -weight; }));

  const auto extents =
      mapped(zip(a.span(), b.span()), [](auto row) { return make<Extent>(get<0>(row), get<0>(row), get<1>(row)); });
  const auto widen = [](Value<Extent> x, Value<Extent> y) {
    return make<Extent>(min(get<0>(x), get<0>(y)), max(get<1>(x), get<1>(y)), get<2>(x) ^ get<2>(y));
  };
  const Extent all = reduce(stream, extents, widen, Extent{0, 0, 0});
  CHECK(all.lowest == std::ranges::min(weights));
  CHECK(all.highest == std::ranges::max(weights));
  CHECK(all.parity == std::accumulate(flags.begin(), flags.end(), 0, std::bit_xor{}));
  const Buffer<Extent> running = stream.allocate<Extent>(n);
  inclusive_scan(stream, extents, running, widen);
  CHECK(stream.download(running).back().parity == all.parity);

  CHECK_THROWS_MATCHES(reduce(stream, mapped(zip(a.span(), counting<u8>(5)), [](auto row) { return get<0>(row); })),
                       Error, is_error(ErrorKind::length, "zip", "9001"));
}

TEST_CASE("a view's function never sees an element past the end") {
  const Stream stream{test_device()};
  const Buffer<u32> table = stream.upload(std::vector<u32>{5, 6, 7});
  const auto looked_up = mapped(counting<u32>(3), [&](Value<u32> i) {
    if_ (i >= 3) { data_error("outside the table", i); }
    return argument(table)[i];
  });
  CHECK(reduce(stream, looked_up) == 18);
}

TEST_CASE("first takes its length from the device, and outputs follow it") {
  const Stream stream{test_device()};
  constexpr std::size_t n = 30'000;
  const Buffer<u32> ones = stream.upload(std::vector<u32>(n, 1));
  for (const i64 count : {-4, 0, 1, 4097, 30'000, 30'001}) {
    CAPTURE(count);
    const auto length = static_cast<u32>(std::clamp<i64>(count, 0, n));
    const Buffer<i64> on_device = stream.upload(std::vector{count});
    const auto head = first(ones, on_device);
    CHECK(reduce(stream, head) == length);
    CHECK(reduce(stream, head, [](auto a, auto b) { return a + b; }, 1) == length + 1);

    std::vector<u32> expected = Margined<u32>::untouched(n);
    std::iota(expected.begin(), expected.begin() + length, 1);
    for (const u32 wave_tiles : {0U, 4U}) {
      const WithTuning tuning{ScanTuning{.wave_tiles_per_multiprocessor = wave_tiles}};
      const Margined<u32> sums{stream, n};
      inclusive_scan(stream, head, sums.span());
      CHECK(first_difference(sums.download(), expected) == -1);
    }
    const Margined<u32> copies{stream, n};
    transform(stream, head, counting<u32>(n), copies.span(), ops::plus);
    CHECK(first_difference(copies.download(), expected) == -1);
  }
  CHECK_THROWS_MATCHES(reduce(stream, first(ones, ones)), Error, is_error(ErrorKind::length, "first", "exactly one"));
}

TEST_CASE("a captured value is always current, and an argument does not compile again") {
  const Stream stream{test_device()};
  const auto captured = [](const Stream& on, u32 factor) {
    return reduce(on, mapped(counting<u32>(4), [=](Value<u32> i) { return i * factor; }));
  };
  const auto passed = [](const Stream& on, u32 factor) {
    const std::array<u64, 4> large{0, 0, 0, factor};
    return reduce(on,
                  mapped(counting<u32>(4), [=](Value<u32> i) { return i * argument(factor) + argument(large)[3]; }));
  };
  for (const u32 factor : {2U, 3U, 2U}) {
    CHECK(captured(stream, factor) == 6 * factor);
    CHECK(passed(stream, factor) == 10 * factor);
  }
  const auto modules = [](const auto& call) {
    return ptx_of(sm_80,
                  [&](Stream& recording) {
                    for (const u32 factor : {2U, 3U, 2U}) call(recording, factor);
                  })
        .size();
  };
  CHECK(modules(captured) == 2);
  CHECK(modules(passed) == 1);
}

TEST_CASE("lambdas that cannot be right are refused") {
  const Stream stream{test_device()};
  const Buffer<u32> data = stream.zeros<u32>(100);
  u32 calls = 1'000'000;
  CHECK_THROWS_MATCHES(transform(stream, data, data, [&](Value<u32> x) { return x + ++calls; }), Error,
                       is_error(ErrorKind::trace, "views_test.cpp:", "traces differently"));
  CHECK_THROWS_MATCHES(
      transform(stream, counting<u32>(100), data, [&](Value<u32> i) { return argument(data)[99 - i]; }), Error,
      is_error(ErrorKind::configuration, "overlaps"));
  const auto misplaced = kernel("misplaced", [](Global<u32> out) { *out = argument(1U); });
  CHECK_THROWS_MATCHES(misplaced.ptx(sm_90), Error, is_error(ErrorKind::trace, "views_test.cpp:", "argument()"));
}

TEST_CASE("memory of another device is refused") {
  const Stream stream{test_device()};
  const Stream other{Device::simulator()};
  CHECK_THROWS_MATCHES(reduce(stream, other.zeros<u32>(3)), Error, is_error(ErrorKind::device, "reduce"));
}

TEST_CASE("a graph of primitives replays on new data, beside the same calls on its own stream") {
  const Stream stream{test_device()};
  const Stream other{test_device()};
  constexpr u32 n = 100'000;
  const Buffer<u32> data = stream.zeros<u32>(n);
  const Buffer<u32> sums = stream.allocate<u32>(n);
  const Buffer<u64> total = stream.allocate<u64>(1);
  const Graph graph = stream.capture([&] {
    inclusive_scan(stream, data, sums);
    reduce(stream, sums, total);
  });
  for (const u32 value : {1U, 3U}) {
    stream.upload(std::vector<u32>(n, value), data);
    stream.synchronize();
    other.launch(graph);
    CHECK(reduce(stream, data) == n * value);
    CHECK(other.download_value(total) == u64{n} * (n + 1) / 2 * value);
  }
}

}  // namespace
}  // namespace ptxx
