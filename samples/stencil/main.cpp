#include "../sample.hpp"
#include "stencil.hpp"

using namespace samples;

namespace {

constexpr u32 width = 150;
constexpr u32 height = 43;
constexpr f32 rate = 0.2f;

std::vector<f32> diffused_on_host(const std::vector<f32>& plate) {
  std::vector<f32> next = plate;
  const auto exchange_heat = [&](std::size_t a, std::size_t b) {
    next[a] += rate * (plate[b] - plate[a]);
    next[b] += rate * (plate[a] - plate[b]);
  };
  for (std::size_t cell = 0; cell < plate.size(); ++cell) {
    if (cell % width != 0) { exchange_heat(cell, cell - 1); }
    if (cell >= width) { exchange_heat(cell, cell - width); }
  }
  return next;
}

}  // namespace

int main() {
  return run([](const Stream& stream) {
    std::vector<f32> expected = noise(width * height);
    Buffer<f32> plate = stream.upload(expected);
    Buffer<f32> next = stream.allocate<f32>(plate.size());
    for (int step = 0; step < 5; ++step) {
      diffuse(stream, plate, next, width, height, rate);
      std::swap(plate, next);
      expected = diffused_on_host(expected);
    }
    check("stencil", stream.download(plate), expected, 1e-6);
  });
}
