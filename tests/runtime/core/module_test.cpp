#include "fixture.hpp"

#include <filesystem>
#include <fstream>
#include <random>

using namespace ptxx;

namespace {

const std::string nvcc_text =
#include "vector_add.ptx.inc"
    ;

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace

static_assert(std::is_trivially_copyable_v<KernelRef<AddSignature>>);
static_assert(!std::is_default_constructible_v<KernelRef<AddSignature>>);
static_assert(std::is_same_v<KernelRef<AddSignature>::value_type, CUkernel>);
static_assert(!std::is_convertible_v<CUkernel, KernelRef<AddSignature>>);

TEST_CASE_METHOD(OnDevice, "nvcc's vector add sums 2^20 elements") {
  constexpr int count = 1 << 20;
  std::vector<f32> a(count);
  std::iota(a.begin(), a.end(), 0.0F);
  const std::vector<f32> b(a.rbegin(), a.rend());
  const auto sum = stream.allocate<f32>(count);
  const auto kernel = device.load_ptx(nvcc_text).kernel<void(const f32*, const f32*, f32*, int)>("vector_add");
  stream.launch(kernel, {.grid = count / 256, .block = 256}, stream.upload(a), stream.upload(b), sum, count);
  const bool right = stream.download(sum) == std::vector<f32>(count, count - 1);
  CHECK(right);
}

TEST_CASE_METHOD(OnDevice, "each load has its own globals, which the host can read and write") {
  const Module first = device.load_ptx(nvcc_text);
  const Module second = device.load_ptx(nvcc_text);
  CHECK(first.kernel_names() == std::vector<std::string>{"reverse_warp", "vector_add"});
  CHECK(stream.download_value(first.global<int>("bias")) == 7);
  stream.upload(std::array{100}, first.global<int>("bias"));

  const auto data = stream.upload(counting_words(32));
  stream.launch(first.kernel("reverse_warp"), {.block = 32}, data);
  CHECK(stream.download(data)[1] == 130);
  stream.launch(first.kernel("reverse_warp"), {.block = 32}, data);
  stream.launch(second.kernel("reverse_warp"), {.block = 32}, data);
  CHECK(stream.download(data)[1] == 237);
  CHECK(stream.download_value(first.global<u32>("launches")) == 2);
  CHECK(stream.download_value(second.global<u32>("launches")) == 1);

  CHECK_ERROR(first.global<int>("nothing"), configuration, "'nothing'");
  CHECK_ERROR(first.global<f64>("bias"), type, "4 bytes");
  CHECK_ERROR(first.kernel("nothing"), configuration, "'nothing'", "reverse_warp, vector_add");
  CHECK_ERROR(first.kernel<void(int*, int)>("reverse_warp"), type, "void(u64)", "*, int)");
}

TEST_CASE_METHOD(OnDevice, "a kernel reference has a name, a handle and all nine attributes") {
  const Module module = device.load_ptx(nvcc_text);
  const auto kernel = module.kernel<void(int*)>("reverse_warp");
  CHECK(kernel.name() == "reverse_warp");
  CHECK(kernel == module.kernel<void(int*)>("reverse_warp"));
  CHECK(kernel != device.load_ptx(nvcc_text).kernel<void(int*)>("reverse_warp"));
  CHECK(KernelRef<void(int*)>{kernel.get()} == kernel);
  CHECK(KernelRef<>{kernel.get()}.name() == "reverse_warp");
  CHECK_ERROR(stream.launch(KernelRef<void(int)>{kernel.get()}, {.block = 32}, 1), type, "void(u64)", "void(i32)");
  CHECK_ERROR(stream.launch(KernelRef<void()>{nullptr}, {.block = 32}), configuration, "null");

  CHECK(kernel.attribute(attributes::max_threads_per_block, device) == 1024);
  CHECK(kernel.attribute(attributes::shared_memory_size, device) == 128);
  CHECK(kernel.attribute(attributes::const_memory_size, device) == 4);
  CHECK(kernel.attribute(attributes::local_memory_size, device) == 0);
  CHECK((kernel.attribute(attributes::num_regs, device) == 0) == device.is_simulator());
  CHECK(kernel.attribute(attributes::virtual_arch, device) == sm_75);
  CHECK(kernel.attribute(attributes::binary_arch, device) == device.compute_capability());
  CHECK_FALSE(kernel.attribute(attributes::cache_mode_ca, device));
  CHECK_FALSE(attributes::requires_cluster_dims(kernel, device));
  CHECK(attributes::shared_memory_size(module.kernel("vector_add"), device) == 0);
}

TEST_CASE_METHOD(OnDevice, "attributes follow a kernel's directives and local memory") {
  if (device.compute_capability() < sm_90) { SKIP("needs sm_90"); }
  const std::string text = kernel_text("k(.param .u64 out) .maxntid 16, 4 .explicitcluster", R"(
  .local .align 4 .b8 table[64];
  mov.u64 %d1, table; mad.wide.u32 %d2, %r0, 4, %d1; st.local.u32 [%d2], %r0;
  mad.wide.u32 %d2, %r1, 4, %d1; ld.local.u32 %r1, [%d2];
  ld.param.u64 %d0, [out]; st.global.u32 [%d0], %r1;)");
  const auto kernel = device.load_ptx(replaced(replaced(text, "sm_75", "sm_90"), "7.0", "7.8")).kernel("k");
  CHECK(attributes::max_threads_per_block(kernel, device) == 64);
  CHECK(attributes::local_memory_size(kernel, device) == 64);
  CHECK(attributes::requires_cluster_dims(kernel, device));
}

TEST_CASE_METHOD(OnDevice, "unloading spares work under way, and refuses later use") {
  const Module module = device.load_ptx(add_text + ".global .u32 word;");
  const auto kernel = module.kernel<AddSignature>("add");
  const Span<u32> word = module.global<u32>("word");
  const auto data = stream.zeros<u32>(1);
  const Gate gate{stream};
  stream.launch(kernel, {.block = 1}, data, 5);
  module.unload();
  module.unload();
  CHECK(gate.open());
  CHECK(stream.download_value(data) == 5);
  const auto successor = device.load_ptx(add_text).kernel<AddSignature>("add");
  CHECK_ERROR(stream.launch(kernel, {.block = 1}, data, 5), configuration, "unloaded");
  CHECK_ERROR(kernel.name(), configuration, "unloaded");
  CHECK_ERROR(module.kernel("add"), configuration, "unloaded");
  CHECK_ERROR(stream.download(word), fault, "unloaded");
  CHECK(successor.name() == "add");
}

TEST_CASE_METHOD(OnDevice, "PTX as people save it loads as the clean text does") {
  const auto data = stream.zeros<u32>(1);
  for (const std::string& text :
       {replaced(add_text, "\n", "\r\n"), replaced(add_text, " ", "\t"), replaced(add_text, ";", "; /* a\nnote */"),
        add_text + '\0', "\xEF\xBB\xBF" + add_text, replaced(add_text, "\n", " // a note\r"),
        "// Gr\xC3\xBC\xC3\x9F Gott\n" + add_text}) {
    stream.launch(device.load_ptx(text).kernel<AddSignature>("add"), {.block = 1}, data, 1);
  }
  CHECK(stream.download_value(data) == 7);
}

TEST_CASE_METHOD(OnDevice, "bad PTX is refused with its line") {
  CHECK_ERROR(device.load_ptx(replaced(add_text, "add.u32", "frobnicate.u32")), compile, "frobnicate", "13");
  CHECK_ERROR(device.load_ptx(replaced(add_text, "%r2, %r2, %r1", "%r2, %r2, %r99")), compile, "%r99", "13");
  CHECK_ERROR(device.load_ptx(""), compile, "");
  CHECK_ERROR(device.load_ptx(add_text + ".visible .const .b8 table[65537];"), compile, "constant");
  CHECK_ERROR(device.load_ptx(std::string{"\177ELF\0\1", 6}), compile, "NUL", "cubin");
  CHECK_ERROR(device.load_ptx(".version 8.8\n.target sm_121\n.address_size 64\n.entry k() { ret; }"), compile, "");
  CHECK_ERROR(device.load_ptx(ptx_header + "// ptxx: error 1 \"x\"\n.entry k() { ret; }"), compile, "status pointer");
}

TEST_CASE_METHOD(OnDevice, "a GPU loads PTX that only its driver can read") {
  if (device.is_simulator()) { SKIP("needs a GPU"); }
  const std::string text = replaced(add_text, ".visible", ".global .texref picture;\n.visible");
  CHECK_ERROR(Device::simulator().load_ptx(text), compile, "");
  const Module module = device.load_ptx(text);
  const auto data = stream.zeros<u32>(1);
  stream.launch(module.kernel<AddSignature>("add"), {.block = 1}, data, 5);
  CHECK(stream.download_value(data) == 5);
  CHECK_ERROR(module.kernel<void(int)>("add"), type, "void(8 bytes, 4 bytes)");
}

TEST_CASE_METHOD(OnDevice, "several kernels load at once, and each module is written once") {
  std::array<int, 5> asked{};
  std::vector<TextSource<void(u32*)>> sources;
  sources.reserve(asked.size());
  for (u32 index = 0; index < asked.size(); ++index) {
    sources.push_back(store_constant(50 + index, &asked.at(index)));
  }
  const auto writer_for = [&](std::size_t index) {
    return [&, index](Target target) { return sources[index].ptx(target); };
  };
  const std::array writers{writer_for(0), writer_for(1), writer_for(2), writer_for(3), writer_for(4)};
  std::vector<KernelRequest> requests;
  for (const std::size_t index : {0U, 1U, 2U, 1U, 3U, 4U}) {
    requests.push_back({sources[index].identity(), "store", writers.at(index)});
  }
  device.load(sources[0]);
  device.load(sources[3]);
  std::array<LoadedKernel, 6> kernels;
  device.load(requests, kernels);
  device.load(requests, kernels);
  CHECK(asked == std::array{1, 1, 1, 1, 1});

  const auto out = stream.allocate<u32>(kernels.size());
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    stream.launch(kernels.at(index), {}, std::array<LaunchArgument, 1>{out.subspan(index, 1)});
  }
  CHECK(stream.download(out) == Words{50, 51, 52, 51, 53, 54});
  CHECK(kernels[0].name() == "store");
  CHECK(kernels[0].resident_blocks(1) > 0);

