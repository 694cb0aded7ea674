#include "../sample.hpp"
#include "on_host.hpp"
#include "softmax.hpp"

using namespace samples;

namespace {

std::vector<bf16> halves(std::size_t count, f32 middle, f32 reach) {
  std::vector<bf16> values;
  for (const f32 x : noise(count, middle)) { values.emplace_back(middle + reach * x); }
  return values;
}

void check_softmax(const Stream& stream, u32 rows, u32 length) {
  // These would overflow unless the row's maximum were taken off. As in attention, the last row is partly masked.
  std::vector<bf16> matrix = halves(rows * length, 100, 10);
  for (u32 masked = 1; masked <= length / 2; ++masked) { matrix[matrix.size() - masked] = bf16{-INFINITY}; }
  const Buffer<bf16> data = stream.upload(matrix);
  Softmax{length}(stream, data, data);
  check(fmt::format("softmax, {} x {}", rows, length), stream.download(data), softmax_on_host(matrix, length),
        bf16_tolerance, 0);
}

void check_layer_norm(const Stream& stream, u32 rows, u32 length) {
  const std::vector<bf16> matrix = halves(rows * length, 50, 2);
  const std::vector<bf16> scales = halves(length, 1, 0.5f);
  const std::vector<bf16> shifts = halves(length, 0, 1);
  const Buffer<bf16> result = stream.allocate<bf16>(matrix.size());
  LayerNorm{stream, stream.upload(scales), stream.upload(shifts)}(stream, stream.upload(matrix), result);
  check(fmt::format("layer norm, {} x {}", rows, length), stream.download(result),
        layer_norm_on_host(matrix, scales, shifts), bf16_tolerance, 0.1);
}

}  // namespace

int main() {
  return run([](const Stream& stream) {
    // Nine rows of an odd length begin at every offset from a 16-byte boundary.
    for (const u32 length : {1u, 13u, 128u, 129u, 1000u, 2051u, 8197u, RowShape::longest - 1, RowShape::longest}) {
      const u32 rows = length < 10'000 ? 9 : 2;
      check_softmax(stream, rows, length);
      check_layer_norm(stream, rows, length);
    }
  });
}
