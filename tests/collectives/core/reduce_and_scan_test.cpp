#include <ptxx/collectives.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <numeric>

#include "support/assembler.hpp"
#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

std::size_t threads_in(BlockShape block) { return static_cast<std::size_t>(block.x * block.y * block.z); }

// Three collectives in a row and in a loop, with no barrier from the user. Each result has a stretch of `out`.
template <class T, class Op>
auto collectives_kernel(BlockShape block, Op op, T initial) {
  return kernel("collectives", {.block = block}, [=](Global<const T> in, Global<T> out, Value<u32> rounds) {
    const Value<T> own = in[thread_index()];
    const Global<T> result = out + thread_index();
    for ([[maybe_unused]] const Value round : range(rounds)) result[0] = block::reduce(own, op);
    result[block_size()] = block::inclusive_scan(own, op);
    result[2 * block_size()] = block::exclusive_scan(own, op, initial);
    result[3 * block_size()] = warp::reduce(own, op);
    result[4 * block_size()] = warp::inclusive_scan(own, op);
  });
}

template <class T, class Op, class HostOp>
void check_collectives(BlockShape block, const std::vector<T>& values, Op op, HostOp host_op, T initial) {
  const std::size_t n = values.size();
  std::vector<T> expected(5 * n);
  T* const result = expected.data();
  std::inclusive_scan(values.begin(), values.end(), result + n, host_op);
  std::fill_n(result, n, result[2 * n - 1]);
  std::exclusive_scan(values.begin(), values.end(), result + 2 * n, initial, host_op);
  for (std::size_t first = 0; first < n; first += warp_size) {
    const std::size_t last = std::min<std::size_t>(first + warp_size, n);
    std::inclusive_scan(values.data() + first, values.data() + last, result + 4 * n + first, host_op);
    std::fill(result + 3 * n + first, result + 3 * n + last, result[4 * n + last - 1]);
  }

  const Stream stream{test_device()};
  const Margined<T> out{stream, 5 * n};
  stream.launch(collectives_kernel(block, op, initial), {.grid = 1}, stream.upload(values), out.span(), 3);
  CHECK(first_difference(out.download(), expected) == -1);
}

TEST_CASE("reductions and scans are right for any block") {
  const BlockShape block =
      GENERATE(BlockShape{1}, BlockShape{33}, BlockShape{100}, BlockShape{256}, BlockShape{1024}, BlockShape{7, 23});
  const std::size_t n = threads_in(block);
  CAPTURE(n);
  check_collectives<u32>(block, random_vector<u32>(n, 1), ops::plus, std::plus{}, 7);
  check_collectives<i8>(block, random_vector<i8>(n, 2), ops::maximum, [](i8 a, i8 b) { return std::max(a, b); }, -100);
  check_collectives<f64>(
      block, random_vector<f64>(n, 3), ops::minimum, [](f64 a, f64 b) { return std::min(a, b); }, 0.5);
  check_collectives<u64>(block, random_affine_maps(n, 4), compose_affine, compose_affine, u64{3} << 32 | 5);
}

TEST_CASE("a scan of several items a thread can continue from its total") {
  constexpr u32 threads = 70;
  constexpr std::size_t rounds = 3;
  const auto running = kernel("running", {.block = threads}, [=](Global<const u64> in, Global<u64> out) {
    Var<u64> total = u64{1} << 32;
    for (const Value round : range(rounds)) {
      const Value first = (round * threads + thread_index()) * 2;
      const auto scanned = block::scan(load<2>(in + first), compose_affine, total);
      store(out + first, scanned.inclusive);
      total = scanned.total;
    }
  });
  std::vector<u64> maps = random_affine_maps(rounds * threads * 2, 5);
  const Stream stream{test_device()};
  const Margined<u64> out{stream, maps.size()};
  stream.launch(running, {.grid = 1}, stream.upload(maps), out.span());
  std::inclusive_scan(maps.begin(), maps.end(), maps.begin(), compose_affine);
  CHECK(first_difference(out.download(), maps) == -1);
}

Value<u32> keep_later(const Value<u32>& /*earlier*/, const Value<u32>& later) { return later; }

TEST_CASE("reduce_first takes any count from one up, even beyond its group") {
  const u32 threads = GENERATE(20U, 33U, 100U, 128U);
  const Stream stream{test_device()};
  const Buffer<u32> out = stream.allocate<u32>(5);
  for (const u32 count : {1U, 19U, 40U, 1000U, ~0U}) {
    const auto first = kernel("first", {.block = threads}, [=](Global<u32> found, Value<u32> unknown) {
      const Value<u32> own = thread_index() + 1;
      const Items results{block::reduce_first(unknown, own, ops::plus), block::reduce_first(count, own, ops::plus),
                          block::reduce_first(unknown, own, keep_later), warp::reduce_first(count, own, keep_later),
                          warp::reduce_first(unknown, convert<f32>(own), ops::plus)};
      if_ (own == 1) {
        for (u32 index = 0; index < results.size(); ++index) found[index] = convert<u32>(results[index]);
      }
    });
    stream.launch(first, {}, out, count);
    const u32 n = std::min(count, threads);
    const u32 lanes = std::min(n, warp_size);
    CAPTURE(threads, count);
    CHECK(stream.download(out) == std::vector{n * (n + 1) / 2, n * (n + 1) / 2, n, lanes, lanes * (lanes + 1) / 2});
  }
}

TEST_CASE("pairs of halves are scanned half by half") {
  const auto sums = kernel("sums", {.block = 40}, [](Global<f16x2> data) {
    data[thread_index()] = block::exclusive_scan(data[thread_index()], ops::plus);
  });
  const Stream stream{test_device()};
  const Buffer<f16x2> data = stream.upload(std::vector(40, f16x2{f16{1}, f16{-2}}));
  stream.launch(sums, {}, data);
  std::vector<f16x2> expected(1, {f16{0}, f16{0}});
  for (int index = 1; index < 40; ++index) expected.push_back({f16{1.0 * index}, f16{-2.0 * index}});
  CHECK(first_difference(stream.download(data), expected) == -1);
}

TEST_CASE("collectives assemble for every target") {
  check_assembles_for_all_targets(collectives_kernel<i32>(100, ops::minimum, 0));
}

TEST_CASE("a collective says what it lacks") {
  const auto no_block = kernel("no_block", [](Global<u32> out) { *out = block::reduce(thread_index(), ops::plus); });
  CHECK_THROWS_MATCHES(no_block.ptx(sm_90), Error,
                       is_error(ErrorKind::trace, "reduce_and_scan_test.cpp:", ".block = 256"));
  const auto no_identity = kernel("no_identity", {.block = 32}, [](Global<u64> out) {
    *out = block::exclusive_scan(global_index(), compose_affine);
  });
  CHECK_THROWS_MATCHES(no_identity.ptx(sm_90), Error,
                       is_error(ErrorKind::trace, "reduce_and_scan_test.cpp:", "initial value"));
  const auto no_scalar = kernel("no_scalar", {.block = 32}, [](Global<std::array<u32, 2>> pairs) {
    const Value both = *pairs;
    static_cast<void>(block::inclusive_scan(Items{both}, ops::plus));
  });
  CHECK_THROWS_MATCHES(no_scalar.ptx(sm_90), Error,
                       is_error(ErrorKind::trace, "reduce_and_scan_test.cpp:", "write a lambda"));
}

}  // namespace
}  // namespace ptxx
