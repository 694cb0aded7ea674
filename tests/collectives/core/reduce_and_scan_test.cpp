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

template <class T>
void check_tile_moves(u32 threads, Tile tile) {
  const auto number = kernel("number", {.block = threads}, [=](Global<const T> in, Global<T> out, Value<u32> count) {
    Items items = block::load(in, tile, count);
    for (u32 item = 0; item < items.size(); ++item)
      items[item] = convert<T>(items[item] + block::position_in_tile(tile, item));
    block::store(out, tile, count, items);
  });
  const Stream stream{test_device()};
  for (const u32 count : {1U, 31U, threads * tile.items() - 1, threads * tile.items()}) {
    for (std::size_t offset = 0; offset < 16 / sizeof(T); ++offset) {
      CAPTURE(sizeof(T), threads, tile.run, tile.rows, count, offset);
      std::vector<T> values = random_vector<T>(count, count);
      const Margined<T> out{stream, count, offset * 3 % 16};
      const Margined<T> in{stream, values, offset};
      stream.launch(number, {.grid = 1}, in.span(), out.span(), count);
      stream.launch(number, {.grid = 1}, in.span(), in.span(), count);
      for (u32 index = 0; index < count; ++index) values[index] = static_cast<T>(values[index] + index);
      CHECK(first_difference(out.download(), values) == -1);
      CHECK(first_difference(in.download(), values) == -1);
    }
  }
}

TEST_CASE("a tile moves whole at any alignment and length, also in place") {
  const u32 threads = GENERATE(33U, 64U);
  for (const Tile tile : {Tile{16, 1}, Tile{4, 3}, Tile{48, 2}, Tile{12, 1}}) check_tile_moves<u8>(threads, tile);
  for (const Tile tile : {Tile{8, 3}, Tile{4, 2}, Tile{.run = 3}, Tile{.rows = 2}})
    check_tile_moves<u16>(threads, tile);
  for (const Tile tile : {Tile{4, 2}, Tile{6, 1}}) check_tile_moves<u32>(threads, tile);
  check_tile_moves<u64>(threads, {4, 2});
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
}

}  // namespace
}  // namespace ptxx
