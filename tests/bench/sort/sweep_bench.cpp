// Varies one part of the usual tuning at a time.
#include <ptxx/algorithms/base/tuning.hpp>

#include "rows.hpp"

namespace ptxx::bench {
namespace {

struct Changes {
  std::vector<SortBlock> group{};
  std::vector<SortBlock> finish{};
  std::vector<SortBlock> sample{};
  std::vector<SortBlock> scatter{};
  std::vector<u32> fan_out{};
  std::vector<u32> samples_per_bucket{};
  std::vector<u32> counter_copies{};
  std::vector<u32> bucket_bits{};
  std::vector<u32> even_load{};
  std::vector<u32> uneven_load{};
};

std::string described(u32 number) { return std::to_string(number); }
std::string described(const SortBlock& block) {
  return fmt::format("{}x{}/{}", block.threads, block.items, block.per_multiprocessor);
}

std::vector<Variant> variants_of(const SortTuning& usual, const Changes& changes, const Work& call) {
  std::vector<Variant> variants{{"usual", call}};
  const auto vary = [&]<class T>(const char* name, T SortTuning::* member, const std::vector<T>& values) {
    for (const T& value : values) {
      SortTuning tuning = usual;
      tuning.*member = value;
      variants.push_back(
          {fmt::format("{} {} for {}", name, described(value), described(usual.*member)), [=](Stream& stream) {
             const WithTuning chosen{tuning};
             call(stream);
           }});
    }
  };
  vary("group", &SortTuning::group, changes.group);
  vary("finish", &SortTuning::finish, changes.finish);
  vary("sample", &SortTuning::sample, changes.sample);
  vary("scatter", &SortTuning::scatter, changes.scatter);
  vary("fan_out", &SortTuning::fan_out, changes.fan_out);
  vary("samples_per_bucket", &SortTuning::samples_per_bucket, changes.samples_per_bucket);
  vary("counter_copies", &SortTuning::counter_copies, changes.counter_copies);
  vary("bucket_bits", &SortTuning::bucket_bits, changes.bucket_bits);
  vary("even_load", &SortTuning::even_load, changes.even_load);
  vary("uneven_load", &SortTuning::uneven_load, changes.uneven_load);
  return variants;
}

template <class Key, class Value = void>
void add_sort_sweep(const SortRow& row, const Changes& changes) {
  const auto bits =
      static_cast<u32>(row.bits.end != 0 ? row.bits.end - row.bits.begin : 8 * static_cast<int>(sizeof(Key)));
  add_sweep(row_name<Key, Value>(row, fmt::format("{} bits, {}", bits, peers::name_of(row.pattern.distribution))),
            [=](Trial& trial) {
              SortShape shape{row.count, sizeof(Key), 0, bits, is_float(scalar_of<Key>)};
              if constexpr (!std::is_void_v<Value>) { shape.value_bytes = sizeof(Value); }
              const Comparison comparison = sort_comparison<Key, Value>(trial, row);
              trial.sweep(
                  variants_of(sort_tuning(trial.stream().device().properties(), shape), changes, comparison.ptxx),
                  comparison);
            });
}

const Rows sort_sweeps{[] {
  constexpr u64 large = 1 << 28;
  add_sort_sweep<u32>({1 << 16}, {.finish = {{256, 13}}, .fan_out = {48, 64, 128}, .samples_per_bucket = {7}});
  add_sort_sweep<u32>({1 << 24},
                      {.group = {{512, 32, 2}}, .finish = {{256, 31, 4}, {256, 17, 5}}, .uneven_load = {69}});
  add_sort_sweep<u32, u32>(
      {1 << 24}, {.group = {{256, 16, 4}, {512, 16, 2}, {256, 24, 3}}, .finish = {{256, 21, 4}, {384, 19, 3}}});
  add_sort_sweep<u64>({1 << 24},
                      {.group = {{256, 16, 4}, {512, 16, 2}}, .finish = {{256, 21, 3}}, .counter_copies = {8}});
  add_sort_sweep<u64>({large}, {.group = {{512, 16, 2}, {384, 28, 2}}, .counter_copies = {8}});
  add_sort_sweep<u64, u32>({.count = large, .bits = {0, 16}}, {.scatter = {{512, 16, 2}, {256, 32, 2}}});
  const Changes scatters{
      .scatter = {{512, 20, 2}, {256, 32, 3}, {512, 32, 1}, {768, 24, 1}, {1024, 20, 1}, {384, 22, 3}, {384, 28, 2}}};
  add_sort_sweep<u16, u32>({large}, scatters);
  add_sort_sweep<f16, u32>({large, {Distribution::normal}}, scatters);
}};

}  // namespace
}  // namespace ptxx::bench
