// Usage: mandelbrot [FILE], which writes mandelbrot.ppm unless it is given a name.
#include "../sample.hpp"
#include "mandelbrot.hpp"

#include <cstring>
#include <fstream>

using namespace samples;

namespace {

u32 count_on_host(View view, u32 column, u32 row) {
  const f32 real = std::fma(static_cast<f32>(column), view.step, view.left);
  const f32 imaginary = std::fma(static_cast<f32>(row), view.step, view.top);
  u32 count = 0;
  for (f32 x = 0, y = 0; count < most_iterations && std::fma(x, x, y * y) < 4; ++count) {
    const f32 next = std::fma(x, x, std::fma(-y, y, real));
    y = std::fma(x + x, y, imaginary);
    x = next;
  }
  return count;
}

// The set is black, and its surroundings go from blue to white as they near it.
void write_picture(const char* path, const std::vector<u32>& counts, u32 width, u32 height) {
  std::ofstream file{path, std::ios::binary};
  file << fmt::format("P6\n{} {}\n255\n", width, height);
  for (const u32 count : counts) {
    const f64 nearness = static_cast<f64>(count % most_iterations) / most_iterations;
    for (const f64 exponent : {0.9, 0.6, 0.3}) {
      file.put(static_cast<char>(std::lround(255 * std::pow(nearness, exponent))));
    }
  }
  file.close();
  if (!file) { throw std::runtime_error(fmt::format("cannot write '{}': {}", path, std::strerror(errno))); }
  fmt::print("wrote {} x {} pixels to {}\n", width, height, path);
}

}  // namespace

int main(int count, char** arguments) {
  return run([&](const Stream& stream) {
    if (count > 2) { throw std::runtime_error("usage: mandelbrot [FILE]"); }
    const u32 width = stream.device().is_simulator() ? 164 : 1600;
    const u32 height = width * 3 / 4;
    const View view = whole_set(width, height);

    const Buffer<u32> result = stream.allocate<u32>(width * height);
    mandelbrot(stream, result, width, height, view);
    const std::vector<u32> counts = stream.download(result);

    std::vector<u32> expected(counts.size());
    for (u32 pixel = 0; pixel < expected.size(); ++pixel) {
      expected[pixel] = count_on_host(view, pixel % width, pixel / width);
    }
    check("mandelbrot", counts, expected);
    write_picture(count == 2 ? arguments[1] : "mandelbrot.ppm", counts, width, height);
  });
}
