#include "fixture.hpp"

#include <algorithm>
#include <cstring>
#include <random>

using namespace ptxx;

TEST_CASE_METHOD(OnDevice, "floats make the round trip bit for bit") {
  const Words bits{0x3fc00000, 0x80000000, 0x00000001, 0x7f800000, 0xffc12345};
  std::vector<f32> floats(bits.size());
  std::memcpy(floats.data(), bits.data(), sizeof(f32) * bits.size());
  const std::vector<f32> back = stream.download(stream.upload(floats));
  CHECK(std::memcmp(back.data(), bits.data(), sizeof(f32) * bits.size()) == 0);
  CHECK(stream.download(stream.upload(std::array{true, false, true})) == std::vector{true, false, true});
}

TEST_CASE_METHOD(OnDevice, "transfers are right on both sides of every size at which they change method") {
  const std::size_t mega = device.is_simulator() ? 1 << 10 : 1 << 20;
  for (const std::size_t count : {std::size_t{0}, std::size_t{1}, mega / 16 - 1, mega / 16, mega / 16 + 1,
                                  3 * mega / 16 - 1, 3 * mega / 16, 7 * mega / 32 - 1, 7 * mega / 32, 9 * mega / 32 - 1,
                                  9 * mega / 32, 2 * mega - 1, 2 * mega + 1, 9 * mega + 12345}) {
    const Words words = counting_words(count);
    const bool same = stream.download(stream.upload(words)) == words;
    CHECK(same);
  }
}

TEST_CASE_METHOD(OnDevice, "the source of an upload may change as soon as the call returns") {
  const PinnedBuffer<u32> pinned = device.allocate_pinned<u32>(1000);
  Words pageable(1000, 1);
  std::ranges::fill(pinned, 1U);
  const std::array buffers{stream.upload(pinned), stream.upload(pageable)};
  const Gate gate{stream};
  stream.upload(pinned, buffers[0]);
  stream.upload(pageable, buffers[1]);
  std::ranges::fill(pinned, 2U);
  std::ranges::fill(pageable, 2U);
  CHECK(gate.open());
  CHECK(stream.download(buffers[0]) == Words(1000, 1));
  CHECK(stream.download(buffers[1]) == Words(1000, 1));
}

TEST_CASE_METHOD(OnDevice, "copies go in every direction, and kernels reach pinned memory") {
  const auto first = device.allocate_pinned<u32>(4);
  const auto second = device.allocate_pinned<u32>(4);
  const auto third = device.allocate_pinned<u32>(4);
  std::iota(first.begin(), first.end(), 10U);
  const auto memory = stream.zeros<u32>(10);
  stream.copy(first, memory.subspan(0, 4));
  stream.copy(memory.subspan(0, 4), memory.subspan(6));
  stream.copy(memory.subspan(5, 4), second);
  stream.copy(second, third);
  stream.launch(add, {.block = 4}, third, 1);
  stream.synchronize();
  CHECK(Words(third.begin(), third.end()) == Words{1, 11, 12, 13});
  CHECK(stream.download(memory) == Words{10, 11, 12, 13, 0, 0, 10, 11, 12, 13});
  CHECK(stream.download_value(second.subspan(1, 1)) == 10);
  stream.fill_bytes(third, 0);
  stream.upload(Words{7, 8}, third.subspan(1, 2));
  CHECK(stream.download(third) == Words{0, 7, 8, 0});
}

TEST_CASE_METHOD(OnDevice, "mistakes in lengths throw and change nothing") {
  const auto buffer = stream.upload(Words{1, 2, 3});
  Words two(2);
  CHECK_ERROR(stream.upload(two, buffer), length, "upload", "2 elements", "room for 3");
  CHECK_ERROR(stream.download(buffer, two), length, "download", "3 elements", "room for 2");
  CHECK_ERROR(stream.download_value(buffer), length, "3 elements");
  CHECK_ERROR(stream.copy(stream.zeros<u32>(4), buffer), length, "copy");
  CHECK_ERROR(stream.copy(buffer.subspan(0, 2), buffer.subspan(1, 2)), configuration, "overlap");
  CHECK_ERROR(buffer.subspan(2, 2), length, "2 elements from offset 2", "3");
  CHECK_ERROR(buffer.subspan(1, ~std::size_t{0}), length, "subspan");
  CHECK_ERROR(buffer.subspan(4), length, "offset 4");
  CHECK(buffer.subspan(3).empty());
  CHECK(stream.download(buffer) == Words{1, 2, 3});
}

