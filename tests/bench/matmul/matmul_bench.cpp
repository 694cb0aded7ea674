// The matrix multiply of samples/matmul beside cuBLAS, on random numbers from -1 to 1.
#include "bench/harness.hpp"
#include "matmul/matmul.hpp"

#include <cublas_v2.h>

namespace ptxx::bench {
namespace {

using namespace samples::matmul;

struct Sizes {
  u32 m;
  u32 n;
  u32 k;
};

std::string name_of(Sizes sizes) { return fmt::format("{}x{}x{}", sizes.m, sizes.n, sizes.k); }

void require_success(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) { throw std::runtime_error(cublasGetStatusString(status)); }
}

// cuBLAS is column-major, so it computes the transpose, b * a. It adds up in f32 throughout, as the sample does.
peers::Peer cublas_product(const Input& a, const Input& b, const Output& c) {
  constexpr std::size_t workspace_bytes = 32 << 20;
  static cublasContext* const handle = [] {
    cublasHandle_t made = nullptr;
    require_success(cublasCreate(&made));
    require_success(cublasSetMathMode(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    return made;
  }();
  return {{"cublasGemmEx", workspace_bytes, [=](void* workspace, peers::StreamHandle stream) {
             const f32 one = 1;
             const f32 zero = 0;
             const auto whole = [](u64 number) { return static_cast<int>(number); };
             require_success(cublasSetStream(handle, stream));
             require_success(cublasSetWorkspace(handle, workspace, workspace_bytes));
             require_success(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, whole(c.columns), whole(c.rows),
                                          whole(a.columns), &one, b.data.data(), CUDA_R_16BF, whole(b.pitch),
                                          a.data.data(), CUDA_R_16BF, whole(a.pitch), &zero, c.data.data(), CUDA_R_16BF,
                                          whole(c.pitch), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
           }}};
}

Input random_matrix(Trial& trial, u32 rows, u32 columns) {
  static const auto centre = kernel("centre", {.block = 256}, [](Global<const f32> in, Value<u64> n, Global<bf16> out) {
    for (const Value i : grid_stride(n)) { out[i] = convert<bf16>(2.0F * in[i] - 1.0F); }
  });
  const Span<bf16> data = trial.allocate<bf16>(u64{rows} * columns);
  trial.stream().launch(centre, {.grid = 1024}, trial.input<f32>(data.size()), data.size(), data);
  return {data, rows, columns};
}

// Sums in another order may round to the neighbouring bf16.
bool nearly_equal(const Stream& stream, const Output& ours, const Output& theirs) {
  static const auto compare = kernel(
      "compare", {.block = 256}, [](Global<const bf16> a, Global<const bf16> b, Value<u64> n, Global<u32> differs) {
        for (const Value i : grid_stride(n)) {
          const Value expected = convert<f32>(b[i]);
          if_ (!(abs(convert<f32>(a[i]) - expected) <= max(abs(expected), 1.0F) / 128.0F)) { *differs = 1; }
        }
      });
  const Buffer<u32> differs = stream.zeros<u32>(1);
  stream.launch(compare, {.grid = 1024}, ours.data, theirs.data, ours.data.size(), differs);
  return stream.download_value(differs) == 0;
}

class Product {
 public:
  Product(Trial& trial, Sizes sizes)
      : trial_(trial),
        a_(random_matrix(trial, sizes.m, sizes.k)),
        b_(random_matrix(trial, sizes.k, sizes.n)),
        ours_{trial.allocate<bf16>(u64{sizes.m} * sizes.n), sizes.m, sizes.n},
        theirs_{trial.allocate<bf16>(ours_.data.size()), sizes.m, sizes.n} {}

  template <class... Kernel>
  [[nodiscard]] Work with(const Kernel&... product) const {
    return [this, product...](Stream& stream) { multiply(stream, a_, b_, ours_, product...); };
  }

  [[nodiscard]] Comparison comparison(Work work, double target = 0) const {
    constexpr u8 not_a_number = 0xff;
    return {.bytes = a_.data.size_bytes() + b_.data.size_bytes() + ours_.data.size_bytes(),
            .target = target,
            .ptxx = std::move(work),
            .peer = cublas_product(a_, b_, theirs_),
            .reset = [this](Stream& stream) { stream.fill_bytes(ours_.data, not_a_number); },
            .reset_peer = [this](Stream& stream) { stream.fill_bytes(theirs_.data, not_a_number); },
            .check = [this] { return nearly_equal(trial_.stream(), ours_, theirs_); },
            // Matrices that are not aligned go through padded copies.
            .scratch_share = is_aligned(a_) && is_aligned(b_) ? 0.0 : 1.0};
  }

 private:
  Trial& trial_;
  Input a_;
  Input b_;
  Output ours_;
  Output theirs_;
};

std::vector<Variant> variants_of(const Product& product) {
  static const auto candidates = [] {
    std::vector<std::pair<std::string, WgmmaProduct>> all;
    for (const WgmmaTuning& each : std::vector<WgmmaTuning>{
             {{128, 256}, 2, 4, 2, 8, 2},
             {{128, 256}, 2, 4, 2, 4, 2},
             {{128, 256}, 2, 4, 2, 16, 2},
             {{128, 256}, 2, 4, 1, 16, 2},
             {{128, 256}, 2, 3, 2, 8, 4},
             {{256, 128}, 2, 4, 2, 4, 2},
             {{128, 192}, 2, 5, 1, 16, 1},
             {{128, 128}, 2, 6, 2, 8, 2},
             {{128, 128}, 2, 6, 1, 16, 2},
             {{64, 128}, 1, 8, 1, 16, 2},
             {{64, 128}, 1, 4, 1, 16, 2},
             {{64, 256}, 1, 5, 1, 16, 2},
             {{64, 64}, 1, 8, 1, 16, 1},
         }) {
      all.emplace_back(
          fmt::format("{}x{}, {} consumers, {} stages, cluster {}, band {}, outgoing {}", each.tile.rows,
                      each.tile.columns, each.consumers, each.stages, each.cluster, each.band, each.outgoing),
          WgmmaProduct{each});
    }
    return all;
  }();
  std::vector<Variant> variants;
  variants.reserve(candidates.size());
  for (const auto& [name, candidate] : candidates) { variants.push_back({name, product.with(candidate)}); }
  return variants;
}

const Rows matmul_rows{[] {
  constexpr double target = 0.9;
  for (const Sizes sizes : {Sizes{4096, 4096, 4096},
                            {8192, 8192, 8192},
                            {4000, 5000, 3000},
                            {4095, 4097, 4099},
                            {2048, 2048, 2048},
                            {1024, 1024, 1024},
                            {520, 392, 776},
                            {16384, 1024, 512},
                            {128, 8192, 8192},
                            {3072, 3072, 3072},
                            {1536, 1536, 1536}}) {
    add_row("matmul/bf16/" + name_of(sizes), [sizes](Trial& trial) {
      const Product product{trial, sizes};
      trial.compare(product.comparison(product.with(), target));
    });
    add_sweep("matmul/" + name_of(sizes), [sizes](Trial& trial) {
      const Product product{trial, sizes};
      trial.sweep(variants_of(product), product.comparison({}));
    });
  }
  // No row, since cuBLAS is not held to these instructions.
  add_sweep("matmul/mma", [](Trial& trial) {
    const Product product{trial, {4096, 4096, 4096}};
    trial.sweep({{"128x128 in 64x64, 3 stages", product.with(MmaProduct{})},
                 {"128x128 in 64x32, 3 stages", product.with(MmaProduct{{.warp_tile = {64, 32}}})},
                 {"128x128 in 32x64, 3 stages", product.with(MmaProduct{{.warp_tile = {32, 64}}})},
                 {"128x256 in 64x64, 2 stages", product.with(MmaProduct{{.tile = {128, 256}, .stages = 2}})},
                 {"128x256 in 64x64, 3 stages", product.with(MmaProduct{{.tile = {128, 256}}})}},
                product.comparison({}));
  });
}};

}  // namespace
}  // namespace ptxx::bench
