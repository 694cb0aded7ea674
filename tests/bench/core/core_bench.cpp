// transform, reduce and the scans.
#include "bench/tuning_sweep.hpp"

#include <ptxx/algorithms/base/tuning.hpp>
#include <ptxx/algorithms/reduce/reduce.hpp>
#include <ptxx/algorithms/scan/scan.hpp>
#include <ptxx/algorithms/transform/transform.hpp>
#include <ptxx/runtime.hpp>

#include <map>

namespace ptxx::bench {
namespace {

constexpr u64 large = u64{1} << 28;

template <class T>
std::string row_name(std::string_view family, u64 n, u64 offset = 0) {
  return fmt::format("{}/{}/{}{}", family, name_of(scalar_of<T>), size_name(n), offset != 0 ? "/unaligned" : "");
}

template <class T>
constexpr double tolerance = std::is_floating_point_v<T> ? 1e-3 : 0;

template <class T>
Comparison transform_of(Trial& trial, u64 n, u64 offset = 0) {
  const auto in = trial.input<T>(n, {}, offset);
  const auto out = trial.outputs<T>(n, tolerance<T>);
  return {.bytes = 2 * n * sizeof(T),
          .ptxx = [=](Stream& stream) { transform(stream, in, out.ours, [](Value<T> x) { return 3 * x + 1; }); },
          .peer = peers::transform(in, out.theirs)};
}

template <class T>
Comparison sum_of(Trial& trial, u64 n, u64 offset = 0) {
  const auto in = trial.input<T>(n, {}, offset);
  const auto out = trial.outputs<T>(1, tolerance<T>);
  return {.bytes = n * sizeof(T),
          .ptxx = [=](Stream& stream) { reduce(stream, in, out.ours); },
          .peer = peers::sum(in, out.theirs)};
}

template <class T>
Comparison scan_of(Trial& trial, u64 n, u64 offset = 0) {
  const auto in = trial.input<T>(n, {}, offset);
  const auto out = trial.outputs<T>(n, tolerance<T>, offset);
  return {.bytes = 2 * n * sizeof(T),
          .ptxx = [=](Stream& stream) { inclusive_scan(stream, in, out.ours); },
          .peer = peers::inclusive_sum(in, out.theirs)};
}

using Make = Comparison (*)(Trial&, u64, u64);

template <class T>
void add_rows(std::string_view family, Make make, const std::map<u64, double>& targets, u64 offset = 0) {
  for (const auto& [size, ratio] : targets) {
    add_row(row_name<T>(family, size, offset), [=, n = size, target = ratio](Trial& trial) {
      Comparison comparison = make(trial, n, offset);
      comparison.target = target;
      trial.compare(comparison);
    });
  }
}

// Sizes that no tuning has seen.
template <class T>
void add_other_rows(std::string_view family, Make make) {
  add_rows<T>(family, make, {{10, 0}, {5'003, 0}, {300'007, 0}, {3'000'017, 0}, {20'000'003, 0}, {150'000'001, 0}});
  add_rows<T>(family, make, {{150'000'001, 0}}, 1);
}

template <class T>
void add_other_rows() {
  add_other_rows<T>("transform", transform_of<T>);
  add_other_rows<T>("reduce", sum_of<T>);
  add_other_rows<T>("scan", scan_of<T>);
}

void add_headline_rows() {
  add_row("transform/u32/2^28/against copy", [](Trial& trial) {
    const auto in = trial.input<u32>(large);
    const auto out = trial.outputs<u32>(large);
    trial.compare({.bytes = 8 * large,
                   .target = 0.98,
                   .ptxx = [=](Stream& stream) { transform(stream, in, out.ours, [](Value<u32> x) { return x; }); },
                   .peer = peers::copy(in, out.theirs)});
  });
  add_rows<u32>("reduce", sum_of<u32>, {{1 << 16, 1.7}, {1 << 20, 1.4}, {large, 1.0}});
  add_rows<u32>("scan", scan_of<u32>, {{1 << 16, 1.8}, {1 << 20, 1.6}, {large, 1.18}});
  add_rows<u8>("scan", scan_of<u8>, {{large, 2.2}});
}

// The other forms that users call.
void add_form_rows(u64 n) {
  const auto add = [](Value<u32> a, Value<u32> b) { return a + b; };
  add_row(row_name<u32>("reduce", n) + "/lambda", [=](Trial& trial) {
    const auto in = trial.input<u32>(n);
    const auto out = trial.outputs<u32>(1);
    trial.compare({.bytes = 4 * n,
                   .ptxx = [=](Stream& stream) { reduce(stream, in, out.ours, add, 0); },
                   .peer = peers::sum(in, out.theirs)});
  });
  add_row(row_name<u32>("scan", n) + "/exclusive lambda", [=](Trial& trial) {
    const auto in = trial.input<u32>(n);
    const auto out = trial.outputs<u32>(n);
    trial.compare({.bytes = 8 * n,
                   .ptxx = [=](Stream& stream) { exclusive_scan(stream, in, out.ours, add, 0); },
                   .peer = peers::exclusive_sum(in, out.theirs)});
  });
  add_row(row_name<f32>("transform", n) + "/two inputs", [=](Trial& trial) {
    const auto a = trial.input<f32>(n);
    const auto b = trial.input<f32>(n);
    const auto out = trial.outputs<f32>(n);
    trial.compare({.bytes = 12 * n,
                   .ptxx = [=](Stream& stream) { transform(stream, a, b, out.ours, ops::plus); },
                   .peer = peers::transform(a, b, out.theirs)});
  });
}

template <class T, class Tuning>
void add_core_sweep(std::string_view family, Make make, u64 n, const Named<Tuning>& tunings) {
  add_tuning_sweep(row_name<T>(family, n), [=](Trial& trial) { return make(trial, n, 0); }, tunings);
}

void add_sweeps() {
  Named<TransformTuning> transforms;
  Named<ReduceTuning> reductions;
  Named<ScanTuning> waves;
  Named<ScanTuning> pipelines;
  for (const u32 threads : {128U, 256U, 512U, 1024U}) {
    for (const u32 rows : {1U, 2U, 4U, 8U}) {
      const std::string shape = fmt::format("{} x {}", threads, rows);
      transforms.push_back({shape, {threads, rows}});
      reductions.push_back({shape, {threads, rows, 1024 / threads}});
      waves.push_back({shape, {threads, rows, 1, 16}});
      for (const u32 resident : {512U, 768U, 1024U}) {
        if (resident % threads != 0 || threads * rows < 512 || resident * rows > 6144) continue;
        pipelines.push_back({fmt::format("{}, {} resident", shape, resident), {threads, rows, resident / threads, 0}});
      }
    }
  }
  for (const u64 n : {u64{1} << 16, u64{1} << 20, large}) {
    add_core_sweep<u32>("transform", transform_of<u32>, n, transforms);
    add_core_sweep<u32>("reduce", sum_of<u32>, n, reductions);
    add_core_sweep<u32>("scan", scan_of<u32>, n, n == large ? pipelines : waves);
  }
  Named<ScanTuning> middling = pipelines;
  middling.insert(middling.end(), waves.begin(), waves.end());
  add_core_sweep<u32>("scan", scan_of<u32>, 3'000'017, middling);
  add_core_sweep<u8>("scan", scan_of<u8>, large, pipelines);
  add_core_sweep<u64>("scan", scan_of<u64>, large / 2, pipelines);
}

const Rows core_rows{[] {
  add_headline_rows();
  add_other_rows<u8>();
  add_other_rows<u32>();
  add_other_rows<u64>();
  add_other_rows<f32>();
  add_form_rows(5'003);
  add_form_rows(150'000'001);
  add_sweeps();
}};

}  // namespace
}  // namespace ptxx::bench