TEST_CASE_METHOD(OnDevice, "a span follows its buffer when that moves, and is refused when that is gone") {
  Buffer<u32> first = stream.upload(Words{1, 2});
  const Span<u32> view = first;
  Buffer<u32> second = std::move(first);
  CHECK(stream.download(view) == Words{1, 2});
  second = stream.zeros<u32>(2);
  CHECK_ERROR(stream.download(view), fault, "after free");
  CHECK_ERROR(stream.launch(add, {.block = 1}, view, 1), fault, "launch", "after free");
}

TEST_CASE_METHOD(OnDevice, "memory, kernels, events and graphs of another device are refused") {
  const Stream other{Device::simulator()};
  const auto theirs = other.zeros<u32>(1);
  const auto ours = stream.zeros<u32>(1);
  CHECK(AnySpan{ours}.on_other_device_than(theirs));
  CHECK_FALSE(AnySpan{ours}.on_other_device_than(stream.zeros<u32>(1)));
  CHECK_ERROR(stream.download(theirs), device, "another device");
  CHECK_ERROR(stream.copy(theirs, ours), device, "copy", "another device");
  CHECK_ERROR(stream.require_usable(theirs, "my_call"), device, "my_call");
  CHECK_ERROR(stream.launch(add, {.block = 1}, theirs.subspan(0, 1), 1), device, "memory");
  CHECK_ERROR(stream.launch(other.device().load(add), {.block = 1}, ours, 1), device, "kernel");
  CHECK_ERROR(stream.wait(other.record()), device, "event");
  CHECK_ERROR(stream.launch(other.capture([] {})), device, "graph");
}

TEST_CASE_METHOD(OnDevice, "running out of memory is an error that the next call recovers from") {
  const auto kept = stream.upload(Words{7});
  CHECK_ERROR(stream.allocate<u64>(~std::size_t{0}), out_of_memory, "18446744073709551615 elements");
  CHECK_ERROR(stream.allocate<u8>(device.total_memory()), out_of_memory, "no room");
  CHECK_FALSE(stream.try_allocate<u8>(device.total_memory()));
  CHECK_ERROR(device.allocate_pinned<u64>(~std::size_t{0}), out_of_memory, "pin");

  device.set_memory_limit(device.allocated_bytes() + 1000);
  CHECK(stream.try_allocate<u8>(1000));
  CHECK_FALSE(stream.try_allocate<u8>(1001));
  CHECK_ERROR(stream.allocate<u8>(1001), out_of_memory, "1001 bytes");
  device.set_memory_limit(device.total_memory());
  CHECK(stream.download(kept) == Words{7});
  CHECK(stream.download(stream.zeros<u32>(2)) == Words{0, 0});
}

TEST_CASE_METHOD(OnDevice, "a stream counts what it has allocated, and the peak") {
  const auto held = stream.allocate<u32>(100);
  static_cast<void>(stream.allocate<u8>(1000));
  CHECK(stream.allocated_bytes() == 400);
  CHECK(stream.peak_bytes() == 1400);
  stream.reset_peak_bytes();
  CHECK(stream.peak_bytes() == 400);
}

TEST_CASE_METHOD(OnDevice, "a buffer may be destroyed while another stream still uses it") {
  const Stream other{device};
  const auto result = other.zeros<u32>(256);
  for (const bool by_pointer : {false, true}) {
    Buffer<u32> source = stream.upload(Words(256, 5));
    stream.synchronize();
    const Gate gate{other};
    other.copy(by_pointer ? Span<u32>{source.data(), source.size()} : source.span(), result);
    source = {};
    const auto successor = stream.zeros<u32>(256);
    stream.synchronize();
    CHECK(gate.open());
    CHECK(other.download(result) == Words(256, 5));
  }
}

TEST_CASE_METHOD(OnDevice, "a new buffer's first use on another stream comes after its memory's last") {
  const Stream other{device};
  const auto result = stream.zeros<u32>(256);
  Buffer<u32> buffer = stream.upload(Words(256, 5));
  stream.synchronize();
  const Gate gate{stream};
  stream.copy(buffer, result);
  buffer = {};
  buffer = stream.allocate<u32>(256);
  other.fill_bytes(buffer, 0xff);
  CHECK(gate.open());
  CHECK(other.download(buffer) == Words(256, ~0U));
  CHECK(stream.download(result) == Words(256, 5));
}

