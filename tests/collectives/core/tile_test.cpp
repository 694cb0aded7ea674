#include <ptxx/collectives.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>

#include "support/errors.hpp"
#include "support/sequences.hpp"

namespace ptxx {
namespace {

template <class T>
void check_tile_moves(u32 threads, Tile tile) {
  const auto number = kernel("number", {.block = threads}, [=](Global<const T> in, Global<T> out, Value<u32> count) {
    Items items = block::load(in, tile, count);
    for (u32 item = 0; item < items.size(); ++item)
      items[item] = convert<T>(items[item] + block::position_in_tile(tile, item));
    block::store(out, tile, count, items);
  });
  const Stream stream{test_device()};
  const u32 size = threads * tile.items();
  for (const u32 limit : {1U, 31U, size - 1, size, 3U << 30}) {
    const u32 count = std::min(limit, size);
    for (std::size_t offset = 0; offset < 16 / sizeof(T); ++offset) {
      CAPTURE(sizeof(T), threads, tile.run, tile.rows, limit, offset);
      std::vector<T> values = random_vector<T>(count, count);
      const Margined<T> out{stream, count, offset * 3 % 16};
      const Margined<T> in{stream, values, offset};
      stream.launch(number, {.grid = 1}, in.span(), out.span(), limit);
      stream.launch(number, {.grid = 1}, in.span(), in.span(), limit);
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

TEST_CASE("a warp loads and stores as much of a tile as it is told, at any alignment") {
  constexpr Tile tile{.run = 4, .rows = 2};
  const auto number = kernel("number", {.block = 40}, [&](Global<i32> data, Value<u32> count) {
    const Global<i32> own = data + warp_index() * 256;
    Items items = warp::load(own, tile, count);
    for (u32 item = 0; item < tile.items(); ++item)
      items[item] = items[item] * convert<i32>(warp::position_in_tile(tile, item));
    warp::store(own, tile, count, items);
  });
  const Stream stream{test_device()};
  for (const u32 offset : {0U, 1U}) {
    for (const u32 count : {0U, 61U, 256U}) {
      std::vector<i32> expected = random_vector<i32>(256 + 64, count, 1, 99);
      const Margined data{stream, expected, offset};
      stream.launch(number, {.grid = 1}, data.span(), count);
      for (u32 i = 0; i < expected.size(); ++i) expected[i] *= i % 256 < count ? static_cast<i32>(i % 256) : 1;
      CHECK(data.download() == expected);
    }
  }
}

TEST_CASE("a tile without items is refused") {
  const std::vector<void (*)(const AnyPointer&, Tile)> calls{
      [](const AnyPointer&, Tile tile) { block::position_in_tile(tile, 0); },
      [](const AnyPointer&, Tile tile) { warp::position_in_tile(tile, 0); },
      [](const AnyPointer& first, Tile tile) { block::load_aligned(first, tile); },
      [](const AnyPointer& first, Tile tile) { block::load(first, tile, 1); },
      [](const AnyPointer& first, Tile tile) { warp::load(first, tile, 1); },
      [](const AnyPointer& first, Tile tile) { block::store_aligned(first, tile, 1, {}); },
      [](const AnyPointer& first, Tile tile) { block::store(first, tile, 1, {}); },
      [](const AnyPointer& first, Tile tile) { warp::store(first, tile, 1, {}); },
      [](const AnyPointer&, Tile tile) { block::MergeTile({Scalar::u32}, tile.items(), Comparator::over(ops::less)); }};
  for (const auto call : calls) {
    for (const Tile tile : {Tile{.run = 0}, Tile{.rows = 0}}) {
      CHECK_THROWS_MATCHES(
          trace_ptx("empty", {.block = 32}, sm_90, [&] { call(pointer_parameter(Scalar::u32), tile); }), Error,
          is_error(ErrorKind::trace, "tile_test.cpp:", "at least one item"));
    }
  }
}

}  // namespace
}  // namespace ptxx
