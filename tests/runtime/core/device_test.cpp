#include "fixture.hpp"

#include <thread>

using namespace ptxx;

TEST_CASE_METHOD(OnDevice, "a device describes itself") {
  const DeviceProperties& properties = device.properties();
  CHECK(device == Device::open());
  CHECK_FALSE(device.name().empty());
  CHECK(device.compute_capability() >= sm_75);
  CHECK(device.warp_size() == 32);
  CHECK(device.multiprocessor_count() > 0);
  CHECK(device.free_memory() <= device.total_memory());
  CHECK(properties.l2_bytes > 0);
  CHECK(properties.max_grid == Dimensions{0x7fffffff, 65535, 65535});
  CHECK(properties.max_block == Dimensions{1024, 1024, 64});

  // The simulator's table of limits is checked against whatever real GPU this runs on.
  const DeviceProperties twin = Device::simulator({.target = properties.target}).properties();
  CHECK(twin.shared_bytes_per_block == properties.shared_bytes_per_block);
  CHECK(twin.shared_bytes_per_multiprocessor == properties.shared_bytes_per_multiprocessor);
  CHECK(twin.threads_per_multiprocessor == properties.threads_per_multiprocessor);
}

TEST_CASE("a simulator follows its options") {
  const Device small = Device::simulator({.target = sm_75, .multiprocessors = 2, .memory = 4096});
  CHECK(small.is_simulator());
  CHECK(small.compute_capability() == sm_75);
  CHECK(small.multiprocessor_count() == 2);
  CHECK(small.properties().shared_bytes_per_block == 65536);
  const Stream stream{small};
  const auto all = stream.allocate<u8>(4096);
  CHECK_ERROR(stream.allocate<u8>(1), out_of_memory, "4096");
  CHECK_ERROR(Device::simulator({.multiprocessors = 0}), configuration, "0 multiprocessors");
}

TEST_CASE("a simulator that claims more memory than the host has runs out as a GPU does") {
  const Stream stream{Device::simulator({.memory = u64{1} << 60})};
  CHECK_FALSE(stream.try_allocate<u8>(u64{1} << 59));
  CHECK_ERROR(stream.allocate<u8>(u64{1} << 59), out_of_memory, "no room");
  CHECK(stream.device().allocated_bytes() == 0);
}

TEST_CASE("a simulator profiles launches on request") {
  const Stream stream{Device::simulator({.profile = true})};
  stream.launch(add, {.block = 64}, stream.zeros<u32>(64), 1);
  CHECK(stream.device().last_profile().kernel == "add");
  CHECK(stream.device().last_profile().total.global_requests == 4);
  CHECK_ERROR(test_device().last_profile(), configuration, ".profile = true");
}

TEST_CASE("the environment chooses the device, or is refused clearly") {
  CHECK(version() >= Version{0, 1, 0});
  CHECK_ERROR(Device::gpu(Device::count()), device, "Device::gpu");
  {
    const ScopedVariable choice{"PTXX_DEVICE", "simulator"};
    CHECK(Device::open().is_simulator());
  }
  const ScopedVariable choice{"PTXX_DEVICE", "tpu"};
  CHECK_ERROR(Device::open(), configuration, "PTXX_DEVICE is 'tpu'");
  const ScopedVariable seed{"PTXX_SEED", "7x"};
  CHECK_ERROR(Device::simulator(), configuration, "PTXX_SEED is '7x'");
}

TEST_CASE_METHOD(OnDevice, "events order streams and measure time") {
  const Stream other{device};
  const auto value = stream.zeros<u32>(1);
  other.launch(add, {.block = 1}, value, 0);
  other.synchronize();
  const Event start = stream.record();
  const Gate gate{stream};
  stream.launch(add, {.block = 1}, value, 3);
  const Event added = stream.record();
  other.wait(added);
  const auto copy = other.allocate<u32>(1);
  other.copy(value, copy);
  CHECK(gate.open());
  CHECK(other.download_value(copy) == 3);
  CHECK(added.is_done());
  CHECK(added.milliseconds_since(start) > 0);
}

namespace {

/// Runs `work(index)` on sixteen new threads, and returns how many of them returned true.
template <class Work>
int count_on_threads(const Work& work) {
  std::array<bool, 16> results{};
  {
    std::array<std::jthread, 16> threads;
    for (u32 index = 0; index < results.size(); ++index) {
      threads.at(index) = std::jthread{[&, index] { results.at(index) = work(index); }};
    }
  }
  return std::accumulate(results.begin(), results.end(), 0);
}

bool use_everything(const Stream& stream, u32 index) {
  bool right = true;
  for (u32 round = 0; round < 12; ++round) {
    const auto data = stream.upload(Words(64, index));
    stream.launch(store_constant(1000 + round), {}, data);
    stream.launch(add, {.block = 64}, data.data(), round);
    stream.launch(expect_zeros, {.block = 1}, stream.workspace(1 + index * round * 10, 1).counters);
    const Words result = stream.download(data);
    right = right && result[0] == 1000 + 2 * round && result[63] == index + round;
  }
  return right;
}

}  // namespace

TEST_CASE_METHOD(OnDevice, "sixteen new threads share one stream") {
  CHECK(count_on_threads([&](u32 index) { return use_everything(stream, index); }) == 16);
  CHECK(count_on_threads([&](u32 index) { return use_everything(Stream::borrow(device, stream.get()), index); }) == 16);
}

TEST_CASE_METHOD(OnDevice, "sixteen new threads work, capture and load on their own streams") {
  const auto work = [&](u32 index) {
    const Stream own{device};
    const Module module = device.load_ptx(add_text);
    const auto total = own.zeros<u32>(1);
    const Graph graph = own.capture([&] {
      const auto scratch = own.zeros<u32>(1);
      own.launch(module.kernel<AddSignature>("add"), {.block = 1}, scratch, index);
      own.copy(scratch, total);
    });
    module.unload();
    own.launch(graph);
    if (index % 4 == 0) { device.trim(); }
    return use_everything(own, index) && own.download_value(total) == index;
  };
  CHECK(count_on_threads(work) == 16);
}

TEST_CASE_METHOD(OnDevice, "threads launch one kernel with different amounts of dynamic shared memory") {
  const TextSource<void(u32*)> last_word{"last_word", kernel_text("last_word(.param .u64 out)", R"(
  mov.u32 %r1, %dynamic_smem_size; mov.u32 %r2, room; add.u32 %r2, %r2, %r1;
  st.volatile.shared.u32 [%r2+-4], %r1; ld.volatile.shared.u32 %r3, [%r2+-4];
  ld.param.u64 %d0, [out]; st.global.u32 [%d0], %r3;)",
                                                                  ".extern .shared .align 4 .b8 room[];")};
  const auto work = [&](u32 index) {
    const Stream own{device};
    const u32 bytes = device.properties().shared_bytes_per_block - index * 4000;
    const auto out = own.allocate<u32>(1);
    for (int round = 0; round < 10; ++round) { own.launch(last_word, {.block = 1, .shared_bytes = bytes}, out); }
    return own.download_value(out) == bytes;
  };
  CHECK(count_on_threads(work) == 16);
}
