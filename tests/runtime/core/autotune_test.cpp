#include "runtime/core/fixture.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <functional>

namespace ptxx {
namespace {

using Catch::Matchers::ContainsSubstring;

const AutotuneOptions quietly{.milliseconds = 1, .progress = false};

// Takes one step of a generator for each round, so its time grows with them.
TextSource<void(u32*)> busy_kernel(u32 rounds) {
  return {"busy", kernel_text("busy(.param .u64 out) .reqntid 1", R"(
  ld.param.u64 %d0, [out]; ld.global.u32 %r1, [%d0];
again:
  mad.lo.u32 %r1, %r1, %r1, 1; add.u32 %r0, %r0, 1;
  setp.lt.u32 %p0, %r0, )" + std::to_string(rounds) + R"(;
  @%p0 bra again;
  st.global.u32 [%d0], %r1;)")};
}

template <class Work>
Ranking<u32> try_twice(const Stream& stream, const Work& work, const AutotuneOptions& options = quietly) {
  return autotune(stream, Words{1, 2}, work, options);
}

TEST_CASE_METHOD(OnDevice, "autotune ranks every candidate by its time, and builds each once") {
  const Buffer<u32> out = stream.zeros<u32>(1);
  Words rounds(40, 1);
  rounds.front() = 200'000;
  std::size_t builds = 0;
  const auto make = [&](u32 count) {
    ++builds;
    return busy_kernel(count);
  };
  const Ranking ranking =
      autotune(stream, rounds, make, [&](Stream& on, const auto& busy, u32) { on.launch(busy, {}, out); }, quietly);
  CHECK(builds == 40);
  REQUIRE(ranking.timed.size() == 40);
  CHECK(ranking.best() == 1);
  CHECK(ranking.timed.back().configuration == 200'000);
  CHECK(ranking.failed.empty());
}

TEST_CASE_METHOD(OnDevice, "a trial's own memory is not restored, even through a bare address") {
  const Buffer<u32> data = stream.upload(Words{1, 2});
  const auto work = [&](Stream& on, u32) {
    const Buffer<u32> own = on.zeros<u32>(2);
    on.fill_bytes(data, 7);
    on.copy(data, Span<u32>{own.data(), 2});
  };
  CHECK(try_twice(stream, work).failed.empty());
  CHECK(stream.download(data) == Words{1, 2});
}

TEST_CASE_METHOD(OnDevice, "memory that is made with a candidate is restored before each of its trials") {
  const auto make = [&](u32) { return std::make_shared<Buffer<u32>>(stream.zeros<u32>(1)); };
  const auto launch = [&](Stream& on, const auto& counter, u32) {
    on.launch(expect_zeros, {.block = 1}, *counter);
    on.fill_bytes(*counter, 1);
  };
  CHECK(autotune(stream, Words{1}, make, launch, quietly).failed.empty());
}

TEST_CASE_METHOD(OnDevice, "autotune reports each kind of failure, and goes on") {
  enum Flaw : u32 { refused, bad_text, bad_block, data_error, wrong_result, none };
  const Buffer<u32> out = stream.upload(Words{1});
  const auto make = [](u32 flaw) {
    if (flaw == refused) { throw std::invalid_argument("no such tile"); }
    if (flaw == bad_text) {
      return TextSource<void(u32*)>{"store", kernel_text("store(.param .u64 out)", "nonsense;")};
    }
    return store_constant(flaw);
  };
  const auto launch = [&](Stream& on, const auto& store, u32 flaw) {
    on.launch(store, {.block = flaw == bad_block ? 2 : 1}, out);
    if (flaw == data_error) { on.launch(expect_zeros, {.block = 1}, out); }
  };
  const auto is_right = [&] { return stream.download_value(out) == none; };
  const CapturedErrorOutput output;
  const Ranking ranking = autotune(stream, counting_words(6), make, launch, {.check = is_right});
  const std::string progress = output.text();

  const std::array<std::pair<TrialStage, std::string>, 5> expected{{{TrialStage::build, "no such tile"},
                                                                    {TrialStage::build, "nonsense"},
                                                                    {TrialStage::launch, "a block of 2"},
                                                                    {TrialStage::launch, "not zero"},
                                                                    {TrialStage::check, "wrong"}}};
  REQUIRE(ranking.failed.size() == expected.size());
  for (const auto& [flaw, stage, message] : ranking.failed) {
    CHECK(stage == expected.at(flaw).first);
    CHECK_THAT(message, ContainsSubstring(expected.at(flaw).second));
  }
  CHECK(ranking.best() == none);
  CHECK(stream.download_value(out) == 1);
  CHECK_THAT(progress, ContainsSubstring("[1/6] 0 does not build: no such tile") && ContainsSubstring("[6/6] 5: "));
}

TEST_CASE_METHOD(OnDevice, "trials start from the caller's data and leave them, however they reach them") {
  struct Wrapped {
    u32* pointer;
  };
  const Words original = counting_words(64);
  const Buffer<u32> data = stream.upload(original);
  const Buffer<u32> other = stream.zeros<u32>(64);
  const Span<u32> foreign{AnySpan{data.address(), data.size_bytes()}};
  std::string struct_text = add_text;
  struct_text.replace(struct_text.find(".u64 data"), 9, ".align 8 .b8 data[8]");
  const TextSource<void(Wrapped, u32)> add_in_struct{"add", struct_text};
  const std::vector<std::function<void(Stream&)>> ways{
      [&](Stream& on) { on.launch(add, {.block = 64}, data, 1); },
      [&](Stream& on) { on.launch(add, {.block = 64}, foreign, 1); },
      [&](Stream& on) { on.launch(add, {.block = 32}, data.data() + 32, 1); },
      [&](Stream& on) { on.launch(add_in_struct, {.block = 64}, Wrapped{data.data()}, 1); },
      [&](Stream& on) { on.launch(device.load(add), {.block = 64}, data, 1); },
      [&](Stream& on) { on.fill_bytes(data, 7); },
      [&](Stream& on) { on.copy(other, data); },
      [&](Stream& on) { on.upload(Words(64, 9), data); },
      [&](Stream& on) {
        on.fill_bytes(data.subspan(0, 40), 7);
        on.fill_bytes(data.subspan(24), 8);
      }};
  for (std::size_t way = 0; way < ways.size(); ++way) {
    bool always_original = true;
    const auto work = [&](Stream& on, u32) {
      always_original = always_original && (on.is_recording() || on.download(data) == original);
      ways[way](on);
    };
    const auto has_changed = [&] { return stream.download(data) != original; };
    const Ranking ranking = try_twice(stream, work, {.check = has_changed, .milliseconds = 1, .progress = false});
    CAPTURE(way);
    CHECK((ranking.failed.empty() && always_original && stream.download(data) == original));
  }
}

TEST_CASE_METHOD(OnDevice, "autotune refuses work that it could not undo, before that runs") {
  const Buffer<u32> data = stream.zeros<u32>(1);
  const Graph graph = stream.capture([&] { stream.fill_bytes(data, 1); });
  const Stream second{device};
  auto* const bare = reinterpret_cast<u32*>(data.address());
  const auto through_bare = [&](Stream& on, u32) { on.launch(add, {.block = 1}, bare, 1); };

  CHECK_ERROR(try_twice(stream, through_bare), configuration, "none of the 2", "also_restore");
  CHECK_ERROR(try_twice(stream, [&](Stream& on, u32) { on.launch(graph); }), configuration, "graph");
  CHECK_ERROR(try_twice(stream, [&](Stream&, u32) { second.fill_bytes(data, 1); }), configuration, "stream");
  CHECK_ERROR(stream.capture([&] { try_twice(stream, through_bare); }), configuration, "autotune", "captured");
  CHECK_ERROR(autotune(stream, Words{}, through_bare), configuration, "no configurations");
  CHECK(try_twice(stream, through_bare, {.also_restore = {data}, .progress = false}).failed.empty());
  // The recording pass must not run work that names the caller's stream.
  CHECK(try_twice(stream, [&](Stream&, u32) { stream.fill_bytes(data, 1); }).failed.empty());
  CHECK(stream.download_value(data) == 0);
}

TEST_CASE("autotune copies neither inputs nor scratch, and turns to host memory when the device is full") {
  const Device device = Device::simulator({.memory = 1000});
  const Stream stream{device};
  const Buffer<u32> input = stream.zeros<u32>(32);
  u64 held = 0;
  try_twice(stream, [&](Stream& on, u32) {
    on.launch(expect_zeros, {.block = 32}, input);
    on.fill_bytes(on.allocate<u32>(32), 0);
    held = std::max(held, device.allocated_bytes());
  });
  CHECK(held == input.size_bytes());

  const Buffer<u32> most = stream.zeros<u32>(200);
  CHECK(try_twice(stream, [&](Stream& on, u32) { on.fill_bytes(most, 1); }).failed.empty());
  CHECK(stream.download(most) == Words(200));
}

}  // namespace
}  // namespace ptxx
