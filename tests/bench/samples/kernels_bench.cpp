// The samples' own kernels beside the same algorithms in CUDA C++.
#include "bench/harness.hpp"
#include "bench/peers/samples.hpp"

#include "mandelbrot/mandelbrot.hpp"
#include "n_body/n_body.hpp"
#include "saxpy/saxpy.hpp"
#include "sparse_multiply/sparse_multiply.hpp"
#include "stencil/stencil.hpp"
#include "transpose/transpose.hpp"

namespace ptxx::bench {
namespace {

constexpr double within_two_percent = 0.98;

void compare_saxpy(Trial& trial, u64 n) {
  const auto x = trial.input<f32>(n);
  const auto y = trial.input<f32>(n);
  const auto out = trial.outputs<f32>(n);
  trial.compare({.bytes = 12 * n,
                 .target = within_two_percent,
                 .ptxx = [=](Stream& stream) { samples::saxpy(stream, 1.5f, x, out.ours); },
                 .peer = peers::samples::saxpy(1.5f, x, out.theirs),
                 .reset = [=](Stream& stream) { stream.copy(y, out.ours); },
                 .reset_peer = [=](Stream& stream) { stream.copy(y, out.theirs); }});
}

void add_picture_rows(u32 width, u32 height) {
  const u64 n = u64{width} * height;
  const std::string size = fmt::format("{} x {}", width, height);
  add_row("sample/transpose/" + size, [=](Trial& trial) {
    const auto in = trial.input<f32>(n);
    const auto out = trial.outputs<f32>(n);
    trial.compare({8 * n, within_two_percent,
                   [=](Stream& stream) { samples::transpose(stream, in, out.ours, height, width); },
                   peers::samples::transpose(in, out.theirs, height, width)});
  });
  add_row("sample/stencil/" + size, [=](Trial& trial) {
    const auto in = trial.input<f32>(n);
    const auto out = trial.outputs<f32>(n);
    trial.compare({8 * n, within_two_percent,
                   [=](Stream& stream) { samples::diffuse(stream, in, out.ours, width, height, 0.2f); },
                   peers::samples::diffuse(in, out.theirs, width, height, 0.2f)});
  });
  add_row("sample/mandelbrot/" + size, [=](Trial& trial) {
    const auto out = trial.outputs<u32>(n);
    const samples::View view = samples::whole_set(width, height);
    trial.compare({4 * n, within_two_percent,
                   [=](Stream& stream) { samples::mandelbrot(stream, out.ours, width, height, view); },
                   peers::samples::mandelbrot(out.theirs, width, height, view.left, view.top, view.step)});
  });
}

void compare_n_body(Trial& trial, u64 n) {
  const auto numbers = trial.input<f32>(4 * n);
  const auto out = trial.outputs<f32>(3 * n);
  const Span<const samples::Body> bodies{AnySpan{numbers}};
  const Span<samples::Acceleration> ours{AnySpan{out.ours}};
  trial.compare({28 * n, within_two_percent, [=](Stream& stream) { samples::accelerate(stream, bodies, ours); },
                 peers::samples::accelerate(numbers, out.theirs)});
}

void add_sparse_row(peers::SegmentShape shape, u32 entries, u32 lanes) {
  add_row(fmt::format("sample/sparse multiply/{}/{}", name_of(shape), size_name(entries)), [=](Trial& trial) {
    const auto offsets = trial.input(peers::segment_offsets(shape, entries));
    const u64 rows = offsets.size() - 1;
    const auto columns = trial.input<u32>(entries, {Distribution::zipf, rows});
    const auto values = trial.input<f32>(entries, {Distribution::normal});
    const auto x = trial.input<f32>(rows);
    const auto y = trial.outputs<f32>(rows);
    const samples::SparseMultiply multiply{lanes};
    trial.compare({8 * u64{entries} + 12 * rows, within_two_percent,
                   [=](Stream& stream) { multiply(stream, {offsets, columns, values}, x, y.ours); },
                   peers::samples::sparse_multiply(offsets, columns, values, x, y.theirs, lanes)});
  });
}

const Rows sample_rows{[] {
  for (const u64 n : {1U << 10, 1'000'003U, 1U << 28}) {
    add_row("sample/saxpy/" + size_name(n), [=](Trial& trial) { compare_saxpy(trial, n); });
  }
  add_picture_rows(1001, 777);
  add_picture_rows(8192, 8192);
  add_picture_rows(12'345, 6789);
  for (const u64 n : {5003U, 1U << 16, 100'003U}) {
    add_row("sample/n-body/" + size_name(n), [=](Trial& trial) { compare_n_body(trial, n); });
  }
  using Kind = peers::SegmentShape::Kind;
  add_sparse_row({Kind::up_to, 16}, 100'003, 4);
  add_sparse_row({Kind::up_to, 16}, 1 << 25, 4);
  add_sparse_row({Kind::fixed, 27}, 50'000'017, 4);
  add_sparse_row({Kind::up_to, 256}, 1 << 26, 32);
  add_sparse_row({Kind::up_to, 8192}, 100'000'007, 32);
}};

}  // namespace
}  // namespace ptxx::bench
