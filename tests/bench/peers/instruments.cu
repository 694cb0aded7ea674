#include "instruments.hpp"
#include "wrap.cuh"

#include <algorithm>

namespace peers {
namespace {

constexpr unsigned long long no_difference = ULLONG_MAX;
__device__ unsigned long long lowest_difference;

template <class T>
__global__ void compare_kernel(const T* a, const T* b, u64 size, double tolerance) {
  for (u64 i = u64{blockIdx.x} * blockDim.x + threadIdx.x; i < size; i += u64{gridDim.x} * blockDim.x) {
    if (a[i] == b[i]) continue;
    const auto x = static_cast<double>(a[i]);
    const auto y = static_cast<double>(b[i]);
    if (std::is_floating_point_v<T> && fabs(x - y) <= tolerance * fmin(fabs(x), fabs(y))) continue;
    atomicMin(&lowest_difference, i);
    return;
  }
}

template <class T>
void compare_as(StreamHandle stream, Array a, Array b, double tolerance) {
  if (a.type.bytes != sizeof(T)) return;
  compare_kernel<<<2048, 256, 0, stream>>>(static_cast<T*>(a.data), static_cast<T*>(b.data), a.size, tolerance);
  check(cudaGetLastError());
}

cudaEvent_t make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return event;
}

std::size_t l2_bytes() {
  int device = 0;
  int bytes = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, device));
  return bytes;
}

}  // namespace

double time_with_cold_cache(StreamHandle stream, const std::function<void()>& call) {
  // L2 does not evict in order, so writing its size once would leave some of it.
  static const std::size_t filler_bytes = 5 * l2_bytes();
  static const Allocation filler{filler_bytes};
  static const cudaEvent_t start = make_event();
  static const cudaEvent_t stop = make_event();

  check(cudaMemsetAsync(filler.get(), 0x5a, filler_bytes, stream));
  check(cudaStreamSynchronize(stream));
  check(cudaEventRecord(start, stream));
  call();
  check(cudaEventRecord(stop, stream));
  check(cudaEventSynchronize(stop));
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start, stop));
  return 1000.0 * milliseconds;
}

std::optional<u64> first_difference(StreamHandle stream, Array a, Array b, double tolerance) {
  if (a.type != b.type || a.size != b.size) throw std::invalid_argument("the arrays differ in type or length");
  unsigned long long position = no_difference;
  check(cudaMemcpyToSymbolAsync(lowest_difference, &position, sizeof position, 0, cudaMemcpyHostToDevice, stream));
  if (a.type.kind == Type::Kind::floating && tolerance > 0) {
    for (const auto compare : {compare_as<float>, compare_as<double>}) compare(stream, a, b, tolerance);
  } else {
    for (const auto compare : {compare_as<u8>, compare_as<u16>, compare_as<u32>, compare_as<u64>}) {
      compare(stream, a, b, 0);
    }
  }
  check(cudaMemcpyFromSymbolAsync(&position, lowest_difference, sizeof position, 0, cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  return position == no_difference ? std::nullopt : std::optional<u64>{position};
}

// CUB takes a null pointer as a request for the size, so even no scratch needs an address.
Allocation::Allocation(std::size_t bytes) { check(cudaMalloc(&data_, std::max<std::size_t>(bytes, 1))); }

Allocation::~Allocation() { cudaFree(data_); }

}  // namespace peers
