#include "bench/wide.hpp"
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
      const bool is_narrow = std::is_void_v<Value> && sizeof(Key) == 8 && distribution == Distribution::small;
      const bool is_headline = distribution == Distribution::uniform || (is_narrow && index + 1 == targets.size());
      add_sort<Key, Value>({u64{1} << (16 + 4 * index), {distribution}, is_headline ? targets.at(index) : 0});
    }
  }
  for (const u64 count :
       {10U, 1'000U, 4'800U, 9'000U, 20'000U, 200'000U, 500'000U, 1'200'000U, 4'000'000U, 50'000'000U, 600'000'000U}) {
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
    add_sort<f16>({count, {Distribution::normal}});
    add_sort<bf16>({count, {Distribution::normal}});
    add_sort<f16, u32>({count, {Distribution::normal}});
    add_sort<bf16, u32>({count, {Distribution::normal}});
    add_sort<f16, u32>({count});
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
    for (const int bits : {8, 11, 16, 20, 24}) {
      add_sort<u32>({.count = count, .bits = {4, 4 + bits}}, fmt::format("{} bits", bits));
      add_sort<u64, u32>({.count = count, .bits = {4, 4 + bits}}, fmt::format("{} bits", bits));
    }
  }
}

// Buckets of a few codes are the hardest for a sort that samples.
void add_repeated_keys() {
  for (const u64 count : {250'000U, 1U << 20, 2'000'000U, 2'500'000U, 1U << 26}) {
    for (const u64 copies : {10U, 30U, 100U, 400U, 1500U, 6000U}) {
      const SortRow row{count, {Distribution::few_distinct, 0, count / copies}};
      add_sort<u32, u32>(row, fmt::format("{} of each", copies));
      add_sort<f32, u32>(row, fmt::format("{} of each", copies));
    }
    add_sort<u32, u32>({count, {Distribution::few_distinct, 0, count / 100}, 0, {8, 32}}, "100 of each, 24 bits");
  }
  add_sort<u32, u32>({2'250'000, {Distribution::periodic}});
  add_sort<u16, u32>({40'000'000, {Distribution::periodic}});
  for (const u64 count : {25'000'000U, 400'000'000U}) {
    add_sort<f16>({count, {Distribution::reversed}});
    add_sort<u16, u32>({count, {Distribution::sorted}});
    add_sort<u32, u64>({count, {Distribution::sorted}, 0, {12, 32}}, "sorted, 20 bits");
  }
  add_sort<u64, u32>({600'000, {Distribution::zipf}, 0, {0, 17}}, "Zipf, 17 bits");
}

// CUB sorts these in one block, with a pass for every few bits.
void add_short_sorts_by_few_bits() {
  for (const u64 count : {300U, 4'800U}) {
    for (const int bits : {4, 8, 10, 16}) {
      add_sort<u32>({.count = count, .bits = {0, bits}}, fmt::format("{} bits", bits));
      add_sort<u32>({.count = count, .bits = {0, bits}, .form = SortForm::in_place},
                    fmt::format("{} bits in place", bits));
    }
  }
}

void add_interface_rows() {
  for (const u64 count : {1U << 16, 1U << 24, 1U << 28}) {
    for (const SortForm form : {SortForm::in_place, SortForm::double_buffer, SortForm::argsort}) {
      add_sort<u32>({.count = count, .form = form}, sort_form_names.at(static_cast<std::size_t>(form)));
    }
  }
}

// Out of place, a draw may choose a range of bits.
template <class Key, class Value = void>
void add_wide_sorts(std::initializer_list<SortForm> forms) {
  constexpr int width = 8 * sizeof(Key);
  static constexpr std::array<peers::Bits, 5> ranges{{{}, {}, {}, {0, width / 4 + 1}, {width / 4, width - 1}}};
  constexpr u64 record_bytes = sizeof(Key) + (std::is_void_v<Value> ? 0 : sizeof(u64));
  for (const SortForm form : forms) {
    WideCase description{
        fmt::format("sort/{}/{}", types_name<Key, Value>(), sort_form_names.at(static_cast<std::size_t>(form))),
        4'000'000'000 / std::max<u64>(record_bytes, 4),
        {peers::sort_distributions.begin(), peers::sort_distributions.end()}};
    if (form == SortForm::out_of_place) description.choices = {"whole", "whole", "whole", "low bits", "high bits"};
    add_wide(description, [=](Trial& trial, const Draw& draw) {
      return sort_comparison<Key, Value>(trial,
                                         {draw.size, draw.pattern, 0, ranges.at(draw.choice), draw.offset, form});
    });
  }
}

void add_wide_sorts() {
  using enum SortForm;
  add_wide_sorts<u8>({out_of_place, in_place});
  add_wide_sorts<u16>({out_of_place, argsort});
  add_wide_sorts<u32>({out_of_place, in_place, double_buffer, descending, view, argsort});
  add_wide_sorts<u64>({out_of_place, double_buffer});
  add_wide_sorts<f16>({out_of_place});
  add_wide_sorts<bf16>({in_place});
  add_wide_sorts<f32>({out_of_place, argsort});
  add_wide_sorts<f64>({in_place});
  add_wide_sorts<u16, u32>({out_of_place});
  add_wide_sorts<f16, u32>({out_of_place});
  add_wide_sorts<bf16, u32>({in_place});
  add_wide_sorts<u32, u32>({out_of_place, in_place, double_buffer});
  add_wide_sorts<u32, u64>({out_of_place});
  add_wide_sorts<u64, u32>({out_of_place});
  add_wide_sorts<u64, u64>({in_place});
}

const Rows sort_rows{[] {
  add_wide_sorts();
  add_interface_rows();
  add_sorts<u32>({3.5, 2.2, 2.1, 2.25});
  add_sorts<u64>({4, 3, 3, 3});
  add_sorts<u32, u32>({3, 1.8, 0, 1.65});
  add_sorts<u64, u32>({3.5, 2.5, 0, 3});
  add_other_sorts();
  add_repeated_keys();
  add_short_sorts_by_few_bits();
}};

}  // namespace
}  // namespace ptxx::bench
