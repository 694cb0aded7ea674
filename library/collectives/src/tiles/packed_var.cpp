#include <ptxx/collectives/tile.hpp>

namespace ptxx {
namespace {

Layout tuple_with_a_word(const Items& items) {
  std::vector<Layout> members;
  for (const AnyValue& item : items) { members.push_back(item.layout()); }
  members.emplace_back(Scalar::u32);
  return Layout::tuple(members);
}

// The last member only rounds the size up to whole words.
AnyValue as_words(Layout layout, Items items) {
  items.emplace_back(0U);
  return bit_cast(aggregate_of(layout, items), Layout::array(Scalar::u32, layout.size() / size_of(Scalar::u32)));
}

}  // namespace

PackedVar::PackedVar(const Items& initial, Location where)
    : layout_(tuple_with_a_word(initial)), words_(as_words(layout_, initial), where) {}

void PackedVar::assign(const Items& items, Location where) {
  const AtLine at{where};
  words_ = as_words(layout_, items);
}

Items PackedVar::read(Location where) const {
  const AtLine at{where};
  Items items = members_of(bit_cast(words_, layout_));
  items.pop_back();
  return items;
}

}  // namespace ptxx
