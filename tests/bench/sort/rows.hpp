// One sort beside CUB's.
#pragma once

#include <ptxx/algorithms/sort/radix_sort.hpp>
#include <ptxx/algorithms/transform/transform.hpp>

#include "bench/harness.hpp"
#include "bench/peers/half_sort.hpp"

namespace ptxx::bench {

// A sort may take a further 35% of its input.
inline constexpr double sort_scratch_share = 0.4;

// Each is timed against the same peer. Only `u32` keys alone have a descending one, or a view.
enum class SortForm : u8 { out_of_place, in_place, double_buffer, descending, view, argsort };

inline constexpr std::array<const char*, 6> sort_form_names{"out of place", "in place", "double buffer",
                                                            "descending",   "view",     "argsort"};

struct SortRow {
  u64 count;
  peers::Pattern pattern{};
  double target = 0;
  peers::Bits bits{};
  u64 offset = 0;
  SortForm form = SortForm::out_of_place;
};

template <class T>
inline constexpr bool is_half = std::same_as<T, f16> || std::same_as<T, bf16>;

template <class T>
inline constexpr auto half_format = std::same_as<T, f16> ? peers::HalfFormat::f16 : peers::HalfFormat::bf16;

// Halves are rounded from floats, since the peer orders NaNs in another way.
template <class T>
Span<T> sort_input(Trial& trial, const SortRow& row, peers::Pattern pattern) {
  const Span<T> input = trial.input<T>(row.count, pattern, row.offset);
  if constexpr (is_half<T>) {
    if (pattern.distribution != Distribution::normal) pattern.range = 60'000;
    const Buffer<f32> floats = trial.stream().allocate<f32>(row.count);
    peers::generate(trial.stream().get(), floats, pattern);
    transform(trial.stream(), floats, input, [](Value<f32> item) { return convert<T>(item); });
  }
  return input;
}

// One column of a sort that is called in place or not.
template <class T>
struct TimedColumn {
  TimedColumn(Trial& trial, const SortRow& row, const peers::Pattern& pattern)
      : in(sort_input<T>(trial, row, pattern)),
        out(trial.outputs<T>(row.count, 0, row.offset)),
        alternate(trial.allocate<T>(row.form == SortForm::double_buffer ? row.count : 0)),
        is_in_place(row.form == SortForm::in_place || row.form == SortForm::double_buffer) {}

  [[nodiscard]] Span<T> source() const { return is_in_place ? out.ours : in; }
  [[nodiscard]] DoubleBuffer<T> halves() const { return {out.ours, alternate}; }
  void reset(Stream& stream) const {
    if (is_in_place) stream.copy(in, out.ours);
  }

  Span<T> in;
  Outputs<T> out;
  Span<T> alternate;
  bool is_in_place;
};

template <class Key>
SortOptions options_of(const SortRow& row) {
  return {row.bits.begin, row.bits.end != 0 ? row.bits.end : static_cast<int>(8 * sizeof(Key)),
          row.form == SortForm::descending};
}

template <class Key>
Comparison keys_comparison(Trial& trial, const SortRow& row) {
  const TimedColumn<Key> keys{trial, row, row.pattern};
  const auto call = [=, options = options_of<Key>(row)](Stream& stream) {
    if (row.form == SortForm::double_buffer) return radix_sort(stream, keys.halves(), options);
    if constexpr (std::same_as<Key, u32>) {
      const auto lazy = mapped(keys.in, [](Value<u32> key) { return key; });
      if (row.form == SortForm::view) return radix_sort(stream, lazy, keys.out.ours, options);
    }
    radix_sort(stream, keys.source(), keys.out.ours, options);
  };
  const auto peer = [&](peers::Array in, peers::Array out) {
    if (is_half<Key>) return peers::radix_sort_halves(half_format<Key>, in, out, row.bits);
    return (row.form == SortForm::descending ? peers::radix_sort_descending : peers::radix_sort)(in, out, row.bits);
  };
  return {.bytes = 2 * keys.in.size_bytes(),
          .target = row.target,
          .ptxx = call,
          .peer = peer(keys.in, keys.out.theirs),
          .reset = [=](Stream& stream) { keys.reset(stream); },
          .scratch_share = sort_scratch_share};
}

template <class Key, class Value>
Comparison pairs_comparison(Trial& trial, const SortRow& row) {
  const TimedColumn<Key> keys{trial, row, row.pattern};
  const TimedColumn<Value> values{trial, row, {}};
  const auto call = [=, options = options_of<Key>(row)](Stream& stream) {
    if (row.form == SortForm::double_buffer) return radix_sort_pairs(stream, keys.halves(), values.halves(), options);
    radix_sort_pairs(stream, keys.source(), values.source(), keys.out.ours, values.out.ours, options);
  };
  const auto reset = [=](Stream& stream) {
    keys.reset(stream);
    values.reset(stream);
  };
  return {.bytes = 2 * (keys.in.size_bytes() + values.in.size_bytes()),
          .target = row.target,
          .ptxx = call,
          .peer = is_half<Key>
                      ? peers::radix_sort_half_pairs(half_format<Key>, keys.in, values.in, keys.out.theirs,
                                                     values.out.theirs, row.bits)
                      : peers::radix_sort_pairs(keys.in, values.in, keys.out.theirs, values.out.theirs, row.bits),
          .reset = reset,
          .scratch_share = sort_scratch_share};
}

template <class Key>
Comparison argsort_comparison(Trial& trial, const SortRow& row) {
  const Span<Key> keys = trial.input<Key>(row.count, row.pattern, row.offset);
  const Span<u32> positions = trial.input<u32>(row.count, {Distribution::counting});
  const Outputs<u32> indices = trial.outputs<u32>(row.count);
  // The peer's sorted keys are scratch too.
  constexpr double keys_share = sizeof(Key) / double{sizeof(Key) + sizeof(u32)};
  return {.bytes = keys.size_bytes() + positions.size_bytes(),
          .ptxx = [=](Stream& stream) { argsort(stream, keys, indices.ours); },
          .peer = peers::radix_sort_pairs(keys, positions, trial.allocate<Key>(row.count), indices.theirs),
          .scratch_share = sort_scratch_share + keys_share};
}

// `Value` is `void` for keys alone.
template <class Key, class Value>
Comparison sort_comparison(Trial& trial, const SortRow& row) {
  if constexpr (std::is_void_v<Value>) {
    return row.form == SortForm::argsort ? argsort_comparison<Key>(trial, row) : keys_comparison<Key>(trial, row);
  } else {
    return pairs_comparison<Key, Value>(trial, row);
  }
}

template <class Key, class Value>
std::string types_name() {
  std::string types{name_of(scalar_of<Key>)};
  if constexpr (!std::is_void_v<Value>) { types += fmt::format("+{}", name_of(scalar_of<Value>)); }
  return types;
}

template <class Key, class Value>
std::string row_name(const SortRow& row, const std::string& what) {
  return fmt::format("sort/{}/{}/{}", types_name<Key, Value>(),
                     what.empty() ? peers::name_of(row.pattern.distribution) : what, size_name(row.count));
}

}  // namespace ptxx::bench
