// Users' kernels beside the same kernels in CUDA C++, which are in peers/user_kernels.cu.
#include "bench/harness.hpp"
#include "bench/peers/user_kernels.hpp"

#include <ptxx/dsl.hpp>

namespace ptxx::bench {
namespace {

constexpr double within_two_percent = 0.98;
constexpr u32 tile_side = peers::tile_side;

void multiply(Global<const f32> a, Global<const f32> b, Global<f32> out, Value<u32> side) {
  const Shared<f32> from_a = shared<f32>(std::size_t{tile_side} * tile_side);
  const Shared<f32> from_b = shared<f32>(std::size_t{tile_side} * tile_side);
  const Value x = thread_index(Axis::x);
  const Value y = thread_index(Axis::y);
  const Value row = block_index(Axis::y) * tile_side + y;
  const Value column = block_index(Axis::x) * tile_side + x;
  Var sum = 0.0F;
  for (Value start : range(0, side, tile_side)) {
    from_a[y * tile_side + x] = a[row * side + start + x];
    from_b[y * tile_side + x] = b[(start + y) * side + column];
    sync_block();
    for (u32 k = 0; k < tile_side; ++k) { sum = fma(from_a[y * tile_side + k], from_b[k * tile_side + x], sum); }
    sync_block();
  }
  out[row * side + column] = sum;
}

void pass_barriers(Global<u32> out, Value<u32> barriers) {
  Var passed = 0U;
  for ([[maybe_unused]] Value i : range(barriers)) {
    sync_grid();
    ++passed;
  }
  if_ (thread_index() == 0) { out[block_index()] = passed; }
}

template <class Source, class... Arguments>
Work launching(const Source& source, Dimensions grid, const Arguments&... arguments) {
  return [=](Stream& stream) { stream.launch(source, {.grid = grid}, arguments...); };
}

void add_square_rows(int side) {
  const u64 n = static_cast<u64>(side) * static_cast<u64>(side);
  const Dimensions tiles{side / peers::tile_side, side / peers::tile_side};
  add_row(fmt::format("kernel/matrix product/{}", side), [=](Trial& trial) {
    const auto a = trial.input<f32>(n, {Distribution::normal});
    const auto b = trial.input<f32>(n, {Distribution::normal});
    const auto out = trial.outputs<f32>(n);
    const auto ours = kernel("multiply", {.block = {{tile_side, tile_side}}}, multiply);
    trial.compare({12 * n, within_two_percent, launching(ours, tiles, a, b, out.ours, side),
                   peers::multiply_matrices(a, b, out.theirs, side)});
  });
}

const Rows kernel_rows{[] {
  add_square_rows(992);
  add_square_rows(4096);
  add_row("kernel/1000 grid barriers", [](Trial& trial) {
    const auto blocks = static_cast<u64>(trial.stream().device().multiprocessor_count());
    const auto out = trial.outputs<u32>(blocks);
    const auto ours = kernel("pass_barriers", {.block = 256}, pass_barriers);
    trial.compare({4 * blocks, within_two_percent, launching(ours, blocks, out.ours, 1000),
                   peers::grid_barriers(out.theirs, 1000)});
  });
}};

}  // namespace
}  // namespace ptxx::bench
