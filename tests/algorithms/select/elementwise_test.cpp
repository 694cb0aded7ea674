#include <ptxx/algorithms/elementwise/elementwise.hpp>

#include "algorithms/select/cases.hpp"

namespace ptxx::selection {
namespace {

TEST_CASE("element-wise calls reach each element once") {
  const Stream stream{test_device()};
  std::vector<std::size_t> lengths{sizes.begin(), sizes.end()};
  lengths.push_back(large_size(stream));
  for (const std::size_t n : lengths) {
    CAPTURE(n);
    const Margined<u32> out{stream, n, n % 3};
    fill(stream, out.span(), 7);
    for_each_index(stream, n, [&](Value<u64> i) { atomic_add(argument(out.span()) + i, convert<u32>(i)); });
    Words expected(n);
    std::iota(expected.begin(), expected.end(), 7U);
    CHECK(holds(out, expected));

    const Words values = random_vector<u32>(n, n);
    adjacent_difference(stream, stream.upload(values), out.span());
    std::adjacent_difference(values.begin(), values.end(), expected.begin());
    CHECK(holds(out, expected));
    const Margined data{stream, values, n % 2};
    adjacent_difference(stream, data.span(), data.span());
    CHECK(holds(data, expected));
    adjacent_difference(stream, data.span(), data.span(), ops::minus, {.with_next = true});
    for (std::size_t i = 1; i < n; ++i) { expected[i - 1] -= expected[i]; }
    CHECK(holds(data, expected));
  }
}

TEST_CASE("fill writes structs") {
  const Stream stream{test_device()};
  const Margined<Order> out{stream, 300};
  fill(stream, out.span(), {1, 2, 3, 4.0F});
  CHECK(holds(out, std::vector<Order>(300, {1, 2, 3, 4.0F})));
}

TEST_CASE("differences are taken in the output's type, later element first") {
  const Stream stream{test_device()};
  const Buffer<u8> in = stream.upload(std::vector<u8>{200, 10, 255});
  const Margined<i32> out{stream, 3};
  adjacent_difference(stream, in, out.span());
  CHECK(holds(out, {200, -190, 245}));
  adjacent_difference(stream, in, out.span(), [](Value<i32> x, Value<i32> before) { return 1000 * x + before; });
  CHECK(holds(out, {200, 10'200, 255'010}));
  CHECK_THROWS_MATCHES(adjacent_difference(stream, in.subspan(1), in.subspan(0, 2)), Error,
                       is_error(ErrorKind::configuration, "overlaps"));
}

}  // namespace
}  // namespace ptxx::selection
