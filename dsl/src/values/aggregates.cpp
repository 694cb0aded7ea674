// Constants, aggregates and variables: values as lists of scalars.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "values/lowering.hpp"

namespace ptxx {
namespace detail {

std::optional<u64> Handle::constant_bits() const {
  return layout_.is_scalar() ? Builder::current().constant_bits(*this) : std::nullopt;
}

u32 Handle::position() const { return Builder::current().leaf(*this).position; }

namespace plain {
namespace {

// A value of this layout, from a function of each leaf and its number.
template <class Make>
Handle from_leaves(Builder& builder, Layout layout, const Make& make) {
  if (layout.is_scalar()) { return make(layout.leaves().front(), 0U); }
  std::vector<Handle> scalars;
  for (const Layout::Leaf& leaf : layout.leaves()) { scalars.push_back(make(leaf, static_cast<u32>(scalars.size()))); }
  return builder.gather(layout, scalars);
}

Handle copy_to_registers(Builder& builder, Handle value) {
  return from_leaves(builder, value.layout(), [&](Layout::Leaf leaf, u32 index) {
    const Handle copy = builder.fresh(leaf.scalar);
    builder.move(copy, Builder::part(value, leaf.scalar, index), Effect::none);
    return copy;
  });
}

}  // namespace

u32 current_position(Location where) { return Builder::current(where).position(); }

Handle noted(Handle value, Location where) {
  const AtLine at{where};
  static_cast<void>(Builder::current().leaf(value));
  return value;
}

Handle host_value(Layout layout, const void* bytes) {
  Builder& builder = Builder::current();
  return from_leaves(builder, layout, [&](Layout::Leaf leaf, u32 /*index*/) {
    u64 bits = 0;
    std::memcpy(&bits, static_cast<const char*>(bytes) + leaf.offset, size_of(leaf.scalar));
    const Handle value = builder.constant(leaf.scalar, bits);
    builder.facts(value).type.host = true;
    return value;
  });
}

Handle zeroed(Layout layout) {
  Builder& builder = Builder::current();
  return from_leaves(builder, layout,
                     [&](Layout::Leaf leaf, u32 /*index*/) { return builder.constant(leaf.scalar, 0); });
}

Handle member_of(Handle aggregate, std::size_t index) {
  const std::span<const Layout::Member> members = aggregate.layout().members();
  if (index >= members.size()) {
    Builder::current().refuse_soon(
        fmt::format("{} has no member {}", aggregate.layout().name(), static_cast<i64>(index)));
    return Builder::part(aggregate, members.empty() ? aggregate.layout() : members.front().layout, 0);
  }
  std::size_t first_leaf = index;
  if (members.size() != aggregate.layout().leaves().size()) {
    for (const Layout::Member& earlier : members.first(index)) { first_leaf += earlier.layout.leaves().size() - 1; }
  }
  return Builder::part(aggregate, members[index].layout, static_cast<u32>(first_leaf));
}

std::optional<u32> first_leaf_of(Layout whole, u32 offset, Layout member) {
  u32 first = 0;
  for (Layout outer = whole; offset != 0 || outer != member;) {
    const std::span<const Layout::Member> members = outer.members();
    const auto holder = std::ranges::find_if(members, [&](const Layout::Member& each) {
      return offset >= each.offset && offset - each.offset < each.layout.size();
    });
    if (holder == members.end()) {
      Builder::current().refuse_soon(
          "this struct can only be moved whole, since it is packed, has bit-fields or hides its members; specialise "
          "Describe with layout_of_members");
      return std::nullopt;
    }
    for (auto earlier = members.begin(); earlier != holder; ++earlier) {
      first += static_cast<u32>(earlier->layout.leaves().size());
    }
    offset -= holder->offset;
    outer = holder->layout;
  }
  return first;
}

Handle member_at(Handle aggregate, u32 offset, Layout member) {
  const std::optional<u32> first = first_leaf_of(aggregate.layout(), offset, member);
  return first ? Builder::part(aggregate, member, *first) : zeroed(member);
}

Handle from_members(Layout layout, std::span<const Handle> members, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  if (members.size() != layout.members().size() || members.empty()) {
    builder.refuse(
        fmt::format("{} has {} members, and {} were given", layout.name(), layout.members().size(), members.size()));
  }
  std::vector<Handle> scalars;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const auto own = scalars_of(coerced(members[index], layout.members()[index].layout, {}));
    scalars.insert(scalars.end(), own.begin(), own.end());
  }
  return builder.gather(layout, scalars);
}

Handle tuple_from(std::span<const Handle> members) {
  std::vector<Layout> layouts;
  for (const Handle member : members) { layouts.push_back(member.layout()); }
  return from_members(Layout::tuple(layouts), members);
}

std::vector<Handle> scalars_of(Handle value) {
  std::vector<Handle> scalars;
  const Layout layout = value.layout();
  for (const Layout::Leaf& leaf : layout.leaves()) {
    scalars.push_back(Builder::part(value, leaf.scalar, static_cast<u32>(scalars.size())));
  }
  return scalars;
}

Handle declare_variable(Handle initial, Location where) {
  const AtLine at{where};
  return copy_to_registers(Builder::current(), initial);
}

Handle read_variable(Handle variable) { return copy_to_registers(Builder::current(), variable); }

Handle write_variable(Handle variable, Handle value, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const Handle stored = coerced(value, variable.layout(), where);
  const Layout layout = variable.layout();
  for (u32 index = 0; const Layout::Leaf& leaf : layout.leaves()) {
    builder.move(Builder::part(variable, leaf.scalar, index), Builder::part(stored, leaf.scalar, index),
                 Effect::assigns);
    ++index;
  }
  return stored;
}

void* room_for_variable() { return Builder::current().variable_rooms.emplace_front().data(); }

}  // namespace plain
}  // namespace detail

AnyValue aggregate_of(Layout layout, std::span<const AnyValue> members, Location where) {
  return {detail::Adopt{},
          detail::from_members(layout, std::vector<detail::Handle>{members.begin(), members.end()}, where)};
}

Items members_of(const AnyValue& aggregate) {
  Items members;
  for (std::size_t index = 0; index < aggregate.layout().members().size(); ++index) {
    members.push_back(aggregate[index]);
  }
  return members;
}

}  // namespace ptxx
