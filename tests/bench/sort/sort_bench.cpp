#include "rows.hpp"

namespace ptxx::bench {
namespace {

template <class Key, class Value = void>
void add_sort(const SortRow& row, const std::string& what = {}) {
  add_row(row_name<Key, Value>(row, what),
          [row](Trial& trial) { trial.compare(sort_comparison<Key, Value>(trial, row)); });
}

// Every distribution at four sizes, with the targets for uniform keys, and uniform keys at sizes in between.
template <class Key, class Value = void>
void add_sorts(const std::array<double, 4>& targets) {
  for (std::size_t index = 0; index < targets.size(); ++index) {
    for (const Distribution distribution : peers::sort_distributions) {
      const bool is_headline = distribution == Distribution::uniform;
      add_sort<Key, Value>({u64{1} << (16 + 4 * index), {distribution}, is_headline ? targets.at(index) : 0});
    }
  }
  for (const u64 count :
       {10U, 1'000U, 9'000U, 20'000U, 200'000U, 500'000U, 1'200'000U, 4'000'000U, 50'000'000U, 600'000'000U}) {
    add_sort<Key, Value>({count});
  }
}

void add_other_sorts() {
  add_sort<u32>({1 << 13, {}, 3.5});
  add_sort<u32>({1'000'000'000});
  for (const u64 count : {1U << 13, 1U << 16, 1U << 18, 1U << 20, 1U << 24, 1U << 28}) {
    add_sort<f32>({count, {Distribution::normal}});
    add_sort<f64>({count, {Distribution::normal}});
    add_sort<f32, u32>({count, {Distribution::normal}});
    add_sort<u8>({count});
    add_sort<u16>({count});
    add_sort<u16, u32>({count});
    add_sort<u32, u64>({count});
    add_sort<u64, u64>({count});
    add_sort<u32>({count, {Distribution::few_distinct, 0, count / 4096}}, "4096 of each");
    add_sort<u32, u32>({count, {Distribution::few_distinct, 0, count / 4096}}, "4096 of each");
    add_sort<u32>({count, {Distribution::few_distinct, 0, count / 100}}, "100 of each");
    add_sort<u64, u32>({count, {Distribution::few_distinct, 0, count / 100}}, "100 of each");
    add_sort<u32>({.count = count, .offset = 1}, "unaligned");
    for (const int bits : {8, 16, 24}) {
      add_sort<u32>({.count = count, .bits = {4, 4 + bits}}, fmt::format("{} bits", bits));
      add_sort<u64, u32>({.count = count, .bits = {4, 4 + bits}}, fmt::format("{} bits", bits));
    }
  }
}

// The other ways to call a sort, against the same peer.
void add_interface_rows(u64 count) {
  for (const bool double_buffered : {false, true}) {
    add_row(row_name<u32, void>({count}, double_buffered ? "double buffer" : "in place"), [=](Trial& trial) {
      const Span<u32> keys = trial.input<u32>(count);
      const Outputs<u32> out = trial.outputs<u32>(count);
      const Span<u32> alternate = trial.allocate<u32>(count);
      trial.compare({.bytes = 2 * keys.size_bytes(),
                     .ptxx =
                         [=](Stream& stream) {
                           double_buffered ? radix_sort(stream, DoubleBuffer<u32>{out.ours, alternate})
                                           : radix_sort(stream, out.ours);
                         },
                     .peer = peers::radix_sort(keys, out.theirs),
                     .reset = [=](Stream& stream) { stream.copy(keys, out.ours); },
                     .scratch_share = sort_scratch_share});
    });
  }
  add_row(row_name<u32, void>({count}, "argsort"), [=](Trial& trial) {
    const Span<u32> keys = trial.input<u32>(count);
    const Span<u32> positions = trial.input<u32>(count, {Distribution::counting});
    const Outputs<u32> indices = trial.outputs<u32>(count);
    // The peer's sorted keys are scratch too.
    trial.compare({.bytes = 2 * keys.size_bytes(),
                   .ptxx = [=](Stream& stream) { argsort(stream, keys, indices.ours); },
                   .peer = peers::radix_sort_pairs(keys, positions, trial.allocate<u32>(count), indices.theirs),
                   .scratch_share = sort_scratch_share + 0.5});
  });
}

const Rows sort_rows{[] {
  for (const u64 count : {1U << 16, 1U << 24, 1U << 28}) { add_interface_rows(count); }
  add_sorts<u32>({3.5, 2.2, 2.1, 2.25});
  add_sorts<u64>({4, 3, 3, 3});
  add_sorts<u32, u32>({3, 1.8, 0, 1.65});
  add_sorts<u64, u32>({3.5, 2.5, 0, 3});
  add_other_sorts();
}};

}  // namespace
}  // namespace ptxx::bench
