#include "sort_case.hpp"

#include <fmt/core.h>

namespace ptxx::inline testing {
namespace {

// One column of a sort, in memory with a margin on each side that must not change.
class GuardedColumn {
 public:
  GuardedColumn(const Stream& stream, Layout element, const std::vector<u8>& data, u32 offset, Placement placement)
      : stream_(stream),
        element_(element),
        data_(data),
        start_(margin + offset * element.size()),
        placement_(placement) {
    first_ = stream.upload(framed(data));
    second_ = stream.upload(framed(std::vector<u8>(data.size(), filler)));
  }

  [[nodiscard]] algorithms::SortColumn column() const {
    if (placement_ == Placement::out_of_place) return {view(first_), view(second_)};
    if (placement_ == Placement::in_place) return {view(first_), view(first_)};
    return {view(first_), view(first_), view(second_)};
  }

  // The order may be shorter than the data, whose other elements stay as they were.
  void check(const std::vector<u32>& order, bool flipped) const {
    const bool in_second = flipped || placement_ == Placement::out_of_place;
    std::vector<u8> expected = in_second ? std::vector<u8>(data_.size(), filler) : data_;
    std::ranges::copy(reordered(data_, element_.size(), order), expected.begin());
    const std::vector<u8> found = stream_.download(in_second ? second_ : first_);
    REQUIRE(first_difference(found, framed(expected), element_.size()) == -1);

    const std::vector<u8> other = stream_.download(in_second ? first_ : second_);
    const auto begin = other.begin() + static_cast<std::ptrdiff_t>(start_);
    const std::vector<u8> middle(begin, begin + static_cast<std::ptrdiff_t>(data_.size()));
    REQUIRE(first_difference(other, framed(placement_ == Placement::out_of_place ? data_ : middle), 1) == -1);
  }

 private:
  static constexpr u8 filler = 0xa5;
  static constexpr std::size_t margin = 64;

  [[nodiscard]] std::vector<u8> framed(const std::vector<u8>& middle) const {
    std::vector<u8> bytes(start_ + middle.size() + margin, filler);
    std::ranges::copy(middle, bytes.data() + start_);
    return bytes;
  }
  [[nodiscard]] algorithms::View view(const Buffer<u8>& memory) const {
    return algorithms::View::of_memory(element_, memory.subspan(start_, data_.size()));
  }

  Stream stream_;
  Layout element_;
  std::vector<u8> data_;
  std::size_t start_;
  Placement placement_;
  Buffer<u8> first_;
  Buffer<u8> second_;
};

}  // namespace

void check_sort(const SortCase& test, const Device& device) {
  INFO(
      fmt::format("{} {} keys of spread {} with {}-byte values, bits {} to {}, descending {}, placement {}, offsets {} "
                  "and {}, cut to {}",
                  test.count, name_of(test.key), static_cast<int>(test.spread), test.value_bytes,
                  test.options.begin_bit.value, test.options.end_bit.value_or(-1), test.options.descending,
                  static_cast<int>(test.placement), test.key_offset, test.value_offset, test.cut_to));
  const Stream stream{device};
  KeyBits keys = test.keys;
  if (keys.empty()) keys = make_keys(test.key, test.spread, test.count, test.count + test.value_bytes);
  for (u64& key : keys) key &= ~u64{0} >> (64 - 8 * size_of(test.key));
  std::vector<GuardedColumn> data;
  data.emplace_back(stream, test.key, packed_keys(test.key, keys), test.key_offset, test.placement);
  if (test.value_bytes != 0) {
    data.emplace_back(stream, Layout::opaque(test.value_bytes, 1),
                      random_bits_vector<u8>(keys.size() * test.value_bytes, 1), test.value_offset, test.placement);
  }
  std::vector<algorithms::SortColumn> columns;
  columns.reserve(data.size());
  for (const GuardedColumn& column : data) columns.push_back(column.column());
  const Buffer<i64> cut = stream.upload(std::vector{test.cut_to});
  if (test.cut_to >= 0) {
    columns.front().in = algorithms::View::first(columns.front().in, algorithms::view_of(cut));
    keys.resize(std::min(keys.size(), static_cast<std::size_t>(test.cut_to)));
  }

  const bool flipped = algorithms::radix_sort(stream, "radix_sort", columns, test.options);
  const std::vector<u32> order = stable_order(test.key, keys, test.options);
  for (const GuardedColumn& column : data) column.check(order, flipped);
}

SortTuning tiny_tuning(SortStrategy strategy) {
  return {.strategy = strategy,
          .sample = {64, 3},
          .group = {64, 4},
          .finish = {64, 5},
          .large_finish = {64, 7},
          .scatter = {64, 3},
          .digit_bits = 6,
          .bucket_bits = strategy == SortStrategy::ranks ? 6U : 4U,
          .fan_out = strategy == SortStrategy::one_launch ? 9U : 4U,
          .samples_per_bucket = 20,
          .counter_copies = 4};
}

std::vector<std::size_t> tuning_thresholds(const DeviceProperties& device, SortShape shape, std::size_t largest) {
  const auto summary = [&](std::size_t count) {
    shape.count = count;
    const SortTuning tuning = sort_tuning(device, shape);
    return std::tuple{tuning.strategy, tuning.finish.threads, tuning.finish.items, tuning.group.items,
                      tuning.bucket_bits};
  };
  std::vector<std::size_t> found;
  for (std::size_t low = 1; summary(low) != summary(largest);) {
    std::size_t high = largest;
    while (high - low > 1) (summary((low + high) / 2) == summary(low) ? low : high) = (low + high) / 2;
    found.push_back(low = high);
  }
  return found;
}

std::size_t tiny_length(SortStrategy strategy) {
  return std::array<std::size_t, 4>{241, 1501, 3001, 1001}.at(static_cast<std::size_t>(strategy));
}

}  // namespace ptxx::inline testing
