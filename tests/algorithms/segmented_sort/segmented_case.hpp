// Runs a segmented sort whose types are chosen at run time, and compares each segment with `std::stable_sort`.
#pragma once

#include <ptxx/algorithms/segmented_sort/segmented_sort.hpp>

#include "algorithms/segmented/shapes.hpp"
#include "support/device.hpp"
#include "support/errors.hpp"
#include "support/sort_keys.hpp"

namespace ptxx::inline testing {

enum class Where : u8 { out_of_place, in_place, double_buffer };

struct SegmentedCase {
  Scalar key = Scalar::u32;
  /// Zero for no values.
  u32 value_bytes = 0;
  Spread spread = Spread::uniform;
  SortOptions options{};
  Where where = Where::out_of_place;
};

/// Blocks so small that a few thousand keys go through every step, and through several levels of splitting.
inline constexpr SegmentedSortTuning tiny_segmented_tuning{.longest_tiny = 32,
                                                           .classify = {64, 2},
                                                           .whole = {SortBlock{32, 3}, {32, 5}, {64, 5}, {64, 7}},
                                                           .split = {64, 3},
                                                           .digit_bits = 4,
                                                           .chunks_per_block = 1};

/// The same, but it ranks up to 192 keys.
inline SegmentedSortTuning ranking_segmented_tuning() {
  SegmentedSortTuning tuning = tiny_segmented_tuning;
  tuning.ranks = {64, 3, 6};
  return tuning;
}

/// The positions of the keys, after each segment's have been put in order.
inline std::vector<u32> segmented_order(Scalar type, const KeyBits& keys, const HostSegments& segments,
                                        const SortOptions& options = {}) {
  std::vector<u32> order(keys.size());
  std::iota(order.begin(), order.end(), 0U);
  for (std::size_t segment = 0; segment < segments.count(); ++segment) {
    const i32 begin = segments.begins[segment];
    const i32 end = segments.ends[segment];
    if (end <= begin) continue;
    auto place = order.begin() + begin;
    for (const u32 index : stable_order(type, {keys.begin() + begin, keys.begin() + end}, options)) {
      *place++ = static_cast<u32>(begin) + index;
    }
  }
  return order;
}

/// One column of a sort, one element past an aligned address, with margins that must not change.
class MarginedColumn {
 public:
  MarginedColumn(const Stream& stream, Layout element, const std::vector<u8>& data, Where where)
      : element_(element),
        data_(data),
        where_(where),
        first_(stream, data, element.size()),
        second_(stream, data.size(), element.size()) {}

  [[nodiscard]] algorithms::SortColumn column() const {
    const algorithms::View first = algorithms::View::of_memory(element_, first_.span());
    const algorithms::View second = algorithms::View::of_memory(element_, second_.span());
    if (where_ == Where::double_buffer) return {first, first, second};
    return {first, where_ == Where::in_place ? first : second, std::nullopt};
  }

  void check(const std::vector<u32>& order) const {
    const std::vector<u8> first = first_.download();
    const std::vector<u8> second = second_.download();
    const bool is_apart = where_ == Where::out_of_place;
    const u32 size = element_.size();
    REQUIRE(first_difference(is_apart ? second : first, reordered(data_, size, order), size) == -1);
    if (is_apart) REQUIRE(first_difference(first, data_, size) == -1);
  }

 private:
  Layout element_;
  std::vector<u8> data_;
  Where where_;
  Margined<u8> first_;
  Margined<u8> second_;
};

inline void check_segmented_sort(const SegmentedCase& test, const HostSegments& segments) {
  CAPTURE(segments.name, name_of(test.key), test.value_bytes, test.spread, test.options.begin_bit.value,
          test.options.descending, test.where);
  const Stream stream{test_device()};
  const KeyBits keys = make_keys(test.key, test.spread, segments.data_size, segments.data_size + test.value_bytes);
  std::vector<MarginedColumn> data;
  data.emplace_back(stream, test.key, packed_keys(test.key, keys), test.where);
  if (test.value_bytes != 0) {
    data.emplace_back(stream, Layout::opaque(test.value_bytes, 1),
                      random_bits_vector<u8>(keys.size() * test.value_bytes, 1), test.where);
  }
  std::vector<algorithms::SortColumn> columns;
  columns.reserve(data.size());
  for (const MarginedColumn& column : data) columns.push_back(column.column());
  const UploadedSegments uploaded{stream, segments};
  algorithms::segmented_sort(stream, "segmented_sort", columns, uploaded, test.options);
  const std::vector<u32> order = segmented_order(test.key, keys, segments, test.options);
  for (const MarginedColumn& column : data) column.check(order);
}

}  // namespace ptxx::inline testing
