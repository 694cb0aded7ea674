// Living with the CUDA runtime's memory, streams, graphs and kernels.
#ifdef PTXX_HAS_TOOLKIT

#include "driver/api.hpp"
#include "global_functions.hpp"
#include "runtime/core/fixture.hpp"

#include <cuda_runtime_api.h>

#include <thread>

using namespace ptxx;

namespace {

void must(cudaError_t status) { REQUIRE(std::string{cudaGetErrorName(status)} == "cudaSuccess"); }

struct WithCudaStream : OnDevice {
  WithCudaStream() {
    if (device.is_simulator()) { SKIP("needs a GPU"); }
    must(cudaSetDevice(device.ordinal().value_or(0)));
    must(cudaStreamCreate(&theirs));
  }
  WithCudaStream(const WithCudaStream&) = delete;
  WithCudaStream& operator=(const WithCudaStream&) = delete;
  ~WithCudaStream() { cudaStreamDestroy(theirs); }

  [[nodiscard]] Stream borrowed() const { return Stream::borrow(device, theirs); }

  /// Captures as PyTorch does, in the mode that forbids the most.
  template <class Calls>
  [[nodiscard]] cudaGraphExec_t capture(const Calls& calls) const {
    must(cudaStreamBeginCapture(theirs, cudaStreamCaptureModeGlobal));
    calls();
    cudaGraph_t graph = nullptr;
    must(cudaStreamEndCapture(theirs, &graph));
    cudaGraphExec_t executable = nullptr;
    must(cudaGraphInstantiate(&executable, graph, 0));
    must(cudaGraphDestroy(graph));
    return executable;
  }

  cudaStream_t theirs = nullptr;
};

}  // namespace

TEST_CASE_METHOD(WithCudaStream, "ptxx works on the CUDA runtime's memory and streams") {
  void* memory = nullptr;
  must(cudaMalloc(&memory, 2 * sizeof(u32)));
  const Span<u32> words{static_cast<u32*>(memory), 2};
  borrowed().upload(Words{1, 2}, words);
  borrowed().launch(add, {.block = 2}, words, 10);
  Words result(2);
  must(cudaMemcpy(result.data(), memory, words.size_bytes(), cudaMemcpyDeviceToHost));
  CHECK(result == Words{11, 12});
  must(cudaFree(memory));
}

