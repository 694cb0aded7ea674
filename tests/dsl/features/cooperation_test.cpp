#include "dsl/results.hpp"
#include "support/assembler.hpp"

#include <numeric>

namespace ptxx {
namespace {

// Each round, every thread takes the number of the thread one block further on, and adds one.
const auto pass_around = kernel("pass_around", {.block = 64}, [](Global<u32> numbers, Value<u32> rounds) {
  for ([[maybe_unused]] Value round : range(rounds)) {
    const Value taken = numbers[(global_index() + 64) % global_size()];
    sync_grid();
    numbers[global_index()] = taken + 1;
    sync_grid();
  }
});

TEST_CASE("sync_grid holds on several streams at once and under graph replay") {
  const auto blocks = static_cast<u32>(test_device().multiprocessor_count());
  const u32 rounds = test_device().is_simulator() ? 3 : 1000;
  std::vector<u32> start(std::size_t{blocks} * 64);
  std::iota(start.begin(), start.end(), 0U);
  const std::array streams{Stream{test_device()}, Stream{test_device()}};
  const std::array numbers{streams[0].upload(start), streams[1].upload(start)};
  const Graph graph = streams[0].capture([&] { streams[0].launch(pass_around, {.grid = blocks}, numbers[1], rounds); });
  for (int repeat = 0; repeat < 2; ++repeat) {
    streams[0].launch(pass_around, {.grid = blocks}, numbers[0], rounds);
    streams[1].launch(graph);
  }

  std::vector<u32> expected;
  expected.reserve(start.size());
  for (const u32 index : start) { expected.push_back(start[(index + 2 * rounds * 64) % start.size()] + 2 * rounds); }
  CHECK(streams[0].download(numbers[0]) == expected);
  CHECK(streams[1].download(numbers[1]) == expected);
}

TEST_CASE("a named barrier hands data from one warp to another") {
  const auto seen = results<u32>(
      3,
      [](Global<u32> out) {
        const Shared<u32> box = shared<u32>(32);
        const NamedBarrier filled{1, 64};
        if_ (warp_index() == 0) {
          box[lane_index()] = lane_index() * 2;
          arrive(filled);
        } else if_ (warp_index() == 2) {
          sync_block(filled);
          atomic_add(out, box[31 - lane_index()]);
        }
        if_ (warp_index() != 0) { atomic_max(out + 1, sync_block_count({2, 64}, lane_index() < 5)); }
        atomic_max(out + 2, sync_block_count(thread_index() % 3 == 0) + sync_block_any(thread_index() == 95) * 100U +
                                sync_block_all(thread_index() != 7) * 1000U);
      },
      96);
  CHECK(seen == std::vector<u32>{992, 10, 132});
}

TEST_CASE("warp operations give each lane its answer") {
  static constexpr u32 columns = 14;
  const auto table = results<u32>(
      32 * columns,
      [](Global<u32> out) {
        const Value lane = lane_index();
        Var cell = out + lane * columns;
        *cell++ = shuffle(lane * 3, 5);
        *cell++ = shuffle_up(lane, 2, {.width = 8});
        *cell++ = shuffle_down(lane, 3);
        *cell++ = convert<u32>(shuffle_xor(convert<f64>(lane), 9));
        *cell++ = ballot(lane % 4 == 1);
        *cell++ = vote_any(lane == 31) + 2U * vote_all(lane < 31);
        *cell++ = vote_uniform(lane > 40) + 2U * vote_uniform(lane > 4);
        *cell++ = match_any(convert<u64>(lane / 4) << 40);
        *cell++ = match_all(convert<u64>(lane) >> 5) + 2U * match_all(convert<u64>(lane) << 32);
        *cell++ = ballot(elect_one());
        *cell++ = lanes_below();
        *cell++ = lanes_above();
        *cell++ = active_lanes() >> lane & 1;
        *cell++ = current_target() >= sm_80 ? redux_add(lane) : Value{496U};
      },
      32);
  for (u32 lane = 0; lane < 32; ++lane) {
    CAPTURE(lane);
    const auto row = table.begin() + std::ptrdiff_t{lane} * columns;
    CHECK(std::vector(row, row + columns) ==
          std::vector<u32>{15, lane % 8 < 2 ? lane : lane - 2, lane < 29 ? lane + 3 : lane, lane ^ 9, 0x22222222, 1, 1,
                           0xfU << lane / 4 * 4, 1, 1, (1U << lane) - 1, ~1U << lane, 1, 496});
  }
}

TEST_CASE("atomics combine every thread's operand, natively or not") {
  const auto each = [](auto cells) {
    using T = Pointee<decltype(cells)>;
    const Value number = convert<T>(thread_index() % 8 + 1);
    atomic_add(cells, number);
    atomic_sub(cells + 1, number, Order::seq_cst);
    atomic_min(cells + 2, number, Order::acq_rel, Scope::system);
    atomic_max(cells + 3, number, Order::release, Scope::block);
  };
  CHECK(after<i16>({0, 0, 5, 5}, each, 40) == std::vector<i16>{180, -180, 1, 8});
  CHECK(after<i64>({0, 0, 5, 5}, each, 40) == std::vector<i64>{180, -180, 1, 8});
  CHECK(after<f32>({0, 0, 5, 5}, each, 40) == std::vector<f32>{180, -180, 1, 8});
  const auto halves = after<bf16>({bf16{0}, bf16{0}, bf16{5}, bf16{5}}, each, 40);
  CHECK(std::vector<f32>(halves.begin(), halves.end()) == std::vector<f32>{180, -180, 1, 8});

  const auto bitwise = [](Global<u32> cells) {
    const Value bit = 1U << thread_index() % 20;
    atomic_and(cells, ~bit);
    atomic_or(cells + 1, bit);
    atomic_xor(cells + 2, bit);
    atomic_inc(cells + 3, 6);
    atomic_dec(cells + 4, 6);
  };
  CHECK(after<u32>({~0U, 0, 0, 0, 0}, bitwise, 30) == std::vector<u32>{0xfff00000, 0xfffff, 0xffc00, 2, 5});

  const auto pairs = [](Global<f16x2> sum) { atomic_add(sum, f16x2{f16{1}, f16{-0.5}}); };
  const f16x2 sum = results<f16x2>(1, pairs, 40)[0];
  CHECK(std::pair<f32, f32>{sum.low, sum.high} == std::pair{40.0F, -20.0F});
}

TEST_CASE("clocks advance") {
  CHECK(results<u32>(3, [](Global<u32> out) {
          const Value cycles = clock_cycles();
          const Value time = clock_nanoseconds();
          nanosleep(1000);
          out[0] = clock_cycles() > cycles;
          out[1] = clock_nanoseconds() >= time;
          out[2] = multiprocessor_index() < 1024;
        }) == std::vector<u32>{1, 1, 1});
}

}  // namespace
}  // namespace ptxx
