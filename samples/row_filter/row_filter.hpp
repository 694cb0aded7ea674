// Turns a filter into a kernel while the program runs. Neither the steps nor the columns' types are known before.
#pragma once

#include "../launching.hpp"
#include "parse.hpp"

namespace samples {

/// One column of a table, of any scalar type. Filters see its elements as `f64`.
struct Column {
  template <class T>
  Column(std::string title, Span<T> values) : name(std::move(title)), type(layout_of<T>()), data(values) {}

  std::string name;
  Layout type;
  AnySpan data;
};

using Table = std::vector<Column>;

inline Filter parse_filter(std::string_view text, const Table& table) {
  std::vector<std::string> names;
  for (const Column& column : table) { names.push_back(column.name); }
  return FilterParser{text, names}.parse();
}

/// The bytes of each row that the filter reads.
inline u32 bytes_read(const Filter& filter, const Table& table) {
  u32 bytes = 0;
  for (std::size_t column = 0; column < table.size(); ++column) {
    if (reads_column(filter, column)) { bytes += table[column].type.size(); }
  }
  return bytes;
}

/// A warp takes `turns` times 32 consecutive rows, and gives one word of the mask for each turn.
inline void trace_filter(const Filter& filter, const Table& table, u32 turns) {
  const Value<u64> rows = parameter(Scalar::u64);
  const Global<u32> mask = pointer_parameter(Scalar::u32);
  const Value first = mul_wide(block_index(Axis::x) * (block_size() / warp_size) + warp_index(), turns * warp_size);
  std::vector<AnyPointer> columns;
  for (const Column& column : table) { columns.push_back(pointer_parameter(column.type).never_written() + first); }
  if_ (first >= rows) { exit_(); }
  const Value own_rows = convert<u32>(min(rows - first, u64{turns} * warp_size));

  Var word = 0u;
  for (u32 turn = 0; turn < turns; ++turn) {
    const Value row = turn * warp_size + lane_index();
    const Value readable = min(row, own_rows - 1);
    // The loads of columns that the filter does not use are dropped.
    Items fields;
    for (const AnyPointer& column : columns) { fields.emplace_back(convert<f64>(column[readable])); }
    const Value passes = holds(evaluate(filter, fields));
    const Value votes = ballot(passes && row < own_rows);
    word = select(lane_index() == turn, votes, word);
  }
  if_ (lane_index() * warp_size < own_rows) { mask[first / warp_size + lane_index()] = word; }
}

/// Marks the rows of one table that pass one filter.
class RowFilter {
 public:
  static constexpr u32 threads = 256;

  /// Enough loads in flight to fill the memory bus, in as little code as will do, since compiling is part of the wait.
  static u32 turns_for(const Filter& filter, const Table& table) {
    return std::clamp(32 / std::max(bytes_read(filter, table), 1u), 2u, 8u);
  }

  RowFilter(const Filter& filter, const Table& table)
      : table_(table),
        turns_(turns_for(filter, table)),
        kernel_("row_filter", {.block = threads, .line_info = false},
                [filter, table, turns = turns_] { trace_filter(filter, table, turns); }) {}

  /// Bit `row % 32` of `mask[row / 32]` says whether that row passes. Bits past the last row are zero.
  void operator()(const Stream& stream, u64 rows, Span<u32> mask) const {
    require_length("RowFilter: mask", mask.size(), parts_for(rows, warp_size));
    std::vector<LaunchArgument> arguments{rows, mask};
    for (const Column& column : table_) {
      require_length(column.name, column.data.size_bytes() / column.type.size(), rows);
      arguments.emplace_back(column.data);
    }
    stream.launch(kernel_, {.grid = parts_for(rows, threads * turns_)}, arguments);
  }

 private:
  Table table_;
  u32 turns_;
  AnyKernel kernel_;
};

}  // namespace samples
