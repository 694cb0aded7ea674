#include "algorithms/permute/strategies.hpp"

namespace ptxx {
namespace {

// The good indices must be different.
template <class T, class Index>
void check_scatter(std::size_t out_size, const std::vector<Index>& indices) {
  CAPTURE(out_size, indices.size(), sizeof(T), sizeof(Index));
  const Stream stream{test_device()};
  const std::vector<T> values = random_bits_vector<T>(indices.size(), 1);
  std::vector<T> expected = Margined<T>::untouched(out_size);
  for (std::size_t i = 0; i < indices.size(); ++i) {
    if (is_inside(indices[i], out_size)) expected[static_cast<std::size_t>(indices[i])] = values[i];
  }
  const Margined from{stream, values, 1};
  const Margined by{stream, indices, indices.size() % 5};
  const Margined<T> out{stream, out_size, indices.size() % 3};
  scatter(stream, from.span(), by.span(), out.span(), {.ignore_bad_indices = true});
  CHECK(first_difference(out.download(), expected) == -1);
}

TEST_CASE("scatter skips a bad index, reports the first, and keeps other elements") {
  const Stream stream{test_device()};
  const Buffer<i32> out = stream.upload(std::vector{1, 2, 3});
  scatter(stream, stream.upload(std::vector{10, 20, 30}), stream.upload(std::vector{2, -1, 3}), out);
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data, "scatter", "outside the output").at(1));
  CHECK(stream.download(out) == std::vector{1, 2, 10});
}

TEST_CASE("scatter matches the host at any length, directly and by windows") {
  for (const PartitionTuning& partition : {never_partition, eager_partition}) {
    const WithTuning tuning{partition};
    for (const std::size_t n : awkward_sizes(9000)) check_scatter<u32>(2 * n, distinct_indices<i32>(n, 2 * n + 9, n));
    check_scatter<u32>(16'384, distinct_indices<i32>(16'384, 16'384, 1));
    check_scatter<u32>(0, std::vector<i32>{0, 1});
  }
}

TEST_CASE("scatter takes every width of element and of index") {
  for (const PartitionTuning& partition : {never_partition, eager_partition}) {
    const WithTuning tuning{partition};
    check_scatter<u8>(5000, distinct_indices<u16>(4001, 5100, 1));
    check_scatter<bf16>(100, distinct_indices<i8>(100, 120, 2));
    check_scatter<f64>(5000, distinct_indices<i64>(4003, 5100, 3));
    check_scatter<f64>(10, std::vector<i64>{1, (i64{1} << 32) + 2, -(i64{1} << 32) + 3});
    check_scatter<Triple>(5000, distinct_indices<u32>(4004, 5100, 4));
    check_scatter<std::array<u16, 2>>(5000, distinct_indices<u32>(4004, 5100, 5));
  }
}

TEST_CASE("scatter by windows reports the first bad index") {
  const WithTuning tuning{eager_partition};
  const Stream stream{test_device()};
  std::vector<i32> indices = distinct_indices<i32>(9000, 9000, 1);
  indices[8999] = indices[700] = -1;
  scatter(stream, counting<u32>(9000), stream.upload(indices), stream.allocate<u32>(9000));
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data).at(700));
}

// Each value repeats its own position in all its words.
template <std::size_t Words>
void check_duplicates(const Stream& stream, const std::vector<u32>& indices, u32 range, u64 spare_bytes = 0) {
  using T = std::array<u32, Words>;
  std::vector<T> values(indices.size());
  for (u32 i = 0; i < values.size(); ++i) values[i].fill(i);
  const Buffer<T> from = stream.upload(values);
  const Buffer<u32> by = stream.upload(indices);
  const Buffer<T> out = stream.zeros<T>(range);
  stream.synchronize();
  if (spare_bytes != 0) stream.device().set_memory_limit(stream.device().allocated_bytes() + spare_bytes);
  scatter(stream, from, by, out);
  stream.device().set_memory_limit(~u64{0});
  const std::vector<T> found = stream.download(out);
  std::size_t wrong = 0;
  for (const u32 index : indices) {
    const u32 winner = found[index].front();
    if (winner >= indices.size() || indices[winner] != index || found[index] != values[winner]) ++wrong;
  }
  CHECK(wrong == 0);
}

