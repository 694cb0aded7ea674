#include "../sample.hpp"
#include "n_body.hpp"

using namespace samples;

namespace {

std::vector<Body> make_cloud(std::size_t count) {
  const std::vector<f32> numbers = noise(4 * count);
  std::vector<Body> bodies;
  for (std::size_t i = 0; i < numbers.size(); i += 4) {
    bodies.push_back({numbers[i], numbers[i + 1], numbers[i + 2], (2 + numbers[i + 3]) / static_cast<f32>(count)});
  }
  return bodies;
}

// Three numbers a body.
std::vector<f64> accelerations_on_host(const std::vector<Body>& bodies) {
  std::vector<f64> sums(3 * bodies.size());
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    for (const Body& other : bodies) {
      const std::array<f64, 3> way{other.x - bodies[i].x, other.y - bodies[i].y, other.z - bodies[i].z};
      const f64 squared = way[0] * way[0] + way[1] * way[1] + way[2] * way[2] + softening;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        sums[3 * i + axis] += other.mass * way[axis] / std::pow(squared, 1.5);
      }
    }
  }
  return sums;
}

}  // namespace

int main() {
  return run([](const Stream& stream) {
    const std::vector<Body> bodies = make_cloud(300);
    const Buffer<Acceleration> result = stream.allocate<Acceleration>(bodies.size());
    accelerate(stream, stream.upload(bodies), result);
    check("n-body", stream.download(Span<f32>{AnySpan{result}}), accelerations_on_host(bodies), 1e-5);
  });
}
