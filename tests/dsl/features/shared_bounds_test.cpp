#include <ptxx/dsl.hpp>

#include <catch2/generators/catch_generators.hpp>

#include "support/device.hpp"
#include "support/errors.hpp"

namespace ptxx {
namespace {

TEST_CASE("the simulator keeps shared arrays apart, whether they are static or dynamic") {
  const u32 words = GENERATE(100U, 10'000U);
  const auto neighbours = kernel("neighbours", {.block = 1}, [=](Value<u32> index) {
    const Shared<u32> first = shared<u32>(words);
    const Shared<u32> second = shared<u32>(words);
    second[0] = 1;
    first[index] = 2;
  });
  const Stream stream{Device::simulator()};
  const auto write_at = [&](u32 index) {
    stream.launch(neighbours, {.grid = 1}, index);
    stream.synchronize();
  };
  CHECK_NOTHROW(write_at(words - 1));
  CHECK_THROWS_MATCHES(write_at(words), Error, is_error(ErrorKind::fault, "out-of-bounds", "shared_bounds_test.cpp:"));
}

}  // namespace
}  // namespace ptxx
