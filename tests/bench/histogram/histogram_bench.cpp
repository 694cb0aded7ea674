#include "bench/harness.hpp"

#include <ptxx/library.hpp>

namespace ptxx::bench {
namespace {

constexpr u64 large = u64{1} << 28;

template <class T>
void add_histogram_row(u64 n, u64 bins, Distribution distribution, double target = 0) {
  add_row(fmt::format("histogram/{}/{} bins/{}/{}", name_of(scalar_of<T>), bins, name_of(distribution), size_name(n)),
          [=](Trial& trial) {
            const auto samples = trial.input<T>(n, {distribution, bins});
            const auto counts = trial.outputs<u32>(bins);
            trial.compare({.bytes = n * sizeof(T),
                           .target = target,
                           .ptxx = [=](Stream& stream) { histogram(stream, samples, counts.ours); },
                           .peer = peers::histogram(samples, counts.theirs)});
          });
}

const Rows histogram_rows{[] {
  add_histogram_row<u8>(large, 256, Distribution::uniform, 1.3);
  add_histogram_row<u32>(large, 256, Distribution::uniform, 1.5);
  add_histogram_row<u32>(large, 4096, Distribution::uniform, 8);
  add_histogram_row<u32>(large, 4096, Distribution::zipf, 8);
  add_histogram_row<u8>(large, 256, Distribution::constant);
  for (const u64 n : {1'003U, 300'007U, 20'000'003U}) {
    add_histogram_row<u8>(n, 256, Distribution::uniform);
    add_histogram_row<u32>(n, 1000, Distribution::uniform);
  }
}};

}  // namespace
}  // namespace ptxx::bench