TEST_CASE("a buffer may outlive the stream and the handle of the device that made it") {
  const Buffer<u32> orphan = Stream{test_device()}.upload(Words{4, 2});
  CHECK(Stream{test_device()}.download(orphan) == Words{4, 2});
  const Buffer<u32> last_user = Stream{Device::simulator()}.zeros<u32>(8);
  CHECK(last_user.size() == 8);
}

TEST_CASE_METHOD(OnDevice, "random allocations on several streams never share memory, and all come back") {
  const u64 before = device.allocated_bytes();
  std::mt19937 random{1};
  const std::array streams{stream, Stream{device}, Stream{device}};
  std::vector<std::pair<Buffer<u8>, u8>> live(24);
  int spoiled = 0;
  for (int step = 0; step < 600; ++step) {
    auto& [buffer, value] = live[random() % live.size()];
    const Stream& owner = streams.at(random() % streams.size());
    spoiled += owner.download(buffer) == std::vector<u8>(buffer.size(), value) ? 0 : 1;
    buffer = owner.allocate<u8>(random() % (1U << random() % 16));
    value = static_cast<u8>(step);
    owner.fill_bytes(buffer, value);
  }
  CHECK(spoiled == 0);
  live.clear();
  CHECK(device.allocated_bytes() == before);
}

TEST_CASE_METHOD(OnDevice, "trim returns what the pool keeps") {
  const u64 bytes = device.is_simulator() ? 1 << 20 : device.total_memory() / 16;
  std::optional buffer{stream.allocate<u8>(bytes)};
  stream.synchronize();
  const u64 while_held = device.free_memory();
  buffer.reset();
  device.trim();
  CHECK(device.free_memory() >= while_held + bytes / 2);
}

TEST_CASE_METHOD(OnDevice, "a reply brings a kernel's result to the host") {
  for (u32 value = 0; value < 3; ++value) {
    const Buffer<u32> reply = stream.reply<u32>();
    stream.launch(store_constant(value), {}, reply);
    CHECK(stream.download_value(reply) == value);
  }
}

TEST_CASE_METHOD(OnDevice, "a workspace has zero counters, and no word with its tag, as it grows") {
  for (const std::size_t size : {1U, 1U, 5000U, 3U, 70000U, 70000U}) {
    const auto [counters, words, tag] = stream.workspace(size, size);
    CHECK(tag != 0);
    CHECK(stream.download(counters) == Words(size, 0));
    CHECK(std::ranges::count(stream.download(words), u64{tag} << 32) == 0);
    CHECK_FALSE(AnySpan{counters}.overlaps(words));
    stream.upload(std::vector<u64>(size, u64{tag} << 32), words);
  }
  CHECK(Stream::borrow(device, stream.get()).workspace(1, 1).words.address() == stream.workspace(1, 1).words.address());
  CHECK(Stream{device}.workspace(1, 1).words.address() != stream.workspace(1, 1).words.address());
  CHECK_ERROR(stream.workspace(1, ~std::size_t{0}), out_of_memory, "workspace");
}

TEST_CASE("a graph clears its counters only after a fault") {
  const Stream stream{Device::simulator()};
  Span<u32> counter;
  for (const bool faults : {false, true}) {
    const Graph graph = stream.capture([&] {
      counter = stream.workspace(1, 0).counters;
      stream.launch(add, {.block = 1}, counter, 1);
      if (faults) { stream.launch(add, {.block = 1}, nullptr, 1); }
    });
    CHECK(stream.download_value(counter) == 0);
    for (int replay = 0; replay < 2; ++replay) {
      if (faults) {
        CHECK_ERROR(stream.launch(graph), fault, "add");
      } else {
        stream.launch(graph);
      }
    }
    CHECK(stream.download_value(counter) == (faults ? 0 : 2));
  }
}

TEST_CASE("a fault clears the workspace") {
  const Stream stream{Device::simulator()};
  const Workspace workspace = stream.workspace(1, 1);
  stream.launch(add, {.block = 1}, workspace.counters, 1);
  CHECK_ERROR(stream.launch(add, {.block = 1}, nullptr, 1), fault, "add");
  CHECK(stream.download_value(stream.workspace(1, 1).counters) == 0);
}