  const auto nonsense = [](Target /*any*/) { return std::string{"nonsense"}; };
  requests[2] = {{1, 2}, "store", nonsense};
  CHECK_ERROR(device.load(requests, kernels), compile, "");
  CHECK_ERROR(device.load(requests, std::span{kernels}.first(1)), length, "6 requests");
}

TEST_CASE("the cache forgets old modules, but not those that something holds") {
  const Device device = Device::simulator();
  const Stream stream{device};
  const auto out = stream.allocate<u32>(1);
  std::array<int, 4> asked{};
  const auto run = [&](u32 value) { stream.launch(store_constant(value, &asked.at(value)), {}, out); };
  run(0);
  const auto loaded = device.load(store_constant(1, &asked[1]));
  const Graph graph = stream.capture([&] { run(2); });
  int wrong = 0;
  for (u32 value = 100; value < 700; ++value) {
    run(3);
    stream.launch(store_constant(value), {}, out);
    wrong += stream.download_value(out) == value ? 0 : 1;
  }
  CHECK(wrong == 0);
  for (u32 value = 0; value < asked.size(); ++value) { run(value); }
  CHECK(asked == std::array{2, 1, 1, 1});
  CHECK(loaded == device.load(store_constant(1)));
}

TEST_CASE("a loaded kernel that is the last to hold its device may be replaced") {
  const auto ptx = [](Target /*any*/) { return add_text; };
  LoadedKernel kernel = Device::simulator().load({add.identity(), "add", ptx});
  CHECK(kernel.name() == "add");
  kernel = {};
  CHECK_FALSE(kernel);
}

