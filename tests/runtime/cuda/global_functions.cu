#include "global_functions.hpp"

#include <cuda.h>

__global__ void multiply(int* data, int factor) { data[threadIdx.x] *= factor; }

static_assert(std::is_same_v<decltype(ptxx::KernelRef{multiply}), ptxx::KernelRef<void(int*, int)>>);
static_assert(!std::is_constructible_v<ptxx::KernelRef<void(float*, int)>, decltype(&multiply)>);
static_assert(static_cast<CUfunction_attribute>(ptxx::attributes::num_regs) == CU_FUNC_ATTRIBUTE_NUM_REGS);

ptxx::KernelRef<void(int*, int)> multiply_kernel() { return multiply; }

void multiply_twice(const ptxx::Stream& stream, ptxx::Span<int> data, int factor) {
  stream.launch(multiply, {.block = data.size()}, data, factor);
  multiply<<<1, static_cast<unsigned>(data.size()), 0, stream.get()>>>(data.data(), factor);
}
