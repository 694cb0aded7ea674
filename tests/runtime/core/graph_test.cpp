#include "fixture.hpp"

#include <functional>

using namespace ptxx;

TEST_CASE_METHOD(OnDevice, "a graph runs only when launched, on new data each time, with kernels first used in it") {
  const auto in = stream.upload(Words{1, 2});
  const auto out = stream.zeros<u32>(3);
  CHECK_FALSE(stream.is_capturing());
  const Graph graph = stream.capture([&] {
    CHECK(stream.is_capturing());
    const auto scratch = stream.allocate<u32>(2);
    stream.copy(in, scratch);
    stream.launch(add, {.block = 2}, scratch, 10);
    stream.copy(scratch, out.subspan(0, 2));
    stream.launch(store_constant(70), {}, out.subspan(2));
  });
  CHECK(stream.download(out) == Words{0, 0, 0});
  stream.launch(graph);
  CHECK(stream.download(out) == Words{11, 12, 70});
  stream.upload(Words{5, 6}, in);
  stream.launch(graph);
  CHECK(stream.download(out) == Words{15, 16, 70});
}

TEST_CASE_METHOD(OnDevice, "a graph keeps its buffers, uploads and modules, and frees them with itself") {
  const u64 before = device.allocated_bytes();
  const auto out = stream.zeros<u32>(3);
  std::optional<Graph> graph;
  {
    const auto by_span = stream.upload(Words{1});
    const auto by_pointer = stream.upload(Words{2});
    const Module module = device.load_ptx(add_text);
    graph = stream.capture([&] {
      stream.launch(module.kernel<AddSignature>("add"), {.block = 1}, by_pointer.data(), 10);
      stream.copy(by_span, out.subspan(0, 1));
      stream.copy(Span<u32>{by_pointer.data(), 1}, out.subspan(1, 1));
      stream.upload(Words{3}, out.subspan(2));
    });
    module.unload();
  }
  device.trim();
  {
    const std::array successors{stream.zeros<u32>(1), stream.zeros<u32>(1)};
    const Stream other{device};
    stream.synchronize();
    const Gate gate{other};
    other.launch(*graph);
    other.launch(*graph);
    graph.reset();
    const std::array later{stream.zeros<u32>(1), stream.zeros<u32>(1)};
    CHECK(gate.open());
    CHECK(other.download(out) == Words{1, 22, 3});
  }
  CHECK(device.allocated_bytes() == before + out.size_bytes());
}

TEST_CASE_METHOD(OnDevice, "scratch is reused within a capture, and a buffer made in one outlives it") {
  const u64 before = device.allocated_bytes();
  Buffer<u32> result;
  std::optional graph{stream.capture([&] {
    for (int step = 0; step < 20; ++step) { static_cast<void>(stream.zeros<u32>(1000)); }
    result = stream.upload(Words(1000, 4));
  })};
  CHECK(device.allocated_bytes() == before + 4000);
  stream.launch(*graph);
  graph.reset();
  CHECK(stream.download(result) == Words(1000, 4));
}

TEST_CASE_METHOD(OnDevice, "a self-tagging workspace is one launch's own under capture, and no replay clears it") {
  CHECK(stream.self_tagging_workspace(3, 5).tag != 0);
  Workspace kept;
  const Graph graph = stream.capture([&] {
    kept = stream.self_tagging_workspace(3, 5);
    CHECK_FALSE(AnySpan{kept.words}.overlaps(stream.self_tagging_workspace(3, 5).words));
    stream.launch(add, {.block = 1}, kept.counters, 2);
  });
  CHECK(kept.tag == 0);
  CHECK(stream.download(kept.words) == std::vector<u64>(5, 0));
  const u32 first = stream.download(kept.counters).back();
  CHECK(first % 2 == 1);
  stream.launch(graph);
  stream.launch(graph);
  CHECK(stream.download(kept.counters) == Words{first + 4, first, first});
}

TEST_CASE_METHOD(OnDevice, "a graph's workspace is its own, and is cleared for each replay") {
  const auto seen = stream.allocate<u64>(1);
  const Workspace plain = stream.workspace(1, 1);
  const Graph graph = stream.capture([&] {
    const Workspace first = stream.workspace(1, 1);
    CHECK(first.words.address() != plain.words.address());
    stream.copy(first.words, seen);
    stream.upload(std::array{u64{first.tag} << 32}, first.words);
    CHECK(stream.workspace(1, 1).tag != first.tag);
  });
  for (int replay = 0; replay < 2; ++replay) {
    stream.launch(graph);
    CHECK(stream.download_value(seen) == 0);
  }
}

