// Constant data, a shared array, a generic address, a global and several entries.
// nvcc -ptx -arch=sm_75 vector_add.cu

extern "C" {
__constant__ int bias = 7;
__device__ unsigned launches;

__global__ void vector_add(const float* a, const float* b, float* sum, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) { sum[i] = a[i] + b[i]; }
}

__global__ void reverse_warp(int* data) {
  __shared__ int staged[32];
  const unsigned mirror = 31 - threadIdx.x;
  staged[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  const int* volatile place = threadIdx.x % 2 == 0 ? &data[mirror] : &staged[mirror];
  const int value = *place;
  __syncthreads();
  data[threadIdx.x] = value + bias;
  if (threadIdx.x == 0) { ++launches; }
}
}
