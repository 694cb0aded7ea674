// The maths functions beside CUDA's, with `.contract` as nvcc has by default, and without.
#include "bench/harness.hpp"
#include "bench/peers/maths.hpp"

#include <ptxx/dsl.hpp>

namespace ptxx::bench {
namespace {

using MathsFunction = Value<f32> (*)(Value<f32>);

auto sums_of(MathsFunction function, bool contract) {
  return kernel("sums", {.block = 256, .contract = contract}, [function](Global<f32> out) {
    constexpr int copies = 8;
    const Value index = block_index(Axis::x) * 256 + thread_index();
    Var x = fma(convert<f32>(index), 0x1p-20F, 0.25F);
    Var sum = 0.0F;
    for ([[maybe_unused]] Value round : range(0, peers::maths_calls, copies, {.unroll = false})) {
      for (int copy = 0; copy < copies; ++copy) {
        sum += function(x);
        x += peers::maths_step;
      }
    }
    out[index] = sum;
  });
}

void add_maths_rows(const char* name, MathsFunction function) {
  for (const bool contract : {true, false}) {
    add_row(fmt::format("maths/{}/{}", name, contract ? "contract" : "reproducible"), [=](Trial& trial) {
      constexpr u64 threads = 1 << 20;
      const auto out = trial.outputs<f32>(threads, 1e-4);
      const auto ours = sums_of(function, contract);
      trial.compare({4 * threads, contract ? 0.98 : 0,
                     [=](Stream& stream) { stream.launch(ours, {.grid = threads / 256}, out.ours); },
                     peers::maths_sums(name, out.theirs)});
    });
  }
}

#define PTXX_MATHS_ROWS(name) add_maths_rows(#name, [](Value<f32> x) -> Value<f32> { return name(x); });
const Rows maths_rows{[] { PEERS_MATHS_FUNCTIONS(PTXX_MATHS_ROWS) }};

}  // namespace
}  // namespace ptxx::bench
