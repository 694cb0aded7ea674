#include <ptxx/algorithms/histogram/histogram.hpp>
#include <ptxx/algorithms/reduce/reduce.hpp>
#include <ptxx/runtime/recording.hpp>

#include "algorithms/permute/strategies.hpp"
#include "support/assembler.hpp"

namespace ptxx {
namespace {

TEST_CASE("gather, scatter and scatter_reduce read and write zips") {
  const WithTuning tuning{eager_partition};
  const Stream stream{test_device()};
  constexpr u32 n = 3000;
  const std::vector<u32> wide = random_vector<u32>(n, 1);
  const std::vector<u8> narrow = random_vector<u8>(n, 2);
  const Buffer<u32> by = stream.upload(distinct_indices<u32>(n, n, 3));
  const Buffer<u32> a = stream.upload(wide);
  const Buffer<u8> b = stream.upload(narrow);
  const Buffer<u32> moved_a = stream.allocate<u32>(n);
  const Buffer<u8> moved_b = stream.allocate<u8>(n);
  scatter(stream, zip(a, b), by, zip(moved_a, moved_b));
  stream.fill_bytes(a, 0);
  stream.fill_bytes(b, 0);
  gather(stream, zip(moved_a, moved_b), by, zip(a, b));
  CHECK(first_difference(stream.download(a), wide) == -1);
  CHECK(first_difference(stream.download(b), narrow) == -1);

  const auto latest = [](auto /*earlier*/, auto later) { return later; };
  scatter_reduce(stream, zip(a, b), stream.zeros<u8>(n), zip(moved_a, moved_b), latest);
  CHECK(stream.download(moved_a).front() == wide.back());
  CHECK(stream.download(moved_b).front() == narrow.back());
}

TEST_CASE("threads with several items report the first bad index, up to the last position") {
  const WithTuning tuning{PermuteTuning{.threads = 64, .items = 4}};
  const Stream stream{test_device()};
  constexpr u32 n = 600;
  const Buffer<u32> out = stream.zeros<u32>(n);
  for (const u32 position : {0U, 97U, 255U, 256U, 550U, n - 1}) {
    CAPTURE(position);
    std::vector<i16> indices(n, 7);
    indices[position] = indices.back() = -1;
    const Buffer<i16> by = stream.upload(indices);
    gather(stream, counting<u32>(n), by, out);
    CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data).at(position));
    scatter_reduce(stream, counting<u32>(n), by, out, ops::bit_or);
    CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data).at(position));
    CHECK(stream.download(out)[7] == 1023);
  }
}

// Scatters by a permutation of a power of two, and gathers back.
template <class T>
void check_round_trip(const Device& device, u64 n) {
  CAPTURE(n, sizeof(T));
  const Stream stream{device};
  const auto shuffled = mapped(counting<u64>(n), [mask = n - 1](Value<u64> i) {
    const Value mixed = i * 0x9e3779b97f4a7c15 & mask;
    return (mixed ^ mixed >> 11) * 0x2545f491 & mask;
  });
  const Buffer<T> there = stream.allocate<T>(n);
  const Buffer<T> back = stream.allocate<T>(n);
  scatter(stream, counting<T>(n), shuffled, there);
  gather(stream, there, shuffled, back);
  const auto differs = [](Value<std::tuple<T, T>> both) { return convert<u32>(get<0>(both) != get<1>(both)); };
  CHECK(reduce(stream, mapped(zip(back, counting<T>(n)), differs)) == 0);
}

TEST_CASE("the usual tuning suits a GPU with little shared memory") {
  check_round_trip<u32>(Device::simulator({.checks = false, .target = sm_75}), 1 << 22);
}

TEST_CASE("gather and scatter are right at their usual sizes, and beyond 2^32 elements", "[.alone]") {
  if (test_device().is_simulator() || test_device().free_memory() < u64{24} << 30) SKIP("needs a GPU with 24 GiB free");
  check_round_trip<u64>(test_device(), 1 << 25);
  check_round_trip<u32>(test_device(), 1 << 30);
  check_round_trip<u8>(test_device(), u64{1} << 33);
}

TEST_CASE("the grouping kernels assemble for the oldest and the newest target") {
  for (const Target target : {sm_75, sm_120}) {
    const std::vector<std::string> modules = ptx_of(target, [](Stream& stream) {
      const Buffer<u32> in = stream.allocate<u32>(1 << 26);
      const Buffer<u32> out = stream.allocate<u32>(1 << 26);
      gather(stream, in, in, out);
      scatter_reduce(stream, in, in, out, ops::plus);
      histogram(stream, in, out);
    });
    CHECK(modules.size() == 5);
    for (const std::string& module : modules) check_assembles(module);
  }
}

}  // namespace
}  // namespace ptxx
