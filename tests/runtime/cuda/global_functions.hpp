// What the file that nvcc compiles offers to the tests.
#pragma once

#include <ptxx/runtime.hpp>

/// Multiplies one element for each thread.
ptxx::KernelRef<void(int*, int)> multiply_kernel();
/// Launches the `__global__` function itself, and then again with `<<<>>>`.
void multiply_twice(const ptxx::Stream& stream, ptxx::Span<int> data, int factor);
