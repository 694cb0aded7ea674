#include "base/device_view.hpp"

#include <algorithm>
#include <bit>

namespace ptxx::algorithms {

using Kind = View::Kind;

DeviceView::DeviceView(const View& view) : DeviceView(view, parameter(Scalar::u64)) {}

// The parameters are declared in the order in which `Binding<DeviceView>` passes them.
DeviceView::DeviceView(const View& view, const Value<u64>& size)
    : kind_(view.kind), element_(view.element), size_(size), function_(view.function) {
  if (kind_ == Kind::memory) { memory_ = pointer_parameter(element_); }
  for (const View& part : view.parts) { parts_.push_back(DeviceView{part, size}); }
  if (kind_ == Kind::first) {
    const AnyValue count = parts_.back().read(0);
    size_ = min(size_, convert<u64>(max(count, 0)));
    parts_.pop_back();
  }
  for (const DeviceView& part : parts_) {
    if (part.kind_ != Kind::memory && part.kind_ != Kind::counting) { size_ = min(size_, part.size_); }
  }
}

std::optional<AnyPointer> DeviceView::pointer() const {
  if (kind_ == Kind::first) { return parts_.front().pointer(); }
  return kind_ == Kind::memory ? std::optional{memory_} : std::nullopt;
}

DeviceView DeviceView::with(Cache cache) const {
  DeviceView hinted = *this;
  hinted.memory_ = memory_.with(cache);
  for (DeviceView& part : hinted.parts_) { part = part.with(cache); }
  return hinted;
}

Items DeviceView::evaluate(const Access& access) const {
  if (kind_ == Kind::memory) { return access.load(memory_ + access.first); }
  if (kind_ == Kind::first) { return parts_.front().evaluate(access); }
  std::vector<Items> columns;
  columns.reserve(parts_.size());
  for (const DeviceView& part : parts_) { columns.push_back(part.evaluate(access)); }
  Items items;
  for (u32 item = 0; item < access.items; ++item) {
    Items row;
    for (const Items& column : columns) { row.push_back(column[item]); }
    if (kind_ == Kind::counting) {
      items.emplace_back(convert(access.first + access.offset(item), element_));
    } else {
      items.push_back(kind_ == Kind::zip ? aggregate_of(element_, row)
                                         : AnyValue{convert(function_.call(row), element_)});
    }
  }
  return items;
}

void DeviceView::distribute(const Items& items,
                            const std::function<void(const AnyPointer&, const Items&)>& store) const {
  if (kind_ == Kind::memory) { store(memory_, convert_all(items, element_)); }
  for (std::size_t member = 0; member < parts_.size(); ++member) {
    Items column;
    for (const AnyValue& item : items) { column.push_back(item[member]); }
    parts_[member].distribute(column, store);
  }
}

std::vector<AnyPointer> DeviceView::pointers() const {
  if (kind_ == Kind::memory) { return {memory_}; }
  std::vector<AnyPointer> all;
  for (const DeviceView& part : parts_) { std::ranges::copy(part.pointers(), std::back_inserter(all)); }
  return all;
}

AnyValue DeviceView::read(const Value<u64>& index) const {
  return evaluate(
             {index, 1, [](const AnyPointer& at) { return Items{AnyValue{*at}}; }, [](u32) { return Value<u32>{0}; }})
      .front();
}

Items DeviceView::read_run(const Value<u64>& first, u32 run) const {
  return evaluate({first, run, [&](const AnyPointer& at) { return ptxx::load(at, run); },
                   [](u32 item) { return Value<u32>{item}; }});
}

void DeviceView::write(const Value<u64>& index, const AnyValue& value) const {
  distribute({value}, [&](const AnyPointer& memory, const Items& items) { memory[index] = items.front(); });
}

Items DeviceView::load(const Value<u64>& first, Tile tile, const Value<u32>& count) const {
  const bool whole = count.constant_bits() == block::tile_size(tile);
  // Items past the end repeat the same element in every part of the view.
  const auto offset = [&](u32 item) -> Value<u32> {
    const Value position = block::position_in_tile(tile, item);
    if (whole) { return position; }
    if (!aligned_) { return select(position < count, position, 0U); }
    const Value whole_runs_end = count / tile.run * tile.run;
    return select(position < count, position, min(whole_runs_end + item % tile.run, count - 1));
  };
  const auto load = [&](const AnyPointer& at) {
    return aligned_ ? block::load_aligned(at, tile, count) : block::load(at, tile, count);
  };
  return evaluate({first, tile.items(), load, offset});
}

Items DeviceView::load_aligned(const Value<u64>& first, Tile tile) const {
  return evaluate({first, tile.items(), [&](const AnyPointer& at) { return block::load_aligned(at, tile); },
                   [&](u32 item) { return block::position_in_tile(tile, item); }});
}

void DeviceView::store(const Value<u64>& first, Tile tile, const Value<u32>& count, const Items& items) const {
  distribute(items, [&](const AnyPointer& memory, const Items& column) {
    aligned_ ? block::store_aligned(memory + first, tile, count, column)
             : block::store(memory + first, tile, count, column);
  });
}

Value<bool> DeviceView::runs_are_aligned(const Value<u64>& first, u32 run) const {
  AnyValue aligned = true;
  for (const AnyPointer& memory : pointers()) { aligned = aligned && block::runs_are_aligned(memory + first, run); }
  return aligned;
}

Value<u32> DeviceView::first_aligned(u32 run) const {
  const std::vector<AnyPointer> all = pointers();
  if (all.empty()) { return 0; }
  const u32 bytes = all.front().element().size();
  return -convert<u32>(all.front().bits()) % access_alignment(std::size_t{run} * bytes) / bytes;
}

bool share_memory(const View& a, const View& b) {
  if (a.kind != View::Kind::memory) {
    return std::ranges::any_of(a.parts, [&](const View& part) { return share_memory(part, b); });
  }
  return b.kind == View::Kind::memory ? a.memory.overlaps(b.memory) : share_memory(b, a);
}

u32 run_length(u32 element_bytes) {
  if (element_bytes == 0) { element_bytes = sizeof(u32); }
  return std::has_single_bit(element_bytes) ? std::max(max_access_bytes / element_bytes, 1U) : 1;
}

Value<u32> count_in_tile(const Value<u64>& first, const Value<u64>& length, Tile tile) {
  return convert<u32>(min(length - first, block::tile_size(tile)));
}

// Whole tiles of aligned runs come first. Tiles of single elements take over from there, which is everything if the
// view's memories are aligned differently, and then the few elements at both ends.
void for_each_item(const DeviceView& view, Tile tile, const Value<u32>& block, const Value<u32>& blocks,
                   const std::function<void(const AnyValue&)>& visit) {
  const auto visit_tiles = [&](const Value<u64>& begin, const Value<u64>& length, Tile shape) -> Value<u64> {
    const u32 size = block::tile_size(shape);
    const Value<u64> covered = length / size * size;
    const Value<u64> end = begin + covered;
    // The cache holds the end of what a kernel has just written, and a kernel that reads it next starts at the front.
    for (const Value passed : range(block * u64{size}, covered, blocks * u64{size}, {.unroll = false})) {
      for (const AnyValue& item : view.load_aligned(end - size - passed, shape)) { visit(item); }
    }
    return end;
  };
  const Value<u64> length = view.size();
  const Value<u64> head = min(view.first_aligned(tile.run), length);
  const Value aligned = view.runs_are_aligned(head, tile.run);
  const Value<u64> after_runs = visit_tiles(head, select(aligned, length - head, 0), tile);
  constexpr Tile singles{.rows = 4};
  const Value<u64> tail = visit_tiles(after_runs, length - after_runs, singles);

  const Value<u64> thread = convert<u64>(block) * block_size() + thread_index();
  for (const Value index :
       range(thread, head + (length - tail), convert<u64>(blocks) * block_size(), {.unroll = false})) {
    visit(view.read(select(index < head, index, index - head + tail)));
  }
}

}  // namespace ptxx::algorithms
