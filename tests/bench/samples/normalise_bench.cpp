// The softmax and layer norm samples, against copy bandwidth.
#include "bench/harness.hpp"

#include "normalise/on_host.hpp"
#include "normalise/softmax.hpp"

#include <algorithm>

namespace ptxx::bench {
namespace {

using samples::RowShape;

class Normalising {
 public:
  Normalising(Trial& trial, bool softmax, u32 length, u64 elements)
      : stream_(trial.stream()),
        softmax_(softmax),
        in_(normal_halves(trial, elements / length * length)),
        scales_(normal_halves(trial, length)),
        shifts_(normal_halves(trial, length)),
        out_(trial.allocate<bf16>(in_.size())) {}

  [[nodiscard]] Work work(const RowShape& shape) const {
    if (softmax_) return [this, run = samples::Softmax{shape}](Stream& stream) { run(stream, in_, out_); };
    const auto run = std::make_shared<samples::LayerNorm>(stream_, scales_, shifts_, shape);
    return [this, run](Stream& stream) { (*run)(stream, in_, out_); };
  }

  [[nodiscard]] Comparison comparison(double target) const {
    return {
        .bytes = 2 * in_.size_bytes(), .target = target, .ptxx = work(RowShape::of(scales_.size())), .check = [this] {
          return matches_host();
        }};
  }

 private:
  static Span<bf16> normal_halves(Trial& trial, u64 count) {
    static const auto narrow =
        kernel("narrow", {.block = 256}, [](Global<const f32> in, Global<bf16> out, Value<u64> n) {
          for (Value i : grid_stride(n)) { out[i] = convert<bf16>(in[i]); }
        });
    const Span<bf16> halves = trial.allocate<bf16>(count);
    trial.stream().launch(narrow, {.grid = 4096}, trial.input<f32>(count, {Distribution::normal}), halves, count);
    return halves;
  }

  // The last nine rows, which begin at every offset. They are then spoilt, so that the next check needs new results.
  [[nodiscard]] bool matches_host() const {
    const u64 first = in_.size() - 9 * scales_.size();
    const std::vector<bf16> rows = stream_.download(in_.subspan(first));
    const std::vector<bf16> found = stream_.download(out_.subspan(first));
    stream_.fill_bytes(out_.subspan(first), 0xff);
    const std::vector<f64> expected =
        softmax_ ? samples::softmax_on_host(rows, scales_.size())
                 : samples::layer_norm_on_host(rows, stream_.download(scales_), stream_.download(shifts_));
    return std::ranges::equal(found, expected, [&](f64 ours, f64 theirs) {
      return std::abs(ours - theirs) <= samples::bf16_tolerance * std::fmax(std::abs(theirs), softmax_ ? 0 : 0.1);
    });
  }

  Stream stream_;
  bool softmax_;
  Span<bf16> in_;
  Span<bf16> scales_;
  Span<bf16> shifts_;
  Span<bf16> out_;
};

void sweep_shapes(Trial& trial, const Normalising& job, u32 length) {
  std::vector<Variant> variants;
  for (const u32 runs : {2U, 4U, 8U, 16U}) {
    RowShape shape = RowShape::with_runs(length, runs);
    if (shape.threads > 1024 || shape.threads * runs * samples::run_length >= 2 * length) continue;
    for (const u32 resident_threads : {2048U, 1536U, 1024U, 768U, 512U}) {
      shape.min_blocks = resident_threads / shape.block();
      // The row itself must leave some registers over.
      if (shape.min_blocks == 0 || 65536 / resident_threads < 4 * runs + 14 || resident_threads * runs < 4096) continue;
      variants.push_back(
          {fmt::format("{} threads, {} runs, {} blocks", shape.threads, runs, shape.min_blocks), job.work(shape)});
    }
  }
  trial.sweep(variants, job.comparison(0));
}

const Rows normalise_rows{[] {
  constexpr u64 large = 1 << 28;
  for (const bool softmax : {true, false}) {
    const std::string name = softmax ? "sample/softmax/" : "sample/layer norm/";
    for (const u32 length : {128U, 129U, 200U, 333U, 768U, 1024U, 1537U, 4096U, 5001U, 8192U, 10'007U, 12'288U, 16'385U,
                             20'000U, 32'767U, 32'768U}) {
      add_row(name + std::to_string(length),
              [=](Trial& trial) { trial.compare(Normalising{trial, softmax, length, large}.comparison(0.9)); });
      add_sweep(name + std::to_string(length),
                [=](Trial& trial) { sweep_shapes(trial, {trial, softmax, length, large / 2}, length); });
    }
  }
}};

}  // namespace
}  // namespace ptxx::bench
