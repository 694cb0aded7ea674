#include <ptxx/collectives/arrange/exchange.hpp>
#include <ptxx/collectives/merge/merge_sort.hpp>
#include <ptxx/collectives/sort/digit_counters.hpp>
#include <ptxx/collectives/sort/radix_sort.hpp>
#include <ptxx/dsl.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace ptxx::collectives {
namespace {

using block::DigitCounters;
using block::striped_position;

constexpr u32 widest_digit = 8;

// The block's items in shared memory, in the order of their positions.
class Column {
 public:
  explicit Column(const Items& items)
      : rows_(static_cast<u32>(items.size())),
        memory_(shared(items.front().layout(), rows_ * declared_block_size("a block's sort"))) {
    for (u32 row = 0; row < rows_; ++row) { put(thread_index() * rows_ + row, items[row]); }
  }

  void put(const Value<u32>& position, const AnyValue& item) const { memory_[position] = item; }

  [[nodiscard]] Items striped() const {
    return gathered([&](u32 row) { return striped_position(rows_, row); });
  }
  [[nodiscard]] Items blocked() const {
    return gathered([&](u32 row) { return thread_index() * rows_ + row; });
  }

 private:
  template <class Position>
  [[nodiscard]] Items gathered(const Position& position_of) const {
    Items items;
    for (u32 row = 0; row < rows_; ++row) { items.emplace_back(memory_[position_of(row)]); }
    return items;
  }

  u32 rows_;
  AnyPointer memory_;
};

DigitCounters stable_counters(u32 digit_bits) {
  const DigitCounters::Shape shape{.digits = 1U << digit_bits};
  return {shared<u32>(DigitCounters::words_for(shape)), shape};
}

// The counters have been cleared before a barrier.
Items ranks_of(const Items& digits, const DigitCounters& counters) {
  for (const AnyValue& digit : digits) { counters.count(digit); }
  counters.scan();
  Items ranks;
  for (const AnyValue& digit : digits) { ranks.emplace_back(counters.place(digit)); }
  return ranks;
}

// As few passes as the block can count for, all of one width.
u32 digit_bits_for(u32 key_bits) {
  const u32 most =
      std::clamp<u32>(static_cast<u32>(std::bit_width(declared_block_size("a block's sort"))), 4, widest_digit);
  const u32 passes = (key_bits + most - 1) / most;
  return (key_bits + passes - 1) / passes;
}

void require_scalars(std::string_view call, const Items& keys) {
  if (keys.empty() || !keys.front().layout().is_scalar()) {
    throw_trace_error(fmt::format("{} needs at least one key a thread, and keys that are scalars", call));
  }
}

std::string call_name(Group group, std::string_view name) {
  return fmt::format("{}::{}", group == Group::warp ? "warp" : "block", name);
}

// A warp has too few keys to repay counting them, so it compares their codes.
std::vector<Items> sort_in_warp(const std::vector<Items>& lists, const KeyOrder& order) {
  const auto by_code = [&](const AnyValue& a, const AnyValue& b) -> Value<bool> {
    const AnyValue first = order.encode(a);
    return first < order.encode(b);
  };
  return merge_sort_items(Group::warp, lists, Comparator::over(by_code), {});
}

// Sorts each digit with its position below it, and sends the new position back there.
Items rank_in_warp(const Items& digits) {
  constexpr u32 position_bits = 32 - widest_digit;
  const auto rows = static_cast<u32>(digits.size());
  Items positions;
  Items words;
  for (u32 row = 0; row < rows; ++row) {
    positions.emplace_back(lane_index() * rows + row);
    words.emplace_back(digits[row] << position_bits | positions.back());
  }
  Items origins = warp::merge_sort(words);
  for (AnyValue& origin : origins) { origin = origin & ((1U << position_bits) - 1); }
  return warp::scatter(positions, origins);
}

}  // namespace

// Lowest digit first.
std::vector<Items> sort_items(Group group, const std::vector<Items>& lists, const SortOptions& options) {
  const std::string call = call_name(group, lists.size() == 1 ? "radix_sort" : "radix_sort_pairs");
  require_scalars(call, lists.front());
  if (lists.front().size() != lists.back().size()) {
    throw_trace_error(fmt::format("{}: {} keys but {} values a thread; the numbers must match", call,
                                  lists.front().size(), lists.back().size()));
  }
  const Scalar key = lists.front().front().layout().scalar();
  const BitRange bits = selected_bits(call, key, options);
  if (bits.size() == 0) { return lists; }
  const KeyOrder order{key, options.descending};
  if (group == Group::warp) {
    const bool is_whole = bits.size() == 8 * size_of(key);
    return sort_in_warp(lists, is_whole ? order : KeyOrder{key, options.descending, bits.begin, bits.end});
  }
  const u32 digit_bits = digit_bits_for(bits.size());

  const SharedScope scope;
  const std::vector<Column> columns(lists.begin(), lists.end());
  const DigitCounters counters = stable_counters(digit_bits);
  sync_block();
  for (const Value shift : range(bits.begin, bits.end, digit_bits, {.unroll = false})) {
    counters.clear();
    std::vector<Items> held;
    held.reserve(columns.size());
    for (const Column& column : columns) { held.push_back(column.striped()); }
    const Value mask = ~(~0U << min(bits.end - shift, digit_bits));
    Items digits;
    for (const AnyValue& item : held.front()) { digits.emplace_back(convert<u32>(order.encode(item) >> shift) & mask); }
    sync_block();
    const Items ranks = ranks_of(digits, counters);
    for (std::size_t list = 0; list < held.size(); ++list) {
      for (std::size_t row = 0; row < ranks.size(); ++row) { columns[list].put(ranks[row], held[list][row]); }
    }
    sync_block();
  }
  std::vector<Items> sorted;
  sorted.reserve(columns.size());
  for (const Column& column : columns) { sorted.push_back(column.blocked()); }
  return sorted;
}

Items rank_items(Group group, const Items& digits, u32 digit_bits) {
  require_scalars(call_name(group, "radix_rank"), digits);
  if (digit_bits > widest_digit) {
    throw_trace_error(fmt::format("{} takes digits of up to {} bits, not {}; write radix_sort",
                                  call_name(group, "radix_rank"), widest_digit, digit_bits));
  }
  Items masked;
  for (const AnyValue& digit : digits) { masked.emplace_back(convert<u32>(digit) & ((1U << digit_bits) - 1)); }
  if (group == Group::warp) { return rank_in_warp(masked); }

  const SharedScope scope;
  const Column column{masked};
  const DigitCounters counters = stable_counters(digit_bits);
  counters.clear();
  sync_block();
  const Items ranks = ranks_of(column.striped(), counters);
  const auto rows = static_cast<u32>(ranks.size());
  for (u32 row = 0; row < rows; ++row) { column.put(striped_position(rows, row), ranks[row]); }
  sync_block();
  return column.blocked();
}

}  // namespace ptxx::collectives
