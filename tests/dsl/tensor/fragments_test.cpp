#include "dsl/results.hpp"

#include <cmath>
#include <numeric>

namespace ptxx {
namespace {

template <class T>
std::vector<T> counting(std::size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{0});
  return values;
}

TEST_CASE("ldmatrix gives each lane a pair from a row, or from a column") {
  for (const Transpose transpose : {Transpose::no, Transpose::yes}) {
    const auto body = [&](Global<u32> out) {
      const Shared<u16> blocks = shared<u16>(256);
      for (const Value i : grid_stride(256U)) { blocks[i] = convert<u16>(i); }
      sync_block();
      // The rows are given in reverse.
      store(out + 4 * lane_index(), ldmatrix<4>(blocks + 8 * (31 - lane_index()), transpose));
    };
    std::vector<u32> expected;
    for (u32 word = 0; word < 128; ++word) {
      const auto element = [&](u32 row, u32 column) {
        if (transpose == Transpose::yes) { std::swap(row, column); }
        return 8 * (31 - word % 4 * 8 - row) + column;
      };
      const u32 lane = word / 4;
      expected.push_back(element(lane / 4, lane % 4 * 2) | element(lane / 4, lane % 4 * 2 + 1) << 16);
    }
    CHECK(results<u32>(128, body, warp_size) == expected);
  }
}

TEST_CASE("stmatrix transposes what ldmatrix loaded") {
  if (test_device().compute_capability() < sm_90) { SKIP("stmatrix needs sm_90"); }
  const auto body = [&](Global<u16> data) {
    const Shared<u16> blocks = shared<u16>(128);
    for (const Value i : grid_stride(128U)) { blocks[i] = data[i]; }
    sync_block();
    // Only the first 16 lanes' addresses count.
    const Shared<u16> row = blocks + 8 * lane_index();
    stmatrix(row, ldmatrix<2>(row), Transpose::yes);
    sync_block();
    for (const Value i : grid_stride(128U)) { data[i] = blocks[i]; }
  };
  std::vector<u16> expected(128);
  for (u32 i = 0; i < 128; ++i) { expected[i] = static_cast<u16>(i / 64 * 64 + i % 8 * 8 + i / 8 % 8); }
  CHECK(after(counting<u16>(128), body, warp_size) == expected);
}

// Numbers each element by the row and column that it reports, and stores a tile through shared memory.
template <class Whole, class T>
void check_coordinates(MatrixShape part, bool transposed, u32 threads) {
  const auto body = [&](Global<i32> out) {
    Whole whole{{2 * part.rows, 2 * part.columns}};
    for (u32 i = 0; i < whole.size(); ++i) { whole.set(i, convert<T>((whole.row(i) * 7 + whole.column(i)) % 256)); }
    const MatrixShape stored = transposed ? MatrixShape{part.columns, part.rows} : part;
    const SharedMatrix<T> memory{stored, Swizzle::none};
    const SharedMatrix<T> matrix = transposed ? memory.transposed() : memory;
    whole.tile(part, 1, 1).store(matrix);
    sync_block();
    for (const Value i : grid_stride(part.rows * part.columns)) {
      out[i] = convert<i32>(*matrix.at(i / part.columns, i % part.columns));
    }
  };
  std::vector<i32> expected(part.rows * part.columns);
  for (u32 i = 0; i < expected.size(); ++i) {
    expected[i] = static_cast<i32>(((part.rows + i / part.columns) * 7 + part.columns + i % part.columns) % 256);
  }
  CHECK(results<i32>(expected.size(), body, threads) == expected);
}

TEST_CASE("each element knows its row and column, in tiles and in shared memory too") {
  for (const bool transposed : {false, true}) {
    check_coordinates<FragmentA<u8>, u8>({16, 64}, transposed, warp_size);
    check_coordinates<FragmentB<f16>, f16>({32, 24}, transposed, warp_size);
    check_coordinates<WarpAccumulator<f32>, f32>({16, 24}, transposed, warp_size);
    check_coordinates<WarpgroupAccumulator<bf16>, bf16>({128, 24}, transposed, warpgroup_size);
  }
}

TEST_CASE("a view's edges give zeros, and are not written beyond") {
  const auto body = [](Global<i32> data) {
    // It is 5 x 3 from row 2 and column 1, of which the store leaves out the last row.
    WarpAccumulator<i32> part{{16, 8}, MatrixView{data, 7, 4, 10}.from(2, 1)};
    Var total = 0;
    for (u32 i = 0; i < part.size(); ++i) {
      total += part.get(i);
      part.set(i, -part.get(i));
    }
    sync_warp();
    part.store(MatrixView{data, 6, 4, 10}.from(2, 1));
    part.store(MatrixView{data, 6, 4, 10}.from(9, 5));
    atomic_add(data, total);
  };
  std::vector<i32> expected = counting<i32>(70);
  for (u32 i = 0; i < 15; ++i) {
    i32& element = expected[(2 + i / 3) * 10 + 1 + i % 3];
    expected[0] += element;
    if (i < 12) { element = -element; }
  }
  CHECK(after(counting<i32>(70), body, warp_size) == expected);
}

TEST_CASE("fragments are swapped each time that a loop runs") {
  const auto body = [](Global<i32> out) {
    WarpAccumulator<i32> first{{16, 8}};
    WarpAccumulator<i32> second{{16, 8}};
    for (const Value round : range(1, 5)) {
      first.set(0, 10 * first.get(0) + round);
      std::swap(first, second);
    }
    out[0] = first.get(0);
    out[1] = second.get(0);
  };
  CHECK(results<i32>(2, body) == std::vector{13, 24});
}

template <class T>
std::vector<f32> rounded(const std::vector<f32>& values) {
  const auto body = [](Global<f32> data) { data[thread_index()] = to_f32(round_to<T>(data[thread_index()])); };
  return after(values, body, static_cast<u32>(values.size()));
}

TEST_CASE("floats round to the formats of tensor cores") {
  if (test_device().compute_capability() < sm_89) { SKIP("8-bit floats need sm_89"); }
  using Floats = std::vector<f32>;
  CHECK(rounded<tf32>({1 + 0x1p-11F, 1 + 0x1p-12F, -3}) == Floats{1 + 0x1p-10F, 1, -3});
  CHECK(rounded<e4m3>({17, 19, -0.3F, 0, 0x1p-9F, 0x1p-10F, 1000, -INFINITY}) ==
        Floats{16, 20, -0.3125F, 0, 0x1p-9F, 0, 448, -448});
  CHECK(rounded<e5m2>({9, 11, 0x1p-16F, 1e9F}) == Floats{8, 12, 0x1p-16F, 57344});
  CHECK(std::isnan(rounded<e4m3>({NAN})[0]));
}

}  // namespace
}  // namespace ptxx
