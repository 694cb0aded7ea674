#include "algorithms/checked/workloads.hpp"

#include <ptxx/algorithms.hpp>

#include <algorithm>
#include <numeric>

#include "support/inputs.hpp"

namespace ptxx::checked {
namespace {

using Words = std::vector<u32>;

/// On a simulator of few multiprocessors, these are a few tiles and a part of one, and more tiles than run at once.
constexpr std::size_t short_length = 9'001;
constexpr std::size_t long_length = 300'007;

template <std::size_t Length>
bool reduces(Stream& stream) {
  const Words values = random_vector<u32>(Length, 1);
  return reduce(stream, stream.upload(values)) == std::accumulate(values.begin(), values.end(), u64{0});
}

template <std::size_t Length>
bool scans(Stream& stream) {
  Words values = random_vector<u32>(Length, 2);
  Buffer<u32> data = stream.upload(values);
  inclusive_scan(stream, data, data);
  std::partial_sum(values.begin(), values.end(), values.begin());
  return stream.download(data) == values;
}

template <u32 Bins>
bool counts(Stream& stream) {
  const Words samples = random_vector<u32>(long_length, 3, 0, Bins - 1);
  Buffer<u32> bins = stream.allocate<u32>(Bins);
  histogram(stream, stream.upload(samples), bins);
  Words expected(Bins);
  for (const u32 sample : samples) { ++expected[sample]; }
  return stream.download(bins) == expected;
}

bool reduces_segments(Stream& stream) {
  const Words values = random_vector<u32>(short_length, 4);
  const Words offsets{0, 3, 3, 70, 5000, 5001, short_length};
  Words expected;
  for (std::size_t segment = 1; segment < offsets.size(); ++segment) {
    expected.push_back(std::accumulate(values.begin() + offsets[segment - 1], values.begin() + offsets[segment], 0U));
  }
  Buffer<u32> sums = stream.allocate<u32>(expected.size());
  segmented_reduce(stream, stream.upload(values), Segments{stream.upload(offsets)}, sums);
  return stream.download(sums) == expected;
}

template <std::size_t Length, u32 Largest>
bool sorts(Stream& stream) {
  Words values = random_vector<u32>(Length, 5, 0, Largest);
  Buffer<u32> keys = stream.upload(values);
  radix_sort(stream, keys, {.end_bit = std::bit_width(Largest)});
  std::ranges::sort(values);
  return stream.download(keys) == values;
}

}  // namespace

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> all{
      {"reduce", reduces<long_length>},          {"short scan", scans<short_length>},
      {"long scan", scans<long_length>},         {"histogram", counts<300>},
      {"segmented reduce", reduces_segments},    {"sort in one block", sorts<1000, 0xffffffff>},
      {"sort by digits", sorts<20'011, 0xffff>},
  };
  return all;
}

}  // namespace ptxx::checked
