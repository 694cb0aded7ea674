#include "permute/indices.hpp"

#include <bit>
#include <deque>

#include "permute/grouping.hpp"

namespace ptxx::algorithms {

Value<bool> DeviceIndices::any_bad(const Items& indices) const {
  const Layout index = indices.front().layout();
  return is_bad(convert(Combine{ops::maximum}.fold(convert_all(indices, *word_for(index))), index));
}

// An item past the end loses to the one that it repeats, whose position is lower.
void DeviceIndices::report_first_bad(const Value<u64>& first, Tile tile, const Items& indices) const {
  if (error.message == nullptr) { return; }
  AnyValue lowest = no_key;
  for (u32 item = tile.items(); item-- > 0;) {
    const Value position = block::position_in_tile(tile, item);
    lowest = select(is_bad(indices[item]), position, lowest);
  }
  if_ (lowest != no_key) { data_error(error.message, first + lowest); }
}

// Nearly every tile is whole and good, and then its keys are its indices.
Items DeviceIndices::load_keys(const Value<u64>& first, Tile tile, const Value<u32>& count) const {
  const Items indices = view.load(first, tile, count);
  std::deque<Var<u32>> keys;
  for (const AnyValue& index : indices) { keys.emplace_back(convert<u32>(index)); }
  if_ (any_bad(indices) || count < block::tile_size(tile)) {
    for (u32 item = 0; item < indices.size(); ++item) {
      if_ (is_bad(indices[item]) || block::position_in_tile(tile, item) >= count) { keys[item] = no_key; }
    }
    report_first_bad(first, tile, indices);
  }
  return {keys.begin(), keys.end()};
}

std::optional<Layout> word_for(Layout element) {
  if (element.size() > sizeof(u64) || !std::has_single_bit(element.size())) { return std::nullopt; }
  return integer_of_size(element.size());
}

}  // namespace ptxx::algorithms