TEST_CASE_METHOD(OnDevice, "a call that would wait throws without spoiling the capture") {
  const auto value = stream.zeros<u32>(1);
  const Graph empty = stream.capture([] {});
  const Event earlier = stream.record();
  const Graph graph = stream.capture([&] {
    CHECK_ERROR(stream.synchronize(), configuration, "synchronize", "captured");
    CHECK_ERROR(stream.download(value), configuration, "download", "captured");
    CHECK_ERROR(stream.check(), configuration, "check");
    CHECK_ERROR(stream.reply<u32>(), configuration, "reply");
    CHECK_ERROR(stream.record().synchronize(), configuration, "under capture");
    CHECK_ERROR(stream.wait(earlier), configuration, "outside its capture");
    CHECK_ERROR(stream.launch(empty), configuration, "under capture");
    CHECK_ERROR(stream.capture([] {}), configuration, "already");
    stream.launch(add, {.block = 1}, value, 1);
  });
  stream.launch(empty);
  stream.launch(graph);
  CHECK(stream.download_value(value) == 1);
}

TEST_CASE_METHOD(OnDevice, "allocating, freeing and loading do not spoil a capture") {
  const auto value = stream.zeros<u32>(1);
  Buffer<u32> unrelated = stream.zeros<u32>(device.is_simulator() ? 1 : 4 << 20);
  const std::vector<std::pair<std::string, std::function<void()>>> calls{
      {"free", [&] { unrelated = {}; }},
      {"load", [&] { static_cast<void>(device.load_ptx(add_text)); }},
      {"trim", [&] { device.trim(); }},
      {"run out", [&] { CHECK_ERROR(stream.allocate<u8>(device.total_memory()), out_of_memory, "no room"); }}};
  for (const auto& call : calls) {
    CAPTURE(call.first);
    CHECK_NOTHROW(stream.launch(stream.capture([&] {
      call.second();
      stream.launch(add, {.block = 1}, value, 1);
    })));
    stream.synchronize();
  }
  CHECK(stream.download_value(value) == calls.size());
}

TEST_CASE_METHOD(OnDevice, "unloading does not spoil a capture", "[no_sanitizer]") {
  const auto value = stream.zeros<u32>(1);
  const Module module = device.load_ptx(add_text);
  stream.synchronize();
  stream.launch(stream.capture([&] {
    module.unload();
    stream.launch(add, {.block = 1}, value, 1);
  }));
  CHECK(stream.download_value(value) == 1);
}

TEST_CASE_METHOD(OnDevice, "an exception ends a capture, and leaves the stream usable") {
  const auto value = stream.zeros<u32>(1);
  const auto calls = [&] {
    stream.launch(add, {.block = 1}, value, 1);
    stream.launch(add, {.block = 0}, value, 1);
  };
  CHECK_ERROR(stream.capture(calls), configuration, "block of 0");
  CHECK(stream.download_value(value) == 0);
  CHECK_ERROR(Stream::borrow(device, nullptr).capture(calls), configuration, "default stream");
}

TEST_CASE_METHOD(OnDevice, "events fork a capture onto another stream") {
  const Stream side{device};
  const auto values = stream.zeros<u32>(2);
  const Graph graph = stream.capture([&] {
    side.wait(stream.record());
    CHECK(side.is_capturing());
    const auto scratch = side.upload(Words{8});
    side.copy(scratch, values.subspan(0, 1));
    stream.launch(add, {.block = 1}, values.subspan(1), 9);
    stream.wait(side.record());
  });
  CHECK_FALSE(side.is_capturing());
  CHECK(stream.download(values) == Words{0, 0});
  stream.launch(graph);
  CHECK(stream.download(values) == Words{8, 9});
}

TEST_CASE_METHOD(OnDevice, "a fork that is not joined back is refused, and both streams stay usable") {
  const Stream side{device};
  const auto value = stream.zeros<u32>(1);
  const auto calls = [&] {
    side.wait(stream.record());
    side.launch(add, {.block = 1}, value, 1);
    stream.wait(side.record());
    side.launch(add, {.block = 1}, value, 1);
  };
  CHECK_ERROR(stream.capture(calls), configuration, "joined");
  CHECK(stream.download_value(value) == 0);
  side.launch(add, {.block = 1}, value, 5);
  CHECK(side.download_value(value) == 5);
}

TEST_CASE_METHOD(OnDevice, "a graph's data error belongs to the stream that replays it") {
  const Stream other{device};
  const auto data = stream.upload(Words{0, 1});
  const Graph graph = stream.capture([&] { stream.launch(expect_zeros, {.block = 2}, data); });
  for (int replay = 0; replay < 2; ++replay) {
    other.launch(graph);
    CHECK_NOTHROW(stream.synchronize());
    CHECK_THROWS_MATCHES(other.synchronize(), Error, is_error(ErrorKind::data, "not zero").at(1));
  }
  stream.fill_bytes(data, 0);
  stream.launch(graph);
  CHECK_NOTHROW(stream.synchronize());
}
