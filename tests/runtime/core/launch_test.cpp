#include "fixture.hpp"

using namespace ptxx;

namespace {

struct Wide {
  u64 first;
  std::array<u32, 9> middle;
  u32 last;
};

const TextSource<void(u32*, bool, Wide, f64, i8)> echo{
    "echo", kernel_text("echo(.param .u64 out, .param .u8 flag, .param .align 8 .b8 wide[48], .param .f64 real, "
                        ".param .s8 tiny) .reqntid 1",
                        R"(
  ld.param.u64 %d0, [out];
  ld.param.u8 %r1, [flag]; st.global.u32 [%d0], %r1;
  ld.param.u32 %r1, [wide+44]; st.global.u32 [%d0+4], %r1;
  ld.param.b64 %d1, [real]; cvt.rzi.u32.f64 %r1, %d1; st.global.u32 [%d0+8], %r1;
  ld.param.s8 %r1, [tiny]; st.global.u32 [%d0+12], %r1;)")};

TextSource<void(u32*)> report_shape(const std::string& directives, const std::string& before = "") {
  return {"shape", kernel_text("shape(.param .u64 out) " + directives, R"(
  ld.param.u64 %d0, [out];
  mov.u32 %r1, %nctaid.y; red.global.max.u32 [%d0], %r1;
  mov.u32 %r1, %ntid.z; red.global.max.u32 [%d0+4], %r1;
  mov.u32 %r1, %dynamic_smem_size; red.global.max.u32 [%d0+8], %r1;
  red.global.add.u32 [%d0+12], 1;)",
                               before)};
}

}  // namespace

TEST_CASE_METHOD(OnDevice, "arguments of every kind arrive, typed or not") {
  const auto out = stream.allocate<u32>(4);
  stream.launch(echo, {}, out, true, Wide{.last = 9}, 2.0F, -1L);
  CHECK(stream.download(out) == Words{1, 9, 2, ~0U});

  stream.launch(TextSource<void>{"echo", echo.text}, {}, out.data(), false, Wide{.last = 8}, 3.0, i8{4});
  CHECK(stream.download(out) == Words{0, 8, 3, 4});

  const auto ptx = [&](Target /*any*/) { return echo.text; };
  const Wide wide{.last = 7};
  const std::array<LaunchArgument, 5> arguments{AnySpan{out}, true, LaunchArgument::from_bytes(&wide, sizeof wide), 5.0,
                                                i8{6}};
  stream.launch(device.load({echo.identity(), "echo", ptx}), {}, arguments);
  CHECK(stream.download(out) == Words{1, 7, 5, 6});
  CHECK_ERROR(stream.launch(LoadedKernel{}, {}, arguments), configuration, "empty");
}

TEST_CASE_METHOD(OnDevice, "wrong arguments are refused with both signatures") {
  const auto data = stream.zeros<u32>(1);
  const TextSource<void> untyped{"add", add_text};
  CHECK_ERROR(stream.launch(untyped, {.block = 1}, data), type, "void(u64, u32)", "void(pointer)");
  CHECK_ERROR(stream.launch(untyped, {.block = 1}, data, 1.0F), type, "void(u64, u32)", "void(pointer, f32)");
  CHECK_ERROR(stream.launch(untyped, {.block = 1}, data, 1L), type, "void(pointer, i64)");
  CHECK_ERROR(device.load(TextSource<void(f32)>{"add", add_text}), type, "void(u64, u32)", "(float)");
  CHECK_ERROR(stream.launch(add, {.block = 1}, data, -1), configuration, "-1 does not fit", "4294967295");
  CHECK_ERROR(stream.launch(add, {.block = 1}, data, u64{1} << 32), configuration, "4294967296 does not fit");
  CHECK_ERROR(stream.launch(echo, {}, data, true, Wide{}, 0.0, 128), configuration, "128 does not fit", "-128 to 127");
  CHECK(stream.download_value(data) == 0);
}

TEST_CASE_METHOD(OnDevice, "grids and blocks take up to three integers of any type") {
  const auto out = stream.zeros<u32>(4);
  stream.launch(report_shape(""), {.grid = {u8{2}, 3L}, .block = {4ULL, short{1}, 5}, .shared_bytes = 64L}, out);
  CHECK(stream.download(out) == Words{3, 5, 64, 120});
  stream.launch(report_shape(""), {.grid = {4, 0}, .block = 1}, out);
  CHECK(stream.download(out)[3] == 120);
}

TEST_CASE_METHOD(OnDevice, "a launch adds what the kernel's text asks for") {
  const auto out = stream.zeros<u32>(4);
  const auto kernel = report_shape(".reqntid 2, 1, 3", "// ptxx: dynamic_shared_bytes 50000\n// ptxx: cooperative");
  stream.launch(kernel, {.grid = 2, .shared_bytes = 16}, out);
  CHECK(stream.download(out) == Words{1, 3, 50016, 12});

  const int each = device.load(kernel).resident_blocks(device, 6);
  CHECK(each >= 1);
  CHECK(static_cast<u32>(each) * 50000 <= device.properties().shared_bytes_per_multiprocessor);
  const int most = each * device.multiprocessor_count();
  stream.launch(kernel, {.grid = most, .block = {2, 1, 3}}, out);
  CHECK(stream.download(out)[3] == static_cast<u32>(12 + 6 * most));
  CHECK_ERROR(stream.launch(kernel, {.grid = most + 1}, out), configuration, "cooperative", std::to_string(most));
  CHECK(device.load(kernel).resident_blocks(device, 6, 1 << 20) == 0);
}

