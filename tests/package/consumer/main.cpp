// A first program: a kernel, then a primitive.
#include <ptxx/ptxx.hpp>

#include <cstdio>

int main() {
  using namespace ptxx;

  const auto scramble = kernel("scramble", [](Global<u32> keys) { keys[thread_index()] = thread_index() * 3 % 5; });

  Stream stream{Device::open()};
  Buffer<u32> keys = stream.allocate<u32>(5);
  stream.launch(scramble, {.grid = 1, .block = 5}, keys);
  if (stream.download(keys) != std::vector<u32>{0, 3, 1, 4, 2}) return 1;

  radix_sort(stream, keys);
  if (stream.download(keys) != std::vector<u32>{0, 1, 2, 3, 4}) return 1;
  std::puts("the kernel and the primitive are right");
}
