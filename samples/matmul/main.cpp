// Multiplies bf16 matrices on the tensor cores, and compares the results with the host's.
#include "../sample.hpp"
#include "matmul.hpp"

using namespace samples;
using namespace samples::matmul;

namespace {

struct Problem {
  u32 m;
  u32 n;
  u32 k;
  /// The elements between the end of one row and the next, which must stay as they are.
  u32 gap = 0;
};

std::vector<bf16> numbers(std::size_t count, f64 seed) {
  const std::vector<f32> values = noise(count, seed);
  return {values.begin(), values.end()};
}

template <class... Product>
void try_out(const Stream& stream, std::string_view name, const Problem& problem, const Product&... product) {
  const auto [m, n, k, gap] = problem;
  const std::vector<bf16> a = numbers(m * (k + gap), 1);
  const std::vector<bf16> b = numbers(k * (n + gap), 2);
  const std::vector<bf16> c = numbers(m * (n + gap), 3);
  const Buffer<bf16> result = stream.upload(c);
  multiply(stream, {stream.upload(a), m, k, k + gap}, {stream.upload(b), k, n, n + gap}, {result, m, n, n + gap},
           product...);

  std::vector<f32> expected(c.begin(), c.end());
  const std::vector<f32> right(b.begin(), b.end());
  for (u32 row = 0; row < m; ++row) {
    f32* const sums = &expected[row * (n + gap)];
    std::fill_n(sums, n, 0.0F);
    for (u32 i = 0; i < k; ++i) {
      const f32 factor = a[row * (k + gap) + i];
      for (u32 column = 0; column < n; ++column) { sums[column] += factor * right[i * (n + gap) + column]; }
    }
  }
  // Rounding to bf16 keeps 8 bits.
  check(fmt::format("{} x {} x {} with {}", m, n, k, name), stream.download(result), expected, 1.0 / 250);
}

}  // namespace

int main() {
  return run([](const Stream& stream) {
    const MmaProduct with_mma;
    const WgmmaProduct with_wgmma;
    const Target target = stream.device().compute_capability();
    if (target < sm_80) { return fmt::print("{} has no tensor cores for bf16\n", target.name()); }
    std::vector<Problem> problems{{264, 520, 136, 8}, {77, 45, 331}, {130, 67, 91, 5}, {1, 1, 1}, {9, 7, 0, 1}};
    if (!stream.device().is_simulator()) { problems.push_back({3000, 2500, 333, 4}); }
    for (const Problem& problem : problems) {
      try_out(stream, "mma", problem, with_mma);
      if (has_wgmma(target)) { try_out(stream, "wgmma", problem, with_wgmma); }
    }
    for (const u32 side : {100U, 250U}) { try_out(stream, "the device's best", {side, side, 70}); }
  });
}
