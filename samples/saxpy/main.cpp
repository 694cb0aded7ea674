#include "../sample.hpp"
#include "saxpy.hpp"

using namespace samples;

int main() {
  return run([](const Stream& stream) {
    constexpr f32 a = 1.5f;
    const std::vector<f32> x = noise(10'007);
    std::vector<f32> y = noise(x.size(), 2);

    const Buffer<f32> result = stream.upload(y);
    saxpy(stream, a, stream.upload(x), result);

    for (std::size_t i = 0; i < y.size(); ++i) { y[i] = std::fma(a, x[i], y[i]); }
    check("saxpy", stream.download(result), y);
  });
}
