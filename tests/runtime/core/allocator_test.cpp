#include "fixture.hpp"
#include "support/arena.hpp"

using namespace ptxx;

namespace {

struct WithArena : OnDevice {
  std::shared_ptr<Arena> arena = std::make_shared<Arena>(stream, 4096);
  Stream hosted = stream.with_allocator(arena);
};

}  // namespace

TEST_CASE_METHOD(WithArena,
                 "only the handle with an allocator takes memory from it, and gives it back without waiting") {
  Buffer<u32> words = hosted.upload(Words{1, 2, 3});
  CHECK(arena->holds(words));
  CHECK(arena->live_bytes == 12);
  CHECK(arena->last_stream == stream.get());
  CHECK_FALSE(arena->holds(stream.allocate<u32>(3)));
  CHECK_FALSE(arena->holds(hosted.with_allocator(nullptr).allocate<u32>(3)));
  CHECK_FALSE(arena->holds(hosted.workspace(1, 1).words));

  const Buffer<u32> copy = stream.allocate<u32>(3);
  const Gate gate{stream};
  hosted.launch(add, {.block = 3}, words, 10);
  stream.copy(words, copy);
  words = {};
  CHECK(arena->live_bytes == 0);
  CHECK(gate.open());
  CHECK(stream.download(copy) == Words{11, 12, 13});
}

TEST_CASE_METHOD(WithArena, "an allocator gets memory back only after another stream has finished with it") {
  const Stream other{device};
  Buffer<u32> words = hosted.zeros<u32>(3);
  const Gate gate{other};
  other.launch(add, {.block = 3}, words, 1);
  words = {};
  CHECK(arena->live_bytes == (device.is_simulator() ? 0 : 12));
  CHECK(gate.open());
  device.trim();
  CHECK(arena->live_bytes == 0);
}

TEST_CASE_METHOD(WithArena, "a buffer keeps its allocator, and may outlive its stream") {
  const std::weak_ptr<Arena> watched = arena;
  Buffer<u32> words = Stream{device}.with_allocator(std::move(arena)).zeros<u32>(3);
  hosted = stream;
  CHECK_FALSE(watched.expired());
  words = {};
  device.trim();
  CHECK(watched.expired());
}

TEST_CASE_METHOD(WithArena, "an allocator that is full or wrong gives an error, and the next call works") {
  const u64 before = device.allocated_bytes();
  CHECK_FALSE(hosted.try_allocate<u8>(4097).has_value());
  CHECK_ERROR(hosted.allocate<u8>(4097), out_of_memory, "4097 bytes from the stream's allocator");
  arena->misalignment = 4;
  CHECK_ERROR(hosted.allocate<u8>(1), configuration, "multiples of 256");
  CHECK(arena->live_bytes == 0);
  CHECK(device.allocated_bytes() == before);
  arena->misalignment = 0;
  CHECK(arena->holds(hosted.allocate<u8>(4096)));
}

TEST_CASE_METHOD(WithArena, "a capture never calls the allocator, and its graph keeps what came from there") {
  Buffer<u32> source = hosted.upload(Words{1, 2, 3});
  const Buffer<u32> result = stream.zeros<u32>(3);
  std::optional<Graph> graph = hosted.capture([&] {
    const Buffer<u32> scratch = hosted.allocate<u32>(3);
    hosted.copy(source, scratch);
    hosted.copy(scratch, result);
    source = {};
  });
  CHECK(arena->allocations == 1);
  CHECK(arena->live_bytes == 12);
  stream.launch(*graph);
  CHECK(stream.download(result) == Words{1, 2, 3});
  graph.reset();
  device.trim();
  CHECK(arena->live_bytes == 0);
}

TEST_CASE_METHOD(WithArena, "a recording takes nothing from an allocator") {
  device.prepare(
      [&](const Stream& recording) { CHECK(recording.with_allocator(arena).zeros<u8>(1 << 20).size() == 1 << 20); });
  CHECK(arena->allocations == 0);
}