TEST_CASE_METHOD(WithCudaStream, "ptxx works under any current context, and leaves it current") {
  const auto& driver = runtime::driver::api();
  void* found = nullptr;
  must(cudaGetDriverEntryPointByVersion("cuCtxCreate", &found, 10000, cudaEnableDefault));
  const auto create = reinterpret_cast<int (*)(runtime::driver::Context*, unsigned, int)>(found);
  must(cudaGetDriverEntryPointByVersion("cuCtxDestroy", &found, 10000, cudaEnableDefault));
  runtime::driver::Context other = nullptr;
  REQUIRE(create(&other, 0, device.ordinal().value_or(0)) == 0);
  for (const Stream& used : {stream, Stream::borrow(device, nullptr)}) {
    const auto value = used.zeros<u32>(1);
    used.launch(store_constant(90), {}, value);
    used.launch(add, {.block = 1, .shared_bytes = 60'000}, value, 1);
    CHECK(used.download_value(value) == 91);
  }
  runtime::driver::Context current = nullptr;
  driver.context_current(&current);
  CHECK(current == other);
  CHECK(reinterpret_cast<int (*)(runtime::driver::Context)>(found)(other) == 0);
}

TEST_CASE_METHOD(WithCudaStream, "a __global__ function is a kernel reference") {
  const auto kernel = multiply_kernel();
  CHECK(kernel.name() == "_Z8multiplyPii");
  CHECK(kernel.attribute(attributes::num_regs, device) > 0);
  CHECK(kernel.resident_blocks(device, 256) > 0);
  const auto data = stream.upload(std::array{1, 2});
  stream.launch(kernel, {.block = 2, .shared_bytes = 60'000}, data, 5);
  multiply_twice(stream, data, 2);
  CHECK(stream.download(data) == std::vector{20, 40});
  CHECK_ERROR(stream.launch(KernelRef<void(int*)>{kernel.get()}, {.block = 1}, data), type, "void(8 bytes, 4 bytes)",
              "void(pointer)");
}

TEST_CASE_METHOD(WithCudaStream, "buffers outlive borrowed streams, whose handles are reused") {
  std::vector<Buffer<u32>> buffers;
  for (u32 index = 0; index < 40; ++index) {
    cudaStream_t brief = nullptr;
    must(cudaStreamCreate(&brief));
    buffers.push_back(Stream::borrow(device, brief).upload(Words(index % 8 == 0 ? 3 << 20 : 1, index)));
    must(cudaStreamDestroy(brief));
  }
  for (u32 index = 0; index < buffers.size(); ++index) { CHECK(stream.download(buffers[index]).back() == index); }
  buffers.clear();
  device.trim();
  CHECK(device.allocated_bytes() == 0);
}

TEST_CASE_METHOD(WithCudaStream, "somebody else's capture gets scratch, modules and errors, until its graph is gone") {
  const auto data = stream.zeros<u32>(3);
  stream.synchronize();
  cudaGraphExec_t graph = capture([&] {
    CHECK(borrowed().is_capturing());
    CHECK_ERROR(borrowed().synchronize(), configuration, "captured");
    const auto scratch = borrowed().upload(Words{0, 40});
    borrowed().launch(store_constant(80), {}, data.subspan(2));
    borrowed().launch(add, {.block = 2}, scratch, 1);
    borrowed().copy(scratch, data.subspan(0, 2));
    borrowed().launch(expect_zeros, {.block = 1}, borrowed().workspace(1, 1).counters);
    borrowed().launch(expect_zeros, {.block = 1}, data);
  });
  device.trim();
  for (int replay = 0; replay < 2; ++replay) {
    must(cudaGraphLaunch(graph, theirs));
    CHECK_ERROR(borrowed().check(), data, "not zero");
    CHECK(borrowed().download(data) == Words{1, 41, 80});
  }
  CHECK(device.allocated_bytes() == data.size_bytes() + 8);
  must(cudaGraphExecDestroy(graph));
  // The driver says so from a thread of its own.
  for (int tries = 0; tries < 500 && device.allocated_bytes() != data.size_bytes(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds{10});
  }
  CHECK(device.allocated_bytes() == data.size_bytes());
}

TEST_CASE_METHOD(WithCudaStream, "allocating, freeing, loading and waiting do not spoil somebody else's capture") {
  std::optional borrow{borrowed()};
  Buffer<u32> large = borrow->zeros<u32>(4 << 20);
  Buffer<u32> shared = borrow->zeros<u32>(1);
  stream.launch(add, {.block = 1}, shared, 1);
  const auto value = borrow->zeros<u32>(1);
  const Stream legacy = Stream::borrow(device, nullptr);
  u32 elsewhere = 0;
  cudaGraphExec_t graph = capture([&] {
    large = {};
    shared = {};
    CHECK_ERROR(legacy.fill_bytes(value, 1), configuration, "CAPTURE_IMPLICIT");
    std::jthread{[&] {
      const Stream own{device};
      const auto out = own.upload(Words(3 << 20));
      own.launch(store_constant(81), {}, out);
      elsewhere = own.download(out)[0];
      device.trim();
    }}.join();
    borrow->launch(add, {.block = 1}, value, 7);
    borrow.reset();
  });
  must(cudaGraphLaunch(graph, theirs));
  CHECK(borrowed().download_value(value) == 7);
  CHECK(elsewhere == 81);
  must(cudaGraphExecDestroy(graph));
}

#endif