TEST_CASE_METHOD(OnDevice, "a shape that cannot run is refused, and changes nothing") {
  const auto out = stream.zeros<u32>(4);
  const auto any_block = report_shape("");
  const std::vector<std::pair<LaunchOptions, std::string>> cases{
      {{}, "must give .block"},
      {{.block = 0}, "block of 0"},
      {{.block = 1025}, "block of 1025"},
      {{.block = {64, 32}}, "64 x 32 x 1"},
      {{.block = {1, 1, 65}}, "1 x 1 x 65"},
      {{.block = {1U << 31, 1U << 31, 4}}, "2147483648"},
      {{.grid = {1, 65536}, .block = 1}, "1 x 65536 x 1"},
      {{.grid = 1U << 31, .block = 1}, "2147483648"},
      {{.block = 1, .shared_bytes = 1 << 20}, "1048576 bytes of shared memory"},
      {{.grid = 1 << 20, .block = 1, .cooperative = true}, "resident at once"},
  };
  for (const auto& refused : cases) {
    CHECK_ERROR(stream.launch(any_block, refused.first, out), configuration, "'shape'", refused.second);
  }
  CHECK_ERROR(stream.launch(report_shape(".reqntid 64"), {.block = 32}, out), configuration, "32 differs", "own 64");
  CHECK_ERROR(stream.launch(report_shape(".maxntid 64"), {.block = 65}, out), configuration, "1 to 64");
  CHECK_ERROR(stream.launch(any_block, {.grid = u64{1} << 32, .block = 1}, out), configuration, "4294967296");
  CHECK_ERROR(stream.launch(any_block, {.block = -1}, out), configuration, "-1 does not fit");
  CHECK(stream.download(out) == Words(4, 0));
}

TEST_CASE_METHOD(OnDevice, "a kernel that overlaps the previous one still sees its results") {
  if (device.compute_capability() < sm_90) { SKIP("needs sm_90"); }
  std::string text = add_text;
  text.replace(0, ptx_header.size(), ".version 7.8\n.target sm_90\n.address_size 64\n// ptxx: overlaps_previous");
  text.insert(text.find("ld.global"), "griddepcontrol.launch_dependents; griddepcontrol.wait; ");
  const auto data = stream.zeros<u32>(64);
  for (int step = 0; step < 50; ++step) {
    stream.launch(TextSource<AddSignature>{"add", text}, {.block = 64}, data, 1);
  }
  CHECK(stream.download(data) == Words(64, 50));
}

TEST_CASE_METHOD(OnDevice, "a data error is thrown once, by the next wait, with the lowest position") {
  Words data(2048, 0);
  std::fill(data.begin() + 700, data.end(), 1U);
  const auto buffer = stream.upload(data);
  const auto not_zero = is_error(ErrorKind::data, "expect_zeros: not zero", "700").at(700);
  const auto launch_flood = [&] { stream.launch(expect_zeros, {.grid = 8, .block = 256}, buffer); };

  launch_flood();
  stream.launch(expect_zeros, {.block = 8}, buffer);
  CHECK_NOTHROW(Stream{device}.synchronize());
  CHECK_THROWS_MATCHES(stream.synchronize(), Error, not_zero);
  CHECK_NOTHROW(stream.synchronize());

  launch_flood();
  CHECK_THROWS_MATCHES(stream.download(buffer), Error, not_zero);
  CHECK(stream.download(buffer) == data);

  launch_flood();
  CHECK_THROWS_MATCHES(stream.check(), Error, not_zero);
  stream.launch(expect_zeros, {.block = 8}, buffer);
  CHECK_NOTHROW(stream.check());
}

TEST_CASE_METHOD(OnDevice, "making and dropping a borrow neither waits nor loses an error") {
  const auto one = stream.upload(Words{1});
  stream.synchronize();
  for (CUstream handle : {stream.get(), CUstream{}}) {
    std::optional borrow{Stream::borrow(device, handle)};
    const Gate gate{*borrow};
    borrow->check();
    borrow->launch(expect_zeros, {.block = 1}, one);
    borrow.reset();
    borrow = Stream::borrow(device, handle);
    CHECK(gate.open());
    device.trim();
    CHECK_ERROR(borrow->check(), data, "not zero");
  }
}

TEST_CASE("an error that nobody collects is printed when the device closes") {
  const CapturedErrorOutput output;
  {
    const Stream stream{Device::simulator()};
    stream.launch(expect_zeros, {.block = 3}, stream.upload(Words{0, 0, 1}));
  }
  CHECK(output.text() ==
        "ptxx: nobody collected a data error on ptxx simulator: expect_zeros: not zero (at position 2)\n");
}
