#include "support/arena.hpp"
#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/inputs.hpp"

#include <ptxx/algorithms/segmented_sort/segmented_sort.hpp>
#include <ptxx/algorithms/sort/radix_sort.hpp>

#include <algorithm>

using namespace ptxx;

TEST_CASE("a sort takes its scratch from the stream's allocator, or fails with its keys intact") {
  const Stream stream{test_device()};
  const std::vector<u32> unsorted = random_vector<u32>(test_device().is_simulator() ? 100'000 : 5'000'000, 1);
  std::vector<u32> sorted = unsorted;
  std::ranges::sort(sorted);
  const Buffer<u32> keys = stream.upload(unsorted);

  const auto small = std::make_shared<Arena>(stream, keys.size_bytes() / 2);
  CHECK_THROWS_MATCHES(radix_sort(stream.with_allocator(small), keys), Error,
                       is_error(ErrorKind::out_of_memory, "the stream's allocator"));
  CHECK(small->live_bytes == 0);
  CHECK((stream.download(keys) == unsorted));

  // The second has no room for the quickest strategy's scratch.
  for (const u64 percent : {400U, 114U}) {
    stream.upload(unsorted, keys);
    const auto arena = std::make_shared<Arena>(stream, keys.size_bytes() * percent / 100 + 8192);
    radix_sort(stream.with_allocator(arena), keys);
    CHECK(arena->allocations > 0);
    CHECK(arena->live_bytes == 0);
    CHECK((stream.download(keys) == sorted));
  }
}

// The driver would shuffle several large blocks in every call.
TEST_CASE("a sort of pairs of numbers takes its scratch in one piece") {
  const Stream stream{test_device()};
  const Buffer<u32> keys = stream.upload(random_vector<u32>(test_device().is_simulator() ? 40'000 : 5'000'000, 2));
  const Buffer<u64> values = stream.zeros<u64>(keys.size());
  const auto arena = std::make_shared<Arena>(stream, 2 * (keys.size_bytes() + values.size_bytes()));
  const Stream hosted = stream.with_allocator(arena);
  radix_sort_pairs(hosted, keys, values, {.end_bit = 16});
  CHECK(arena->allocations == 1);
  segmented_sort_pairs(hosted, keys, values, Segments::uniform(keys.size()));
  CHECK(arena->allocations == 2);
}
