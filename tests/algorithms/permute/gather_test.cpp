#include "algorithms/permute/strategies.hpp"

namespace ptxx {
namespace {

template <class T, class Index>
void check_gather(std::size_t source_size, const std::vector<Index>& indices) {
  CAPTURE(source_size, indices.size(), sizeof(T), sizeof(Index));
  const Stream stream{test_device()};
  const std::vector<T> source = random_bits_vector<T>(source_size, 1);
  std::vector<T> expected;
  expected.reserve(indices.size());
  for (const Index index : indices) {
    expected.push_back(is_inside(index, source_size) ? source[static_cast<std::size_t>(index)] : T{});
  }
  const Margined from{stream, source, 3};
  const Margined by{stream, indices, indices.size() % 5};
  const Margined<T> out{stream, indices.size(), indices.size() % 3};
  gather(stream, from.span(), by.span(), out.span(), {.ignore_bad_indices = true});
  CHECK(first_difference(out.download(), expected) == -1);
}

TEST_CASE("gather writes zero for a bad index, and reports the first") {
  const Stream stream{test_device()};
  const Buffer<i32> out = stream.allocate<i32>(3);
  gather(stream, stream.upload(std::vector{10, 20, 30}), stream.upload(std::vector{2, 3, -1}), out);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "gather", "outside the source").at(1));
  CHECK(stream.download(out) == std::vector{30, 0, 0});
}

TEST_CASE("gather matches the host at any length, directly and by groups") {
  for (const PartitionTuning& partition : {never_partition, eager_partition}) {
    const WithTuning tuning{partition};
    for (const std::size_t n : awkward_sizes(9000)) {
      check_gather<u32>(3 * n, random_vector<i32>(n, n, -2, static_cast<i32>(3 * n) + 2));
    }
    check_gather<u32>(0, std::vector<i32>{0, 1});
  }
}

TEST_CASE("gather takes every width of element and of index") {
  for (const PartitionTuning& partition : {never_partition, eager_partition}) {
    const WithTuning tuning{partition};
    check_gather<u8>(5000, random_vector<u16>(4001, 1, 0, 5100));
    check_gather<f16>(100, random_vector<i8>(4002, 2));
    check_gather<f64>(5000, random_vector<i64>(4003, 3, -50, 5100));
    check_gather<Triple>(5000, random_vector<u32>(4004, 4, 0, 5100));
    check_gather<f64>(10, std::vector<i64>{1, (i64{1} << 32) + 1, -(i64{1} << 32) + 1});
  }
}

TEST_CASE("gather by groups copes with sorted, crowded and bad indices") {
  const WithTuning tuning{eager_partition};
  std::vector<u32> indices = crowded_indices(9000, 9000, 5);
  check_gather<u32>(9000, indices);
  check_gather<u32>(9000, std::vector<u32>(9000, 77));
  std::iota(indices.begin(), indices.end(), 0U);
  check_gather<u32>(9000, indices);

  const Stream stream{test_device()};
  indices[7001] = indices[4500] = indices[4532] = 9000;
  gather(stream, stream.zeros<u32>(9000), stream.upload(indices), stream.allocate<u32>(9000));
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data).at(4500));
}

TEST_CASE("gather reads lazy views, converts, and follows a device length") {
  for (const PartitionTuning& partition : {never_partition, eager_partition}) {
    const WithTuning tuning{partition};
    const Stream stream{test_device()};
    const std::vector<u16> source = random_vector<u16>(4096, 5);
    const Buffer<u16> from = stream.upload(source);
    const Buffer<u32> length = stream.upload(std::vector{3000U});
    const Margined<u64> out{stream, 4000};
    const auto shuffled = mapped(counting<u32>(4000), [](Value<u32> i) { return i * 1237 % 4096; });
    gather(stream, mapped(from, [](Value<u16> x) { return x + 1U; }), first(shuffled, length), out.span());
    std::vector<u64> expected = Margined<u64>::untouched(4000);
    for (u32 i = 0; i < 3000; ++i) expected[i] = source[i * 1237 % 4096] + 1U;
    CHECK(first_difference(out.download(), expected) == -1);

    gather(stream, first(from, length), counting<u32>(4000), out.span());
    CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data).at(3000));
  }
}

TEST_CASE("gather refuses unequal lengths and overlap") {
  const Stream stream{test_device()};
  const Buffer<u32> data = stream.zeros<u32>(8);
  CHECK_THROWS_MATCHES(gather(stream, data, counting<u32>(3), stream.allocate<u32>(4)), Error,
                       is_error(ErrorKind::length, "3 indices but 4 outputs"));
  CHECK_THROWS_MATCHES(gather(stream, data, counting<u32>(8), data), Error,
                       is_error(ErrorKind::configuration, "overlaps"));
}

}  // namespace
}  // namespace ptxx
