// A user's kernel beside the same kernel in CUDA C++.
#include "bench/harness.hpp"

#include <ptxx/dsl.hpp>

namespace ptxx::bench {
namespace {

constexpr double within_two_percent = 0.98;

Work saxpy(u32 block, Span<f32> x, Span<f32> y, Span<f32> out) {
  const auto one_a_thread =
      kernel("saxpy", {.block = block},
             [](Value<f32> a, Global<const f32> xs, Global<const f32> ys, Global<f32> to, Value<u64> n) {
               Value i = global_index();
               if_ (i < n) { to[i] = fma(a, xs[i], ys[i]); }
             });
  return [=](Stream& stream) {
    stream.launch(one_a_thread, {.grid = (x.size() + block - 1) / block}, 1.5f, x, y, out, x.size());
  };
}

const Rows baseline_rows{[] {
  for (const u64 n : {1U << 10, 1U << 20, 1U << 28}) {
    add_row("kernel/saxpy/" + size_name(n), [=](Trial& trial) {
      const auto x = trial.input<f32>(n);
      const auto y = trial.input<f32>(n);
      const auto out = trial.outputs<f32>(n);
      trial.compare({.bytes = 12 * n,
                     .target = within_two_percent,
                     .ptxx = saxpy(256, x, y, out.ours),
                     .peer = peers::saxpy(1.5f, x, y, out.theirs)});
    });
  }

  add_sweep("kernel/saxpy/2^26", [](Trial& trial) {
    constexpr u64 n = 1 << 26;
    const auto x = trial.input<f32>(n);
    const auto y = trial.input<f32>(n);
    const auto out = trial.outputs<f32>(n);
    std::vector<Variant> variants;
    for (u32 block = 64; block <= 1024; block *= 2) {
      variants.push_back({fmt::format("block {}", block), saxpy(block, x, y, out.ours)});
    }
    trial.sweep(variants, {.bytes = 12 * n, .peer = peers::saxpy(1.5f, x, y, out.theirs)});
  });
}};

}  // namespace
}  // namespace ptxx::bench
