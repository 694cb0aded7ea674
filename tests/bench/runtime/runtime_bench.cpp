// The host's time for launches, allocations and transfers, beside the driver's own.
#include "bench/harness.hpp"

#include <ptxx/dsl.hpp>

#include <dlfcn.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <numeric>

namespace ptxx::bench {
namespace {

constexpr double launch_allowance = 0.3;
constexpr double allocation_allowance = 3;

/// A function of the driver that ptxx has opened.
template <class... Parameters>
auto driver_function(const char* name) {
  void* const symbol = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
  return [name, function = reinterpret_cast<int (*)(Parameters...)>(symbol)](Parameters... arguments) {
    if (function(arguments...) != 0) throw std::runtime_error(fmt::format("{} failed", name));
  };
}

void set_current_context(void* context) {
  static const auto set = driver_function<void*>("cuCtxSetCurrent");
  set(context);
}

void* primary_context() {
  static void* const context = [] {
    void* retained = nullptr;
    driver_function<void**, int>("cuDevicePrimaryCtxRetain")(&retained, 0);
    return retained;
  }();
  return context;
}

struct HostTiming {
  /// Few enough that the driver's queue never fills.
  int calls_a_round = 200;
  int rounds = 201;
  /// Whether ptxx's thread has a context, as under the CUDA runtime, or none, as in a program that uses only ptxx.
  bool context_current = false;
};

/// The median host time of a call of each, over alternating rounds.
template <class Ours, class Theirs>
Figures time_on_host(const Stream& stream, const HostTiming& timing, const Ours& ours, const Theirs& theirs) {
  const auto time_round = [&](const auto& call, bool context_current) {
    set_current_context(context_current ? primary_context() : nullptr);
    const auto start = std::chrono::steady_clock::now();
    for (int index = 0; index < timing.calls_a_round; ++index) call();
    const std::chrono::duration<double, std::micro> elapsed = std::chrono::steady_clock::now() - start;
    stream.synchronize();
    return elapsed.count() / timing.calls_a_round;
  };
  std::vector<double> our_times;
  std::vector<double> their_times;
  for (int round = 0; round < timing.rounds; ++round) {
    our_times.push_back(time_round(ours, timing.context_current));
    their_times.push_back(time_round(theirs, true));
  }
  std::ranges::sort(our_times);
  std::ranges::sort(their_times);
  return {our_times[our_times.size() / 2], their_times[their_times.size() / 2], "driver"};
}

const auto& add_kernel() {
  static const auto add = kernel("add", {.block = 1}, [](Global<u32> total, Value<u32> amount) { total[0] += amount; });
  return add;
}

template <class Launch>
void compare_launches(Trial& trial, const HostTiming& timing, const Launch& launch) {
  const Stream& stream = trial.stream();
  const Buffer<u32> total = stream.zeros<u32>(1);
  void* function = nullptr;
  set_current_context(primary_context());
  driver_function<void**, CUkernel>("cuKernelGetFunction")(&function, stream.device().load(add_kernel()).get());
  const auto driver_launch =
      driver_function<void*, u32, u32, u32, u32, u32, u32, u32, CUstream, void**, void**>("cuLaunchKernel");
  u64 address = total.address();
  u32 amount = 1;
  std::array<void*, 2> arguments{&address, &amount};
  CUstream handle = stream.get();
  Figures figures = time_on_host(
      stream, timing, [&] { launch(total); },
      [&] { driver_launch(function, 1, 1, 1, 1, 1, 1, 0, handle, arguments.data(), nullptr); });
  if (stream.download_value(total) != static_cast<u32>(2 * timing.rounds * timing.calls_a_round)) {
    throw std::runtime_error("some launches did not run");
  }
  figures.target = figures.peer_microseconds / (figures.peer_microseconds + launch_allowance);
  trial.report(figures);
}

void add_launch_rows(const std::string& suffix, const HostTiming& timing) {
  add_row("runtime/launch/KernelRef" + suffix, [=](Trial& trial) {
    const auto loaded = trial.stream().device().load(add_kernel());
    compare_launches(trial, timing, [&](Span<u32> total) { trial.stream().launch(loaded, {}, total, 1); });
  });
  add_row("runtime/launch/kernel" + suffix, [=](Trial& trial) {
    compare_launches(trial, timing, [&](Span<u32> total) { trial.stream().launch(add_kernel(), {}, total, 1); });
  });
}

// The growth of the heap and of the pool is reported as the row's scratch.
void launch_a_million(Trial& trial) {
  const Stream& stream = trial.stream();
  const auto in_use = [&] { return mallinfo2().uordblks + mallinfo2().hblkhd + stream.device().allocated_bytes(); };
  const auto launch = [&](Span<u32> total) { stream.launch(add_kernel(), {}, total, 1); };
  compare_launches(trial, {}, launch);
  Figures figures = *trial.figures();
  const u64 before = in_use();
  const Buffer<u32> total = stream.zeros<u32>(1);
  for (int index = 0; index < 1'000'000; ++index) launch(total);
  if (stream.download_value(total) != 1'000'000) throw std::runtime_error("some launches did not run");
  figures.scratch_bytes = std::max(in_use(), before) - before;
  figures.scratch_limit = 1 << 20;
  trial.report(figures);
}

void compare_allocations(Trial& trial, u64 bytes) {
  const Stream& stream = trial.stream();
  const auto allocate = driver_function<u64*, std::size_t, CUstream>("cuMemAllocAsync");
  const auto free = driver_function<u64, CUstream>("cuMemFreeAsync");
  // Without this the driver's default pool would give its memory back at every wait.
  void* pool = nullptr;
  u64 keep_all = ~u64{0};
  constexpr int release_threshold = 4;
  driver_function<void**, int>("cuDeviceGetDefaultMemPool")(&pool, 0);
  driver_function<void*, int, void*>("cuMemPoolSetAttribute")(pool, release_threshold, &keep_all);
  CUstream handle = stream.get();
  Figures figures = time_on_host(
      stream, {.rounds = 51}, [&] { static_cast<void>(stream.allocate<u8>(bytes)); },
      [&] {
        u64 address = 0;
        allocate(&address, bytes, handle);
        free(address, handle);
      });
  figures.target = figures.peer_microseconds / allocation_allowance;
  trial.report(figures);
}

// The driver's synchronous copies are what cudaMemcpy calls. Each side is timed until the data have arrived.
void compare_transfers(Trial& trial, u64 bytes, bool upward) {
  const Stream& stream = trial.stream();
  std::vector<u32> expected(bytes / sizeof(u32));
  std::iota(expected.begin(), expected.end(), 0U);
  std::vector<u32> ours(expected.size());
  std::vector<u32> theirs(expected.size());
  const Buffer<u32> source = stream.upload(expected);
  const Buffer<u32> target = stream.zeros<u32>(expected.size());
  const auto copy_up = driver_function<u64, const void*, std::size_t>("cuMemcpyHtoD_v2");
  const auto copy_down = driver_function<void*, u64, std::size_t>("cuMemcpyDtoH_v2");
  const auto finish = driver_function<CUstream>("cuStreamSynchronize");
  const auto our_upload = [&] {
    stream.upload(expected, target);
    stream.synchronize();
  };
  const auto their_upload = [&] {
    copy_up(source.address(), expected.data(), bytes);
    finish(nullptr);
  };
  const auto our_download = [&] { stream.download(source, ours); };
  const auto their_download = [&] { copy_down(theirs.data(), source.address(), bytes); };
  const HostTiming timing{.calls_a_round = 1, .rounds = bytes > (64 << 20) ? 3 : 15};
  trial.report(upward ? time_on_host(stream, timing, our_upload, their_upload)
                      : time_on_host(stream, timing, our_download, their_download));
  if ((upward ? stream.download(target) : ours) != expected) throw std::runtime_error("the data differ");
}

const Rows runtime_rows{[] {
  add_launch_rows("", {});
  add_launch_rows("/context current", {.context_current = true});
  add_row("runtime/launch/memory after a million", launch_a_million);
  for (const u64 bytes : {4000U, 64U << 20}) {
    add_row("runtime/allocate and free/" + size_name(bytes), [=](Trial& trial) { compare_allocations(trial, bytes); });
  }
  for (const u64 bytes : {4000U, 300'000U, 1U << 20, 2'500'000U, 5'000'000U, 1U << 24, 1U << 26, 1U << 29}) {
    add_row("runtime/upload/" + size_name(bytes), [=](Trial& trial) { compare_transfers(trial, bytes, true); });
    add_row("runtime/download/" + size_name(bytes), [=](Trial& trial) { compare_transfers(trial, bytes, false); });
  }
}};

}  // namespace
}  // namespace ptxx::bench