TEST_CASE("ptx_of gives each module once, for a real chip, and runs nothing") {
  const auto modules = ptx_of(sm_80, [](Stream& stream) {
    CHECK(stream.device().compute_capability() == sm_80);
    CHECK(stream.device().multiprocessor_count() == 108);
    const auto huge = stream.zeros<u32>(std::size_t{1} << 40);
    stream.launch(add, {.block = 32}, huge, 1);
    stream.launch(expect_zeros, {.block = 32}, stream.workspace(32, 1).counters);
    stream.launch(add, {.block = 32}, huge, 2);
    CHECK(stream.download(huge.subspan(0, 2)) == Words{0, 0});
  });
  CHECK(modules == std::vector{add_text, expect_zeros_text});
}

TEST_CASE_METHOD(OnDevice, "prepare compiles ahead of time, and runs nothing") {
  int asked = 0;
  const auto out = stream.zeros<u32>(1);
  const auto calls = [&](Stream& on) {
    on.launch(store_constant(60, &asked), {}, out);
    on.launch(store_constant(61, &asked), {}, out);
  };
  device.prepare(calls);
  CHECK(stream.download_value(out) == 0);
  CHECK(asked == 2);
  calls(stream);
  CHECK(stream.download_value(out) == 61);
  CHECK(asked == 2);
}

TEST_CASE_METHOD(OnDevice, "PTXX_DUMP receives every module that loads") {
  namespace fs = std::filesystem;
  const fs::path folder = fs::temp_directory_path() / ("ptxx dump " + std::to_string(std::random_device{}()));
  const std::string text = kernel_text("$odd_name()", "");
  {
    const ScopedVariable dump{"PTXX_DUMP", folder / "new"};
    device.load_ptx(text).unload();
    device.load_ptx(text).unload();
  }
  const std::vector<fs::path> files(fs::directory_iterator{folder / "new"}, {});
  REQUIRE(files.size() == 1);
  CHECK(files[0].filename().string().starts_with("_odd_name-"));
  std::ifstream file{files[0]};
  CHECK(std::string(std::istreambuf_iterator{file}, {}) == text);

  const ScopedVariable dump{"PTXX_DUMP", files[0]};
  CHECK_ERROR(device.load_ptx(text), configuration, "PTXX_DUMP", "cannot write");
  fs::remove_all(folder);
}
