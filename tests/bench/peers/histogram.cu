#include "wrap.cuh"

#include <cub/device/device_histogram.cuh>

namespace peers {
namespace {

template <class Sample, class Level>
Peer even_bins(Sample* samples, int n, Level lower, Level upper, Array counts) {
  return CUB_PEER(DeviceHistogram::HistogramEven, samples, as<u32>(counts), count_of(counts) + 1, lower, upper, n);
}

}  // namespace

Peer histogram(Array samples, Array counts) {
  return typed<u8, u16, u32>(samples, [=]<class T>(T* from) {
    // A narrow sample's own type cannot hold the upper edge.
    using Level = decltype(+T{});
    return even_bins(from, count_of(samples), Level{0}, static_cast<Level>(counts.size), counts);
  });
}

Peer histogram_even(Array samples, double lower, double upper, Array counts) {
  return typed<u32, float>(samples, [=]<class T>(T* from) {
    return even_bins(from, count_of(samples), static_cast<T>(lower), static_cast<T>(upper), counts);
  });
}

Peer histogram_range(Array samples, Array edges, Array counts) {
  return typed<u32, float>(samples, [=]<class T>(T* from) {
    return CUB_PEER(DeviceHistogram::HistogramRange, from, as<u32>(counts), count_of(edges), as<T>(edges),
                    count_of(samples));
  });
}

Peer histogram_of_four_channels(Array samples, Array counts) {
  using PerChannel = cuda::std::array<int, 4>;
  u32* first = as<u32>(counts);
  const cuda::std::array<u32*, 4> histograms{first, first + 256, first + 512, first + 768};
  return with_scratch("DeviceHistogram::MultiHistogramEven", [=](void* scratch, std::size_t& bytes, auto stream) {
    return cub::DeviceHistogram::MultiHistogramEven<4, 4>(
        scratch, bytes, as<u8>(samples), histograms, PerChannel{257, 257, 257, 257}, PerChannel{},
        PerChannel{256, 256, 256, 256}, count_of(samples) / 4, stream);
  });
}

}  // namespace peers
