#include <ptxx/dsl.hpp>
#include <ptxx/runtime.hpp>

#include "support/errors.hpp"

namespace ptxx::checked {

TEST_CASE("a race in a DSL kernel names both lines of C++") {
  constexpr int line_of_write = __LINE__ + 3;
  const auto reverse = kernel("reverse", {.block = 64}, [](Global<u32> out) {
    const Shared<u32> tile = shared<u32>(64);
    tile[thread_index()] = thread_index();
    out[thread_index()] = tile[63U - thread_index()];
  });
  Stream stream{Device::simulator()};
  Buffer<u32> out = stream.allocate<u32>(64);
  const auto run = [&] {
    stream.launch(reverse, {.grid = 1}, out);
    stream.synchronize();
  };
  const auto place = [](int line) { return "source_lines_test.cpp:" + std::to_string(line); };
  CHECK_THROWS_MATCHES(
      run(), Error,
      is_error(ErrorKind::fault, "race on shared memory in 'reverse'", place(line_of_write), place(line_of_write + 1)));
}

}  // namespace ptxx::checked
