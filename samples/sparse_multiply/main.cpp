// The best number of lanes depends on the matrix, so autotune chooses it.
#include "../sample.hpp"
#include "sparse_multiply.hpp"

using namespace samples;

int main() {
  return run([](const Stream& stream) {
    constexpr u32 rows = 501;
    std::vector<u32> offsets{0};
    std::vector<u32> columns;
    for (u32 row = 0; row < rows; ++row) {
      for (u32 entry = 0; entry < row * row % 41; ++entry) { columns.push_back((row + 7 * entry) % rows); }
      offsets.push_back(static_cast<u32>(columns.size()));
    }
    const std::vector<f32> values = noise(columns.size());
    const std::vector<f32> x = noise(rows, 2);

    std::vector<f64> expected(rows);
    for (u32 row = 0; row < rows; ++row) {
      for (u32 entry = offsets[row]; entry < offsets[row + 1]; ++entry) {
        expected[row] += f64{values[entry]} * x[columns[entry]];
      }
    }

    const Buffer<u32> device_offsets = stream.upload(offsets);
    const Buffer<u32> device_columns = stream.upload(columns);
    const Buffer<f32> device_values = stream.upload(values);
    const Buffer<f32> device_x = stream.upload(x);
    const SparseMatrix matrix{device_offsets, device_columns, device_values};
    const Buffer<f32> y = stream.zeros<f32>(rows);

    const Ranking ranking = autotune(
        stream, std::vector<u32>{1, 2, 4, 8, 16, 32}, [](u32 lanes) { return SparseMultiply{lanes}; },
        [&](Stream& trial, const SparseMultiply& multiply, u32 /*lanes*/) { multiply(trial, matrix, device_x, y); });

    if (!ranking.failed.empty()) { throw std::runtime_error(ranking.failed.front().message); }
    for (const auto& [lanes, microseconds] : ranking.timed) {
      stream.fill_bytes(y, 0);
      SparseMultiply{lanes}(stream, matrix, device_x, y);
      check(fmt::format("{:2} lanes a row, {:.1f} us", lanes, microseconds), stream.download(y), expected, 1e-5);
    }
  });
}