TEST_CASE("of duplicates one wins, whole") {
  const Stream stream{test_device()};
  for (const PartitionTuning& partition : {never_partition, eager_partition}) {
    const WithTuning tuning{partition};
    check_duplicates<2>(stream, crowded_indices(20'000, 9000, 4), 9000);
    check_duplicates<7>(stream, crowded_indices(3000, 300, 2), 300);
  }
}

TEST_CASE("a scatter whose sample finds few places still reaches all others, and reports a bad index") {
  const WithTuning tuning{eager_partition};
  const Stream stream{test_device()};
  std::vector<u32> indices = random_vector<u32>(20'003, 1, 0, 4);
  check_duplicates<2>(stream, indices, 9000);
  // The sample is taken from the middle of each quarter.
  std::ranges::copy(random_vector<u32>(2000, 2, 0, 8999), indices.begin());
  indices.back() = 8999;
  check_duplicates<1>(stream, indices, 9000);
  indices[4000] = indices[19'000] = 9000;
  scatter(stream, counting<u32>(indices.size()), stream.upload(indices), stream.allocate<u32>(9000));
  CHECK_THROWS_MATCHES(stream.check(), Error, is_error(ErrorKind::data).at(4000));
}

TEST_CASE("gather and scatter fall back when there is little scratch memory") {
  const WithTuning tuning{eager_partition};
  const Stream stream{test_device()};
  check_duplicates<2>(stream, crowded_indices(9000, 9000, 4), 9000, 4096);
  check_duplicates<7>(stream, crowded_indices(3000, 9000, 2), 9000, 4096);

  const std::vector<u32> indices = distinct_indices<u32>(9000, 9000, 1);
  const Buffer<u32> by = stream.upload(indices);
  const Buffer<u32> out = stream.allocate<u32>(9000);
  const Buffer<u32> twice = stream.allocate<u32>(9000);
  stream.device().set_memory_limit(stream.device().allocated_bytes());
  gather(stream, by, by, twice);
  stream.device().set_memory_limit(~u64{0});
  gather(stream, by, by, out);
  CHECK(first_difference(stream.download(twice), stream.download(out)) == -1);
}

TEST_CASE("a captured scatter and gather choose their strategy anew at each replay") {
  const WithTuning tuning{eager_partition};
  const Stream stream{test_device()};
  constexpr u32 n = 6000;
  const std::vector<u32> values = random_vector<u32>(n, 1);
  const Buffer<u32> from = stream.upload(values);
  const Buffer<u32> by = stream.allocate<u32>(n);
  const Buffer<u32> there = stream.allocate<u32>(n);
  const Buffer<u32> back = stream.allocate<u32>(n);
  const Graph graph = stream.capture([&] {
    scatter(stream, from, by, there);
    gather(stream, there, by, back);
  });
  for (const u64 seed : {1U, 0U, 2U}) {
    // All equal indices are as local as any can be.
    stream.upload(seed == 0 ? std::vector<u32>(n, 5) : distinct_indices<u32>(n, n, seed), by);
    stream.launch(graph);
    const std::vector<u32> found = stream.download(back);
    CHECK(first_difference(found, seed == 0 ? std::vector<u32>(n, stream.download(there)[5]) : values) == -1);
  }
}

TEST_CASE("scatter follows a device length, and refuses unequal lengths") {
  const Stream stream{test_device()};
  const Buffer<u32> out = stream.zeros<u32>(4);
  const Buffer<u32> two = stream.upload(std::vector{2U});
  scatter(stream, first(counting<u8>(3), two), stream.upload(std::vector{3, 1, 9}), out);
  CHECK(stream.download(out) == std::vector<u32>{0, 1, 0, 0});
  CHECK_THROWS_MATCHES(scatter(stream, counting<u32>(3), counting<u32>(4), out), Error,
                       is_error(ErrorKind::length, "3 values but 4 indices"));
}

}  // namespace
}  // namespace ptxx
