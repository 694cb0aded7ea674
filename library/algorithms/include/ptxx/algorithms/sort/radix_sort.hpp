// Stable sorts of scalar keys, alone or with values.
#pragma once

#include <ptxx/algorithms/base/views.hpp>
#include <ptxx/algorithms/sort/double_buffer.hpp>
#include <ptxx/algorithms/sort/tuning.hpp>
#include <ptxx/collectives/sort/key_order.hpp>

namespace ptxx {
namespace algorithms {

/// The keys or the values of a sort.
struct SortColumn {
  View in;
  View out;
  /// The other half of a double buffer.
  std::optional<View> alternate{};

  /// Writes the memory that it reads: all of it, or what `first` leaves.
  static SortColumn in_place(const View& data);
};

/// Sorts the keys, and the values if there is a second column. True if the result is in the alternates.
bool radix_sort(OnStream stream, std::string_view call, std::vector<SortColumn> columns, const SortOptions& options);

void argsort(OnStream stream, const View& keys, const View& indices, const SortOptions& options);

template <class R>
inline constexpr bool is_double_buffer = false;

template <class T>
inline constexpr bool is_double_buffer<DoubleBuffer<T>> = true;

template <class R>
inline constexpr bool is_sortable_in_place = OutputRange<R>;

template <class Source, class Count>
inline constexpr bool is_sortable_in_place<First<Source, Count>> = OutputRange<Source>;

/// What a sort can rearrange: an output, the `first` elements of one, or a `DoubleBuffer` that is not const.
template <class R>
concept SortedInPlace = is_sortable_in_place<std::remove_cvref_t<R>> || is_double_buffer<std::remove_reference_t<R>>;

/// Values in memory are only moved, so they may be of any trivially copyable type.
template <InputRange R>
View view_to_move(const R& range) {
  using T = RangeValue<R>;
  if constexpr (MemoryRange<R> && !ScalarType<T>) {
    static_assert(std::is_trivially_copyable_v<T>, "ptxx: a sort's values must be trivially copyable");
    return View::of_memory(Layout::opaque(sizeof(T), alignof(T)), range);
  } else {
    return view_of(range);
  }
}

template <SortedInPlace R>
SortColumn column_of(R& data) {
  if constexpr (is_double_buffer<R>) {
    return {view_to_move(data.current()), view_to_move(data.current()), view_to_move(data.alternate())};
  } else {
    return SortColumn::in_place(view_to_move(data));
  }
}

template <InputRange In, OutputRange Out>
SortColumn column_of(const In& in, const Out& out) {
  static_assert(std::same_as<RangeValue<In>, RangeValue<Out>>,
                "ptxx: a sort's output must have its input's element type; convert the input with mapped");
  return {view_to_move(in), view_to_move(out)};
}

template <class R>
void flip_if(bool flipped, R& data) {
  if constexpr (is_double_buffer<R>) {
    if (flipped) { data.flip(); }
  }
}

template <class Keys>
constexpr bool check_sort_keys() {
  static_assert(ScalarType<typename std::remove_cvref_t<Keys>::value_type>,
                "ptxx: the keys of a radix sort are scalars; write merge_sort for other types");
  return true;
}

}  // namespace algorithms

// NOLINTBEGIN(cppcoreguidelines-missing-std-forward): these take temporary views and mutable double buffers alike

/// Sorts in place. Equal keys keep their order, in both directions.
template <algorithms::SortedInPlace Keys>
void radix_sort(OnStream stream, Keys&& keys, const SortOptions& options = {}) {
  using namespace algorithms;
  static_assert(check_sort_keys<Keys>());
  flip_if(algorithms::radix_sort(stream, "radix_sort", {column_of(keys)}, options), keys);
}

/// Sorts into `out`, and leaves `in` as it is unless they are the same.
template <InputRange In, OutputRange Out>
void radix_sort(OnStream stream, const In& in, const Out& out, const SortOptions& options = {}) {
  using namespace algorithms;
  static_assert(check_sort_keys<In>());
  algorithms::radix_sort(stream, "radix_sort", {column_of(in, out)}, options);
}

/// Sorts the keys in place, and moves each value with its key.
template <algorithms::SortedInPlace Keys, algorithms::SortedInPlace Values>
void radix_sort_pairs(OnStream stream, Keys&& keys, Values&& values, const SortOptions& options = {}) {
  using namespace algorithms;
  static_assert(check_sort_keys<Keys>());
  const bool flipped =
      algorithms::radix_sort(stream, "radix_sort_pairs", {column_of(keys), column_of(values)}, options);
  flip_if(flipped, keys);
  flip_if(flipped, values);
}

// NOLINTEND(cppcoreguidelines-missing-std-forward)

/// The same into other memory.
template <InputRange Keys, InputRange Values, OutputRange OutKeys, OutputRange OutValues>
void radix_sort_pairs(OnStream stream, const Keys& keys, const Values& values, const OutKeys& out_keys,
                      const OutValues& out_values, const SortOptions& options = {}) {
  using namespace algorithms;
  static_assert(check_sort_keys<Keys>());
  algorithms::radix_sort(stream, "radix_sort_pairs", {column_of(keys, out_keys), column_of(values, out_values)},
                         options);
}

/// `indices[i]` becomes the position of the key that a sort would put in place `i`.
template <InputRange Keys, class Index>
void argsort(OnStream stream, const Keys& keys, const Span<Index>& indices, const SortOptions& options = {}) {
  static_assert(algorithms::check_sort_keys<Keys>());
  static_assert(std::integral<Index> && !std::is_const_v<Index> && !std::same_as<Index, bool>,
                "ptxx: argsort writes its indices as integers");
  algorithms::argsort(stream, algorithms::view_of(keys), algorithms::view_of(indices), options);
}

}  // namespace ptxx
