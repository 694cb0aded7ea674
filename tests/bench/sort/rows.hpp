// One sort beside CUB's.
#pragma once

#include <ptxx/algorithms/sort/radix_sort.hpp>

#include "bench/harness.hpp"

namespace ptxx::bench {

// A sort may take a further 35% of its input.
inline constexpr double sort_scratch_share = 0.4;

struct SortRow {
  u64 count;
  peers::Pattern pattern{};
  double target = 0;
  peers::Bits bits{};
  u64 offset = 0;
};

// `Value` is `void` for keys alone.
template <class Key, class Value>
Comparison sort_comparison(Trial& trial, const SortRow& row) {
  const Span<Key> keys = trial.input<Key>(row.count, row.pattern, row.offset);
  const Outputs<Key> out = trial.outputs<Key>(row.count, 0, row.offset);
  const SortOptions options{row.bits.begin, row.bits.end != 0 ? row.bits.end : static_cast<int>(8 * sizeof(Key))};
  Comparison comparison{.bytes = 2 * keys.size_bytes(), .target = row.target, .scratch_share = sort_scratch_share};
  if constexpr (std::is_void_v<Value>) {
    comparison.ptxx = [=](Stream& stream) { radix_sort(stream, keys, out.ours, options); };
    comparison.peer = peers::radix_sort(keys, out.theirs, row.bits);
  } else {
    const Span<Value> values = trial.input<Value>(row.count, {}, row.offset);
    const Outputs<Value> out_values = trial.outputs<Value>(row.count, 0, row.offset);
    comparison.bytes += 2 * values.size_bytes();
    comparison.ptxx = [=](Stream& stream) {
      radix_sort_pairs(stream, keys, values, out.ours, out_values.ours, options);
    };
    comparison.peer = peers::radix_sort_pairs(keys, values, out.theirs, out_values.theirs, row.bits);
  }
  return comparison;
}

template <class Key, class Value>
std::string row_name(const SortRow& row, const std::string& what) {
  std::string types{name_of(scalar_of<Key>)};
  if constexpr (!std::is_void_v<Value>) { types += fmt::format("+{}", name_of(scalar_of<Value>)); }
  return fmt::format("sort/{}/{}/{}", types, what.empty() ? peers::name_of(row.pattern.distribution) : what,
                     size_name(row.count));
}

}  // namespace ptxx::bench
