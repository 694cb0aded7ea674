// Segments in more elements than 32 bits can number, and of elements that shared memory cannot hold a tile of.
#include <ptxx/algorithms/reduce/reduce.hpp>
#include <ptxx/algorithms/segmented/reduce.hpp>
#include <ptxx/algorithms/segmented/scan.hpp>

#include "support/assembler.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

constexpr u64 past_32_bits = (u64{1} << 32) + 1001;

// How many elements differ from a function of their position.
template <class Expected>
u64 count_wrong_bytes(const Stream& stream, Span<u8> bytes, const Expected& expected) {
  return reduce(stream, mapped(zip(counting<u64>(bytes.size()), bytes), [&](Value<std::tuple<u64, u8>> row) {
                  return convert<u32>(get<1>(row) != convert<u8>(expected(get<0>(row))));
                }));
}

TEST_CASE("segmented reductions pass 2^32 elements and 2^32 segments", "[.alone]") {
  if (test_device().is_simulator() || test_device().free_memory() < u64{12} << 30) SKIP("needs a GPU with 12 GiB free");
  const Stream stream{test_device()};
  const Buffer<u8> ones = stream.allocate<u8>(past_32_bits);
  stream.fill_bytes(ones, 1);
  const Buffer<u64> offsets = stream.upload(std::vector<u64>{1, 3, past_32_bits - 500, past_32_bits - 7, past_32_bits});
  const Buffer<u64> lengths = stream.allocate<u64>(4);
  const std::vector<u64> expected{2, past_32_bits - 503, 493, 7};
  segmented_reduce(stream, ones, Segments{offsets}, lengths);
  CHECK(stream.download(lengths) == expected);
  const auto add = [](Value<u64> a, Value<u64> b) { return a + b; };
  segmented_reduce(stream, ones, {offsets.subspan(0, 4), offsets.subspan(1)}, lengths, add, 0);
  CHECK(stream.download(lengths) == expected);

  const auto residues = mapped(counting<u64>(2 * past_32_bits), [](Value<u64> x) { return convert<u8>(x % 101); });
  const auto evens = mapped(counting<u64>(past_32_bits + 1), [](Value<u64> s) { return 2 * s; });
  for (const Segments& pairs : {Segments::uniform(2), Segments{evens}}) {
    stream.fill_bytes(ones, 1);
    segmented_reduce(stream, residues, pairs, ones);
    CHECK(count_wrong_bytes(stream, ones, [](Value<u64> s) { return 2 * s % 101 + (2 * s + 1) % 101; }) == 0);
  }
}

TEST_CASE("segmented scans pass 2^32 elements", "[.alone]") {
  if (test_device().is_simulator() || test_device().free_memory() < u64{12} << 30) SKIP("needs a GPU with 12 GiB free");
  const Stream stream{test_device()};
  constexpr u64 length = 1009;
  constexpr u64 count = past_32_bits / length + 1;
  const auto boundaries = [](u64 n, u64 shift) {
    return mapped(counting<u64>(n), [=](Value<u64> s) { return min((s + shift) * length, past_32_bits); });
  };
  const Buffer<u8> bytes = stream.allocate<u8>(past_32_bits);
  for (const Segments& segments : {Segments::uniform(length), Segments{boundaries(count + 1, 0)},
                                   Segments{boundaries(count, 0), boundaries(count, 1)}}) {
    stream.fill_bytes(bytes, 1);
    segmented_exclusive_scan(stream, bytes, segments, bytes);
    CHECK(count_wrong_bytes(stream, bytes, [](Value<u64> index) { return index % length; }) == 0);
  }
}

TEST_CASE("ranges of 512-byte elements reduce on the oldest target") {
  using Wide = std::array<u64, 64>;
  const std::vector<std::string> modules = ptx_of(sm_75, [](Stream& stream) {
    const Buffer<u32> bounds = stream.allocate<u32>(1000);
    const auto later = [](Value<Wide> /*a*/, Value<Wide> b) { return b; };
    segmented_reduce(stream, stream.allocate<Wide>(10'000), {bounds, bounds}, stream.allocate<Wide>(1000), later,
                     Wide{});
  });
  REQUIRE(modules.size() == 1);
  check_assembles(modules.front());
}

}  // namespace
}  // namespace ptxx
