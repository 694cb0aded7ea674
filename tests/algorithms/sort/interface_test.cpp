#include "sort_case.hpp"

namespace ptxx {
namespace {

template <class T>
std::vector<T> sorted_on_host(std::vector<T> keys) {
  std::ranges::sort(keys);
  return keys;
}

TEST_CASE("zeros of both signs are equal") {
  const Stream stream{test_device()};
  const std::vector<u32> bits{0, 0x80000000, 0, 0x80000000};
  for (const bool descending : {false, true}) {
    const Buffer<u32> keys = stream.upload(bits);
    const Buffer<i32> values = stream.upload(std::vector{0, 1, 2, 3});
    radix_sort_pairs(stream, Span<f32>{AnySpan{keys}}, values, {.descending = descending});
    CHECK(stream.download(keys) == bits);
    CHECK(stream.download(values) == std::vector{0, 1, 2, 3});
  }
}

TEST_CASE("only the selected bits are compared") {
  const Stream stream{test_device()};
  const Buffer<i32> small = stream.upload(std::vector{0, 1, -1, 2});
  radix_sort(stream, small, {.begin_bit = 0, .end_bit = 2});
  CHECK(stream.download(small) == std::vector{0, 1, 2, -1});

  const Buffer<u32> in = stream.upload(std::vector<u32>{0x105, 0x203, 0x305, 0x003});
  const Buffer<u32> out = stream.allocate<u32>(4);
  radix_sort(stream, in, out, {.end_bit = 8});
  CHECK(stream.download(out) == std::vector<u32>{0x203, 0x003, 0x105, 0x305});
  radix_sort(stream, in, out, {.begin_bit = 4, .end_bit = 4});
  CHECK(stream.download(out) == stream.download(in));
}

TEST_CASE("argsort gives the stable permutation") {
  const Stream stream{test_device()};
  const Buffer<i16> keys = stream.upload(std::vector<i16>{5, -1, 5, -7, -1});
  const Buffer<u64> wide = stream.allocate<u64>(5);
  argsort(stream, keys, wide);
  CHECK(stream.download(wide) == std::vector<u64>{3, 1, 4, 0, 2});
  const Buffer<i32> narrow = stream.allocate<i32>(5);
  argsort(stream, keys, narrow, {.descending = true});
  CHECK(stream.download(narrow) == std::vector{0, 2, 1, 4, 3});
  CHECK(stream.download(keys) == std::vector<i16>{5, -1, 5, -7, -1});
}

TEST_CASE("lazy views are sorted under every strategy") {
  const Stream stream{test_device()};
  for (const SortStrategy strategy : all_strategies) {
    const WithTuning tuning{tiny_tuning(strategy)};
    const std::size_t count = tiny_length(strategy);
    KeyBits host(count);
    for (std::size_t index = 0; index < count; ++index) host[index] = index * 77 % 1000;
    const Buffer<u32> indices = stream.allocate<u32>(count);
    argsort(stream, mapped(counting<u32>(count), [](Value<u32> index) { return index * 77 % 1000; }), indices);
    CHECK(stream.download(indices) == stable_order(Scalar::u32, host, {}));
  }
}

TEST_CASE("first cuts a sort in place") {
  const Stream stream{test_device()};
  const Buffer<u32> keys = stream.upload(std::vector<u32>{9, 3, 7, 1, 0});
  const Buffer<u32> values = stream.upload(std::vector<u32>{0, 1, 2, 3, 4});
  const Buffer<u64> count = stream.upload(std::vector<u64>{3});
  radix_sort_pairs(stream, keys, first(values, count));
  CHECK(stream.download(keys) == std::vector<u32>{3, 7, 9, 1, 0});
  CHECK(stream.download(values) == std::vector<u32>{1, 2, 0, 3, 4});
}

TEST_CASE("values may be structs that the language does not know") {
  struct Payload {
    char name[21];  // NOLINT(modernize-avoid-c-arrays): such a struct cannot be a device value
    f64 weight;
  };
  const Stream stream{test_device()};
  const Buffer<u8> keys = stream.upload(std::vector<u8>{2, 0, 1});
  const Buffer<Payload> values = stream.upload(std::vector<Payload>{{"two", 2.5}, {"zero", 0.5}, {"one", 1.5}});
  radix_sort_pairs(stream, keys, values);
  const std::vector<Payload> found = stream.download(values);
  CHECK(std::string{found[0].name} + found[1].name + found[2].name == "zeroonetwo");
  CHECK(found[2].weight == 2.5);
}

TEST_CASE("preparing a sort leaves a double buffer as it was") {
  Stream stream{test_device()};
  constexpr std::size_t count = 1'000'000;
  DoubleBuffer<u8> keys{stream.zeros<u8>(count), stream.zeros<u8>(count)};
  test_device().prepare([&](Stream& recording) { radix_sort(recording, keys); });
  CHECK(keys.selector() == 0);
}

TEST_CASE("tuning a sort leaves a double buffer as it was") {
  const Stream stream{test_device()};
  const WithTuning tuning{tiny_tuning(SortStrategy::digits)};
  const std::vector<u32> host = random_vector<u32>(4000, 3, 0, 63);
  DoubleBuffer<u32> keys{stream.upload(host), stream.zeros<u32>(host.size())};
  const auto sort = [&](Stream& trial, int end_bit) {
    radix_sort(trial, keys, {.end_bit = end_bit});
    CHECK(keys.selector() == 0);
  };
  CHECK(autotune(stream, std::vector{6}, sort, {.milliseconds = 0, .progress = false}).failed.empty());
  CHECK(stream.download(keys.current()) == host);
}

TEST_CASE("a double buffer ends where it says, and lends its other half") {
  const Stream stream{test_device()};
  const WithTuning tuning{tiny_tuning(SortStrategy::digits)};
  const std::vector<u32> host = random_vector<u32>(4000, 3, 0, 63);
  DoubleBuffer<u32> keys{stream.allocate<u32>(host.size()), stream.upload(host), 1};
  stream.reset_peak_bytes();
  const u64 before = stream.allocated_bytes();
  radix_sort(stream, keys, {.end_bit = 6});
  CHECK(stream.peak_bytes() - before < host.size() * sizeof(u32));
  CHECK(keys.selector() == 0);
  CHECK(stream.download(keys.current()) == sorted_on_host(host));
}

TEST_CASE("a captured sort replays on new data, and keeps its selector") {
  const Stream stream{test_device()};
  for (const SortStrategy strategy : all_strategies) {
    const WithTuning tuning{tiny_tuning(strategy)};
    const std::size_t count = tiny_length(strategy);
    DoubleBuffer<u32> keys{stream.allocate<u32>(count), stream.allocate<u32>(count)};
    const Graph graph = stream.capture([&] { radix_sort(stream, keys, {.end_bit = 18}); });
    CHECK(keys.selector() == 0);
    for (const u64 seed : {1U, 2U}) {
      const std::vector<u32> host = random_vector<u32>(count, seed, 0, 200'000);
      stream.upload(host, keys.current());
      stream.launch(graph);
      CHECK(stream.download(keys.current()) == sorted_on_host(host));
    }
  }
}

TEST_CASE("mistakes in a sort throw before anything changes") {
  const Stream stream{test_device()};
  const std::vector<u32> host = random_vector<u32>(1000, 4);
  const Buffer<u32> keys = stream.upload(host);
  const Buffer<u32> other = stream.zeros<u32>(1000);
  const auto configuration = [](const char* part) { return is_error(ErrorKind::configuration, part); };
  CHECK_THROWS_MATCHES(radix_sort(stream, keys, {.end_bit = 33}), Error, configuration("end_bit is 33"));
  CHECK_THROWS_MATCHES(radix_sort(stream, keys, {.begin_bit = 9, .end_bit = 8}), Error,
                       configuration("begin_bit is 9"));
  CHECK_THROWS_MATCHES(radix_sort(stream, keys, {.begin_bit = -1}), Error, configuration("begin_bit is -1"));
  CHECK_THROWS_MATCHES(radix_sort(stream, keys.subspan(1), keys.subspan(0, 999)), Error, configuration("overlaps"));
  CHECK_THROWS_MATCHES(radix_sort_pairs(stream, keys, keys), Error, configuration("overlap"));
  CHECK_THROWS_MATCHES(radix_sort_pairs(stream, keys, other, other, keys), Error, configuration("overlap"));
  CHECK_THROWS_MATCHES(radix_sort_pairs(stream, DoubleBuffer<u32>{keys, other}, other), Error,
                       configuration("overlap"));
  CHECK_THROWS_MATCHES(radix_sort_pairs(stream, keys, other.subspan(1)), Error,
                       is_error(ErrorKind::length, "radix_sort_pairs: 1000 keys but 999 values"));
  CHECK_THROWS_MATCHES(argsort(stream, keys, stream.allocate<u8>(1000)), Error,
                       is_error(ErrorKind::type, "u8 indices"));
  const Stream elsewhere{Device::simulator()};
  CHECK_THROWS_MATCHES(radix_sort(elsewhere, keys), Error, is_error(ErrorKind::device));

  CHECK_THROWS_MATCHES(DoubleBuffer<u32>(keys, other, 2), Error, configuration("selector is 2"));
  CHECK_THROWS_MATCHES(DoubleBuffer<u32>(keys, keys), Error, configuration("overlap"));
  CHECK_THROWS_MATCHES(DoubleBuffer<u32>(keys, other.subspan(1)), Error, is_error(ErrorKind::length, "1000 and 999"));
  CHECK_THROWS_MATCHES(DoubleBuffer<u32>(keys, elsewhere.allocate<u32>(1000)), Error, is_error(ErrorKind::device));
  CHECK(stream.download(keys) == host);
}

TEST_CASE("a sort that lacks memory takes less, or throws and changes nothing") {
  const Device device = Device::simulator();
  const Stream stream{device};
  const std::vector<u32> host = random_vector<u32>(4000, 5);
  for (const SortStrategy strategy : {SortStrategy::one_launch, SortStrategy::two_levels}) {
    const WithTuning tuning{tiny_tuning(strategy)};
    const Buffer<u32> keys = stream.upload(host);
    device.set_memory_limit(device.allocated_bytes() + 4000);
    CHECK_THROWS_MATCHES(radix_sort(stream, keys), Error, is_error(ErrorKind::out_of_memory));
    CHECK(stream.download(keys) == host);
    // Less than two copies.
    device.set_memory_limit(device.allocated_bytes() + 31'500);
    radix_sort(stream, keys);
    CHECK(stream.download(keys) == sorted_on_host(host));
  }
}

}  // namespace
}  // namespace ptxx
