// A first kernel: its PTX, and its result.
#include <ptxx/ptxx.hpp>

#include <iostream>

using namespace ptxx;

int main() try {
  const auto sum_positive =
      kernel("sum_positive", {.block = 256}, [](Global<const f32> in, Value<u64> n, Global<f32> total) {
        Var sum = 0.0f;
        for (Value i : grid_stride(n)) {
          Value x = in[i];
          if_ (x > 0.0f) { sum += x; }
        }
        Value block_sum = block::reduce(sum, ops::plus);
        if_ (thread_index() == 0) { atomic_add(total, block_sum); }
      });
  std::cout << sum_positive.ptx(sm_90);  // This needs no device.

  Stream stream{Device::open()};
  Buffer<f32> in = stream.upload(std::vector{1.5f, -2.0f, 4.0f});
  Buffer<f32> total = stream.zeros<f32>(1);
  stream.launch(sum_positive, {.grid = 8}, in, in.size(), total);
  const f32 result = stream.download(total)[0];
  std::cout << result << '\n';
  return result == 5.5f ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
