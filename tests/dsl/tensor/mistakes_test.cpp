// What tracing refuses, and what the simulator finds.
#include "dsl/results.hpp"
#include "support/assembler.hpp"
#include "support/errors.hpp"

namespace ptxx {
namespace {

struct Refusal {
  const char* message;
  void (*body)();
  Target target = sm_90;
};

template <class Sum, class T>
void multiply_zeros() {
  constexpr u32 k = 32 / sizeof(T);
  WarpAccumulator<Sum> sum{{16, 8}};
  mma(sum, FragmentA<T>{{16, k}}, FragmentB<T>{{k, 8}});
}

template <class Sum, class T>
void start_product(u32 columns, const SharedMatrix<T>& b) {
  WarpgroupAccumulator<Sum> sum{{64, columns}};
  wgmma(sum, WarpgroupFragmentA<T>{{64, b.shape().rows}}, b);
}

TEST_CASE("tracing refuses what the target lacks, and shapes that do not fit") {
  const std::vector<Refusal> refusals{
      {"mma of bf16 needs sm_80", multiply_zeros<f32, bf16>, sm_75},
      {"mma of s8 needs sm_80", multiply_zeros<i32, i8>, sm_75},
      {"mma of e4m3 needs sm_89", multiply_zeros<f32, e4m3>, sm_86},
      {"stmatrix needs sm_90", [] { stmatrix(shared<u16>(64), ldmatrix<1>(shared<u16>(64))); }, sm_89},
      {"wgmma_fence needs sm_90a", [] { wgmma_fence(); }, sm_80},
      {"wgmma_wait needs sm_90a", [] { wgmma_wait(); }, sm_100},
      {"inline_ptx needs sm_90a", [] { inline_ptx("wgmma.fence.sync.aligned;"); }, sm_100},
      {"ldmatrix needs shared memory", [] { std::ignore = ldmatrix<1>(local<u16>(64)); }},
      {"whole tiles of 16 x 16", [] { const FragmentA<f16> a{{16, 8}}; }},
      {"whole tiles of 32 x 8", [] { const FragmentB<u8> b{{32, 0}}; }},
      {"255 registers", [] { const WarpAccumulator<f32> sum{{128, 64}}; }},
      {"there is no 4", [] { std::ignore = WarpAccumulator<f32>{{16, 8}}.get(4); }},
      {"cannot multiply 16 x 16 by 32 x 8",
       [] {
         WarpAccumulator<f32> sum{{16, 8}};
         mma(sum, FragmentA<f16>{{16, 16}}, FragmentB<f16>{{32, 8}});
       }},
      {"cannot fill a matrix of 16 x 32", [] { WarpAccumulator<f32>{{16, 8}}.store(SharedMatrix<f32>{{16, 32}}); }},
      {"of 64 columns", [] { const SharedMatrix<f16> matrix{{8, 32}}; }},
      {"no tile (2, 0)", [] { std::ignore = SharedMatrix<f16>{{16, 64}}.tile({8, 64}, 2, 0); }},
      {"does not suit", [] { std::ignore = SharedMatrix<f16>{{16, 192}}.tile({8, 48}, 0, 1); }},
      {"outside a matrix of 16 x 64", [] { std::ignore = SharedMatrix<f16>{{16, 64}}.at(0, 64); }},
      {"transposes only f16 and bf16", [] { start_product<i32>(128, SharedMatrix<i8>{{32, 128}}); }},
      {"cannot give 40 columns", [] { start_product<i32>(40, SharedMatrix<i8>{{40, 128}}.transposed()); }},
      {"not 20", [] { shrink_registers(20); }},
      {".min_blocks or .max_registers", [] { grow_registers(232); }},
  };
  for (const Refusal& refusal : refusals) {
    CHECK_THROWS_MATCHES(trace_ptx("test", {.block = warpgroup_size}, refusal.target, refusal.body), Error,
                         is_error(ErrorKind::trace, refusal.message, "mistakes_test.cpp"));
  }
}

TEST_CASE("only a kernel that needs sm_90a is written for it") {
  const auto trade = kernel("trade", {.block = 3 * warpgroup_size, .min_blocks = 1}, [] {
    if (!has_wgmma(current_target())) { return; }
    if_ (warpgroup_index() == 0) {
      shrink_registers(40);
    } else {
      grow_registers(232);
    }
  });
  CHECK(occurrences(trade.ptx(sm_90), ".target sm_90a\n") == 1);
  CHECK(occurrences(trade.ptx(sm_100), ".target sm_100\n") == 1);
  CHECK(occurrences(ptx_of(multiply_zeros<f32, bf16>), ".target sm_90\n") == 1);
  const auto inlined = kernel("inlined", [] { inline_ptx("wgmma.fence.sync.aligned;"); });
  CHECK(occurrences(inlined.ptx(sm_90), ".target sm_90a\n") == 1);
  check_assembles(trade.ptx(sm_90));
}

// ptxas drops whole products whose accumulator is partly undefined.
TEST_CASE("an accumulator keeps its zeros where only wgmma reads them") {
  const std::string text = trace_ptx("test", {.block = warpgroup_size}, sm_90,
                                     [] { start_product<f32>(8, SharedMatrix<f16>{{16, 8}, Swizzle::none}); });
  CHECK(occurrences(text, "mov.f32") == 4);
}

enum class Slip : u8 {
  none,
  no_proxy_fence,
  no_fence,
  late_operand,
  no_commit,
  early_read,
  early_register_write,
  early_shared_write,
  divergence
};

// Two groups of products of ones. The first adds up two, and the second discards its sums.
std::vector<f32> run_with(Slip slip, const Device& device) {
  const auto two_products = kernel("two_products", {.block = warpgroup_size}, [slip](Global<f32> out) {
    const SharedMatrix<f16> b{{16, 8}, Swizzle::none};
    const Shared<f16> own = b.at(thread_index() / 8, thread_index() % 8);
    *own = f16{1};
    if (slip != Slip::no_proxy_fence) { fence_bulk_copies(); }
    sync_block();
    WarpgroupFragmentA<f16> a{{64, 16}};
    for (u32 i = 0; i < a.size(); ++i) { a.set(i, f16{1}); }
    WarpgroupAccumulator<f32> first{{64, 8}};
    WarpgroupAccumulator<f32> second = first;
    second.set(0, 100.0F);
    if (slip != Slip::no_fence) { wgmma_fence(); }
    if (slip == Slip::late_operand) { a.set(0, f16{2}); }
    wgmma(first, a, b);
    wgmma(first, a, b);
    wgmma_commit();
    wgmma(second, a, b, grid_size() == 0);
    if (slip != Slip::no_commit) { wgmma_commit(); }
    wgmma_wait(1);
    out[thread_index()] = (slip == Slip::early_read ? second : first).get(0);
    if (slip == Slip::early_register_write) { a.set(0, f16{2}); }
    if (slip == Slip::early_shared_write) {
      sync_block();
      *own = f16{2};
    }
    wgmma_wait();
    out[thread_index()] += second.get(0);
    if (slip == Slip::divergence) {
      if_ (lane_index() != 0) { wgmma_wait(); }
    }
  });
  const Stream stream{device};
  const Buffer<f32> out = stream.allocate<f32>(warpgroup_size);
  stream.launch(two_products, {.grid = 1}, out);
  return stream.download(out);
}

TEST_CASE("wgmma waits group by group, and may discard its sums") {
  if (!has_wgmma(test_device().compute_capability())) { SKIP("wgmma needs sm_90a"); }
  CHECK(run_with(Slip::none, test_device()) == std::vector<f32>(warpgroup_size, 48));
}

TEST_CASE("the simulator finds registers and memory that are used before a wgmma has finished") {
  const std::vector<std::tuple<Slip, const char*, const char*>> findings{
      {Slip::no_proxy_fence, "race on shared memory", "fence.proxy.async"},
      {Slip::no_fence, "missing wgmma fence", "writes a register"},
      {Slip::late_operand, "missing wgmma fence", "writes a register"},
      {Slip::no_commit, "unfinished wgmma", "the accumulator"},
      {Slip::early_read, "unfinished wgmma", "the accumulator"},
      {Slip::early_register_write, "unfinished wgmma", "an operand"},
      {Slip::early_shared_write, "race on shared memory", "waited for"},
      {Slip::divergence, "divergent warp operation", "wgmma.wait_group"},
  };
  for (const auto& [slip, kind, detail] : findings) {
    CHECK_THROWS_MATCHES(run_with(slip, Device::simulator()), Error,
                         is_error(ErrorKind::fault, kind, detail, "mistakes_test.cpp"));
  }
}

}  // namespace
}  // namespace ptxx
