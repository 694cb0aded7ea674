// What needs a GPU's memory: more than 2^32 elements, and all that there is.
#include <ptxx/algorithms.hpp>

#include <catch2/catch_test_macros.hpp>

#include "algorithms/checked/workloads.hpp"
#include "support/device.hpp"

namespace ptxx::checked {
namespace {

constexpr u64 beyond = (u64{1} << 32) + 1'000'003;

Stream stream_on_large_gpu() {
  if (test_device().is_simulator() || test_device().free_memory() < 5 * beyond) {
    SKIP("this needs a GPU with 20 GiB free");
  }
  return Stream{test_device()};
}

/// Whether byte `i` is `expected(i)`: everywhere by the device's count, and around 2^31, 2^32 and the end by the
/// host's.
template <class Expected>
bool follows(const Stream& stream, Span<const u8> bytes, const Expected& expected) {
  constexpr u64 window = 4096;
  const auto differs = [&](auto row) { return get<1>(row) != convert<u8>(expected(get<0>(row))); };
  bool same = count_if(stream, zip(counting<u64>(bytes.size()), bytes), differs) == 0;
  for (const u64 near : {u64{1} << 31, u64{1} << 32, beyond}) {
    u64 index = std::min(near + window / 2, bytes.size()) - window;
    for (const u8 byte : stream.download(bytes.subspan(index, window))) {
      same = same && byte == static_cast<u8>(expected(index++));
    }
  }
  return same;
}

/// A byte that does not repeat every 2^32 positions.
constexpr auto pattern = [](auto index) { return index % 251U; };

}  // namespace

TEST_CASE("element-wise calls, sums and searches reach past 2^32 elements", "[.alone]") {
  const Stream stream = stream_on_large_gpu();
  const Buffer<u8> bytes = stream.allocate<u8>(beyond);
  const Buffer<u8> out = stream.allocate<u8>(beyond);
  transform(stream, counting<u64>(beyond), bytes, [](Value<u64> i) { return convert<u8>(pattern(i)); });
  CHECK(follows(stream, bytes, pattern));
  CHECK(reduce(stream, bytes) == beyond / 251 * (250 * 251 / 2) + beyond % 251 * (beyond % 251 - 1) / 2);
  CHECK(count_if(stream, bytes, [](Value<u8> x) { return x != 251; }) == beyond);

  adjacent_difference(stream, bytes, out);
  inclusive_scan(stream, out, out);
  CHECK(follows(stream, out, pattern));

  fill(stream, bytes.subspan(beyond - 5, 2), 255);
  CHECK(arg_max(stream, bytes) == beyond - 5);
  CHECK(find_if(stream, bytes, [](Value<u8> x) { return x == 255; }) == beyond - 5);
}

TEST_CASE("selections, runs and merges reach past 2^32 elements", "[.alone]") {
  const Stream stream = stream_on_large_gpu();
  const Buffer<u8> bytes = stream.allocate<u8>(beyond);
  const Buffer<u8> out = stream.allocate<u8>(beyond);
  transform(stream, counting<u64>(beyond), bytes, [](Value<u64> i) { return convert<u8>(pattern(i)); });
  CHECK(unique(stream, bytes, out) == beyond);
  CHECK(follows(stream, out, pattern));

  fill(stream, bytes.subspan(0, 3), 255);
  const auto is_ordinary = [](Value<u8> x) { return x != 255; };
  const auto moved_up = [](auto index) { return pattern(index + 3U); };
  CHECK(select_if(stream, bytes, out, is_ordinary) == beyond - 3);
  CHECK(follows(stream, out.subspan(0, beyond - 3), moved_up));
  fill(stream, out, 0);
  CHECK(partition(stream, bytes, out, is_ordinary) == beyond - 3);
  CHECK(follows(stream, out.subspan(0, beyond - 3), moved_up));
  CHECK(stream.download(out.subspan(beyond - 3)) == std::vector<u8>(3, 255));

  fill(stream, bytes.subspan(0, beyond - 7), 1);
  fill(stream, bytes.subspan(beyond - 7), 3);
  const Buffer<u8> values = stream.allocate<u8>(2);
  const Buffer<u64> lengths = stream.allocate<u64>(2);
  CHECK(run_length_encode(stream, bytes, values, lengths) == 2);
  CHECK(stream.download(lengths) == std::vector<u64>{beyond - 7, 7});
  CHECK(run_length_decode(stream, values, lengths, out) == beyond);
  CHECK(reduce(stream, out) == beyond + 14);

  merge(stream, bytes.subspan(1), stream.upload(std::vector<u8>{2}), out);
  CHECK(stream.download(out.subspan(beyond - 9)) == std::vector<u8>{1, 2, 3, 3, 3, 3, 3, 3, 3});
  CHECK(reduce(stream, out) == beyond + 15);
}

TEST_CASE("on a GPU whose memory is full, any primitive is right or throws, and works once there is room", "[.alone]") {
  const Stream stream = stream_on_large_gpu();
  constexpr std::size_t length = 3'000'017;
  std::vector<Exercise> exercises;
  for (const Workload& workload : workloads()) { exercises.emplace_back(stream, workload, length, 4); }
  std::vector<Buffer<u8>> ballast;
  for (u64 bytes = stream.device().total_memory(); bytes >= length; bytes /= 2) {
    while (std::optional<Buffer<u8>> more = stream.try_allocate<u8>(bytes)) { ballast.push_back(std::move(*more)); }
  }
  std::size_t refusals = 0;
  for (const Exercise& exercise : exercises) {
    try {
      exercise.enqueue();
      CHECK(exercise.is_right());
    } catch (const Error& error) {
      CAPTURE(error.what());
      CHECK(error.kind() == ErrorKind::out_of_memory);
      ++refusals;
    }
  }
  CHECK(refusals > 0);
  ballast.clear();
  for (const Exercise& exercise : exercises) {
    CHECK(exercise.input_is_intact());
    exercise.enqueue();
    CHECK(exercise.is_right());
  }
}

}  // namespace ptxx::checked
