#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/reduce/reduce.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

// Small enough that short inputs have many tiles, and more blocks than one block has threads.
constexpr ReduceTuning tiny_reduce{.threads = 32, .rows = 2, .blocks_per_multiprocessor = 10};

template <class T>
void check_integer_reductions(const Stream& stream) {
  for (const std::size_t n : {0U, 1U, 255U, 4099U, 70'001U}) {
    CAPTURE(n, sizeof(T));
    const std::vector<T> values = random_vector<T>(n, n);
    const Margined in{stream, values, n % 3};
    const u64 sum =
        std::accumulate(values.begin(), values.end(), u64{0}, [](u64 a, T b) { return a + static_cast<u64>(b); });
    CHECK(static_cast<u64>(reduce(stream, in.span())) == sum);
    CHECK(reduce(stream, in.span(), ops::maximum) ==
          (n == 0 ? std::numeric_limits<T>::min() : std::ranges::max(values)));
  }
}

TEST_CASE("reduce handles every integer type, and returns sums in 64 bits") {
  const Stream stream{test_device()};
  check_integer_reductions<i8>(stream);
  check_integer_reductions<u8>(stream);
  check_integer_reductions<i16>(stream);
  check_integer_reductions<u16>(stream);
  check_integer_reductions<i32>(stream);
  check_integer_reductions<u32>(stream);
  check_integer_reductions<i64>(stream);
  check_integer_reductions<u64>(stream);
}

TEST_CASE("reduce keeps the order of an operator that does not commute, and applies the initial value once") {
  const Stream stream{test_device()};
  const WithTuning tuning{tiny_reduce};
  constexpr u64 initial = u64{5} << 32 | 9;
  for (const std::size_t n : awkward_sizes()) {
    CAPTURE(n);
    const std::vector<u64> maps = random_affine_maps(n, n);
    const Margined in{stream, maps, n % 2};
    CHECK(reduce(stream, in.span(), compose_affine, initial) ==
          std::accumulate(maps.begin(), maps.end(), initial, compose_affine));
    CHECK(reduce(stream, in.span(), ops::plus, 3) == std::accumulate(maps.begin(), maps.end(), u64{3}));
  }
}

TEST_CASE("each replay of a reduction sees only its own blocks' totals, however many have elements") {
  const Stream stream{test_device()};
  const WithTuning tuning{tiny_reduce};
  constexpr std::size_t most = 5000;
  constexpr u64 initial = u64{5} << 32 | 9;
  const Buffer<u64> in = stream.allocate<u64>(most);
  const Buffer<u64> count = stream.allocate<u64>(1);
  const Buffer<u64> out = stream.allocate<u64>(2);
  const Graph graph = stream.capture([&] {
    reduce(stream, first(in, count), out.subspan(0, 1), compose_affine, initial);
    reduce(stream, first(in, count), out.subspan(1, 1));
  });
  for (const std::size_t n : {most, std::size_t{300}, std::size_t{0}, most - 1}) {
    CAPTURE(n);
    std::vector<u64> maps = random_affine_maps(most, n);
    stream.upload(maps, in);
    stream.upload(std::vector<u64>{n}, count);
    stream.launch(graph);
    maps.resize(n);
    CHECK(stream.download(out) == std::vector{std::accumulate(maps.begin(), maps.end(), initial, compose_affine),
                                              std::accumulate(maps.begin(), maps.end(), u64{0})});
  }
}

TEST_CASE("every operator in ops has its identity") {
  const Stream stream{test_device()};
  const Buffer<i16> values = stream.upload(std::vector<i16>{7, -3, 5});
  CHECK(reduce(stream, values, ops::multiplies) == -105);
  CHECK(reduce(stream, values, ops::minimum) == -3);
  CHECK(reduce(stream, values, ops::bit_and) == 5);
  CHECK(reduce(stream, values, ops::bit_or) == -1);
  CHECK(reduce(stream, values, ops::bit_xor) == (7 ^ -3 ^ 5));
  CHECK(reduce(stream, mapped(values, [](Value<i16> x) { return x > 0; })) == 2);
}

TEST_CASE("reduce accumulates in the output's type") {
  const Stream stream{test_device()};
  const Buffer<u8> wrapped = stream.allocate<u8>(1);
  reduce(stream, stream.upload(std::vector<u8>{200, 100}), wrapped);
  CHECK(stream.download_value(wrapped) == 44);

  // In f16, 2048 + 1 is 2048.
  const Buffer<f16> half = stream.allocate<f16>(1);
  reduce(stream, stream.upload(std::vector<f16>(5000, f16{1})), half, ops::plus, 0.0);
  CHECK(static_cast<f32>(stream.download_value(half)) == 5000.0F);
}

TEST_CASE("floating-point reductions treat infinities, NaN and zero as documented") {
  const Stream stream{test_device()};
  constexpr f64 infinity = std::numeric_limits<f64>::infinity();
  CHECK(reduce(stream, stream.upload(std::vector{infinity}), ops::minimum) == infinity);
  CHECK(reduce(stream, Span<f32>{}, ops::maximum) == -std::numeric_limits<f32>::infinity());
  CHECK_FALSE(std::signbit(reduce(stream, Span<f32>{})));
  std::vector<f64> values = random_vector<f64>(3000, 1);
  values[1234] = std::nan("");
  CHECK(std::isnan(reduce(stream, stream.upload(values), ops::minimum)));
  CHECK(std::isnan(reduce(stream, stream.upload(std::vector<f32>(values.begin(), values.end())), ops::maximum)));
}

TEST_CASE("a floating-point sum has the same bits at every offset") {
  const Stream stream{test_device()};
  const std::vector<f32> values = random_vector<f32>(50'001, 2);
  const f32 aligned = reduce(stream, stream.upload(values));
  CHECK(std::abs(aligned - std::accumulate(values.begin(), values.end(), 0.0)) < 1e-3);
  for (const std::size_t offset : {1U, 2U, 3U})
    CHECK(reduce(stream, Margined{stream, values, offset}.span()) == aligned);
}

TEST_CASE("a bitwise operator over floats is refused by name") {
  const Stream stream{test_device()};
  CHECK_THROWS_MATCHES(reduce(stream, stream.zeros<f32>(2), ops::bit_or), Error,
                       is_error(ErrorKind::type, "bit_or", "bit_cast"));
}

TEST_CASE("reduce refuses an output that is not one element of its own") {
  const Stream stream{test_device()};
  const Buffer<u32> values = stream.zeros<u32>(10);
  CHECK_THROWS_MATCHES(reduce(stream, values, stream.zeros<u32>(2)), Error,
                       is_error(ErrorKind::length, "reduce", "2 elements"));
  CHECK_THROWS_MATCHES(reduce(stream, values, values.subspan(9)), Error,
                       is_error(ErrorKind::configuration, "reduce", "overlaps"));
}

}  // namespace
}  // namespace ptxx
