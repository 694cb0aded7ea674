#include "../sample.hpp"
#include "transpose.hpp"

using namespace samples;

int main() {
  return run([](const Stream& stream) {
    constexpr u32 rows = 101;
    constexpr u32 columns = 70;
    const std::vector<f32> matrix = noise(rows * columns);

    const Buffer<f32> result = stream.allocate<f32>(matrix.size());
    transpose(stream, stream.upload(matrix), result, rows, columns);

    std::vector<f32> expected(matrix.size());
    for (std::size_t i = 0; i < matrix.size(); ++i) { expected[i % columns * rows + i / columns] = matrix[i]; }
    check("transpose", stream.download(result), expected);
  });
}
