// Everyday CUDA. Each kernel is one block of 128 threads that takes 512 words to at most 512.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_fp16.h>

#include <cuda/barrier>

#include <cassert>
#include <cstdio>

struct Shape {
  __device__ virtual unsigned area() const = 0;
};

struct Square : Shape {
  unsigned side;
  __device__ explicit Square(unsigned length) : side(length) {}
  __device__ unsigned area() const override { return side * side; }
};

struct Strip : Shape {
  unsigned length;
  __device__ explicit Strip(unsigned own) : length(own) {}
  __device__ unsigned area() const override { return length; }
};

__device__ __noinline__ unsigned area_of(const Shape& shape) { return shape.area(); }

__device__ __noinline__ void merge_sort(unsigned* values, int count) {
  if (count < 2) { return; }
  const int half = count / 2;
  merge_sort(values, half);
  merge_sort(values + half, count - half);
  unsigned merged[4];
  for (int left = 0, right = half, next = 0; next < count; ++next) {
    merged[next] = right == count || (left < half && values[left] <= values[right]) ? values[left++] : values[right++];
  }
  for (int next = 0; next < count; ++next) { values[next] = merged[next]; }
}

extern "C" {
__global__ void virtual_calls(const unsigned* in, unsigned* out) {
  const unsigned value = in[threadIdx.x];
  const Square square{value};
  const Strip strip{value};
  out[threadIdx.x] = area_of(value % 2 == 0 ? static_cast<const Shape&>(square) : strip);
}

__global__ void sort_fours(const unsigned* in, unsigned* out) {
  uint4 four = reinterpret_cast<const uint4*>(in)[threadIdx.x];
  merge_sort(&four.x, 4);
  reinterpret_cast<uint4*>(out)[threadIdx.x] = four;
}

// Each term is 1, after a long way round.
__global__ void identities(const unsigned* in, unsigned* out) {
  const double x = 1 + in[threadIdx.x] % 1000003;
  const auto y = static_cast<float>(x);
  const unsigned long long wide = (1ULL << 40) + in[threadIdx.x];
  out[threadIdx.x] =
      static_cast<unsigned>(lrint(1000 * (sin(x) * sin(x) + cos(x) * cos(x))) + lrint(1000 * exp(log(x)) / x) +
                            lrintf(1000 * hypotf(sinf(y), cosf(y))) + lrintf(1000 * powf(cbrtf(y), 3) / y) +
                            1000 * __half2int_rn(hsqrt(__float2half(y / y))) + 1000 * (wide / (wide - 1)));
}

__global__ void reverse_asynchronously(const unsigned* in, unsigned* out) {
  __shared__ alignas(16) unsigned staged[512];
  const auto block = cooperative_groups::this_thread_block();
  cooperative_groups::memcpy_async(block, staged, in, cuda::aligned_size_t<16>(sizeof(staged)));
  cooperative_groups::wait(block);
  for (unsigned index = threadIdx.x; index < 512; index += blockDim.x) { out[index] = staged[511 - index]; }
}

__global__ void prints(const unsigned* in, unsigned* /*out*/) {
  if (threadIdx.x == 5) { printf("%s %3d|%-4x|%llu %.2f%%\n", "thread", -7, 255, 1ULL << 40, 0.5 + 0 * in[0]); }
}

__global__ void asserts(const unsigned* /*in*/, unsigned* /*out*/) { assert(threadIdx.x != 77); }

__global__ void forgets_a_barrier(const unsigned* in, unsigned* out) {
  __shared__ unsigned staged[128];
  staged[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = staged[127 - threadIdx.x];
}
}
