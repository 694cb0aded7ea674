// Loads and stores of any layout, and of a kernel's parameters.
#include "constructs/access.hpp"

#include <ptxx/dsl/memory/vector_access.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace ptxx {
namespace detail::plain {
namespace {

// How a value moves: as words of one type, `per_access` at a time. The words are its own scalars where they can be.
struct AccessPlan {
  Scalar word;
  u32 per_access;
  u32 word_count;
  bool words_are_leaves;
};

AccessPlan plan_access(Layout layout, u32 alignment) {
  if (layout.is_scalar() && layout != Scalar::boolean && alignment >= layout.size()) {
    return {layout.scalar(), 1, 1, true};
  }
  const u32 bytes = std::min(alignment, access_alignment(layout.size()));
  const std::span<const Layout::Leaf> leaves = layout.leaves();
  const Scalar first = leaves.front().scalar;
  const u32 size = size_of(first);
  bool uniform = leaves.size() * size == layout.size() && first != Scalar::boolean;
  for (u32 index = 0; const Layout::Leaf leaf : leaves) {
    uniform = uniform && leaf.scalar == first && leaf.offset == size * index++;
  }
  const bool direct = uniform && (bytes == size || (bytes > size && size >= sizeof(u32)));
  const Scalar word = direct ? first : integer_of_size(std::min<u32>(bytes, sizeof(u32)));
  return {word, bytes / size_of(word), layout.size() / size_of(word), direct};
}

// What an access says besides its type, its address and its data.
struct Qualifiers {
  emit::Modifiers modifiers;
  std::optional<Handle> policy;
};

Qualifiers qualifiers_of(const Address& address) {
  emit::Modifiers modifiers{space_modifier(address.space)};
  if (address.space != Space::global) { return {modifiers}; }
  if (address.cache == Cache::streaming) { modifiers.push_back(Modifier::cs); }
  if (address.cache == Cache::l2_only) { modifiers.push_back(Modifier::cg); }
  if (address.never_written) { modifiers.push_back(Modifier::nc); }
  if (address.cache == Cache::no_l1_allocate) { modifiers.push_back(Modifier::l1_no_allocate); }
  const std::optional<Handle> policy = eviction_policy(address);
  if (policy) { modifiers.push_back(Modifier::l2_cache_hint); }
  return {modifiers, policy};
}

// Traces the accesses of a plan. `word(index)` gives each word's slot.
template <class Word>
void emit_accesses(Opcode opcode, const Qualifiers& qualifiers, const AccessPlan& plan, const Place& place,
                   Effect effect, const Word& word) {
  Builder& builder = Builder::current();
  Mnemonic mnemonic{opcode, qualifiers.modifiers, {memory_type(plan.word)}};
  const bool is_vector = plan.per_access > 1;
  if (is_vector) { mnemonic.modifiers.push_back(plan.per_access == 2 ? Modifier::v2 : Modifier::v4); }
  const bool loads = opcode == Opcode::ld;
  const u32 data_slots = plan.per_access + (is_vector ? 1 : 0);
  std::array<Slot, 8> slots;
  for (u32 first = 0; first < plan.word_count; first += plan.per_access) {
    const std::span data = std::span{slots}.subspan(loads ? 0 : place.size(), data_slots);
    const std::span address = std::span{slots}.subspan(loads ? data_slots : 0, place.size());
    data[0] = {.kind = Slot::Kind::vector, .number = plan.per_access};
    for (u32 index = first; Slot & each : data.last(plan.per_access)) { each = word(index++); }
    address[0] = place[0];
    address[0].value += i64{first} * size_of(plan.word);
    address[1] = place[1];
    std::size_t count = data_slots + place.size();
    if (qualifiers.policy) { slots.at(count++) = builder.slot(*qualifiers.policy); }
    builder.append(mnemonic, std::span{slots}.first(count), loads ? data_slots : 0, effect);
  }
}

Handle load_words(Layout layout, u32 alignment, const Qualifiers& qualifiers, const Place& place, Effect effect) {
  Builder& builder = Builder::current();
  const AccessPlan plan = plan_access(layout, alignment);
  // Leaves that are made one after another form a value as they are.
  const Handle first = builder.fresh(plan.word);
  for (u32 count = 1; count < plan.word_count; ++count) { static_cast<void>(builder.fresh(plan.word)); }
  emit_accesses(Opcode::ld, qualifiers, plan, place, effect,
                [&](u32 index) { return slot_of(builder.leaf(first, index)); });
  for (u32 index = 0; index < plan.word_count; ++index) {
    builder.facts(Builder::part(first, plan.word, index)).position = builder.position();
  }
  if (plan.words_are_leaves) { return Builder::part(first, layout, 0); }
  std::vector<Handle> words;
  words.reserve(plan.word_count);
  for (u32 index = 0; index < plan.word_count; ++index) { words.push_back(Builder::part(first, plan.word, index)); }
  return from_words(layout, words, size_of(plan.word));
}

}  // namespace

std::optional<Handle> eviction_policy(const Address& address) {
  Builder& builder = Builder::current();
  if (address.eviction == Eviction::normal || builder.module.target < sm_80) { return std::nullopt; }
  const bool first = address.eviction == Eviction::first;
  return builder.once(first ? Derived::evict_first : Derived::evict_last, [&] {
    const Modifier priority = first ? Modifier::l2_evict_first : Modifier::l2_evict_last;
    return builder.compute(Scalar::u64, {Opcode::createpolicy, {Modifier::fractional, priority}, {emit::Type::b64}},
                           {});
  });
}

Handle load_parameter(Layout layout) {
  Builder& builder = Builder::current();
  const Builder::Displace at_start{builder, Step::prologue};
  if (builder.is_only_hashed()) { return builder.hashed_parameter(layout); }
  const Place place{Slot{.kind = Slot::Kind::address, .number = 1},
                    Slot{.kind = Slot::Kind::name, .number = builder.add_parameter(layout)}};
  return load_words(layout, layout.alignment(), {{Modifier::param}}, place, Effect::none);
}

Handle load_from(const Address& address, Layout layout, u32 alignment, Location where) {
  const AtLine at{where};
  const Qualifiers qualifiers = qualifiers_of(address);
  return load_words(layout, alignment, qualifiers, place_at(address, layout.size()), Effect::reads);
}

void store_to(const Address& address, Handle value, u32 alignment, Location where) {
  const AtLine at{where};
  check_writable(address);
  Builder& builder = Builder::current();
  const AccessPlan plan = plan_access(value.layout(), alignment);
  const std::vector<Handle> words = plan.words_are_leaves ? std::vector<Handle>{} : to_words(value, size_of(plan.word));
  const Qualifiers qualifiers = qualifiers_of(address);
  emit_accesses(Opcode::st, qualifiers, plan, place_at(address, value.layout().size()), Effect::writes, [&](u32 index) {
    const Handle word = plan.words_are_leaves ? Builder::part(value, plan.word, index) : words[index];
    return plan.per_access > 1 ? builder.register_slot(word) : builder.slot(word);
  });
}

}  // namespace detail::plain

namespace {

Layout array_to_move(const AnyPointer& pointer, u64 count, Location where) {
  if (count == 0 || count * pointer.element().leaves().size() > Layout::max_leaves) {
    throw_trace_error(fmt::format("one load or store moves 1 to {} scalars, not {} of {}", Layout::max_leaves, count,
                                  pointer.element().name()),
                      where);
  }
  return Layout::array(pointer.element(), static_cast<u32>(count));
}

}  // namespace

Items load(const AnyPointer& pointer, u32 count, Location where) {
  const Layout array = array_to_move(pointer, count, where);
  return members_of(
      {detail::Adopt{}, detail::load_from(pointer.address(), array, access_alignment(array.size()), where)});
}

void store(const AnyPointer& pointer, const Items& items, Location where) {
  const Layout array = array_to_move(pointer, items.size(), where);
  detail::store_to(pointer.address(), aggregate_of(array, items, where), access_alignment(array.size()), where);
}

void prefetch(const AnyPointer& pointer, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  if (pointer.space() != Space::global) { builder.refuse("prefetch needs a pointer to global memory"); }
  builder.emit({emit::Opcode::prefetch, {emit::Modifier::global, emit::Modifier::l2}},
               {detail::address_operand(pointer.address())}, detail::Effect::writes);
}

AnyValue parameter(Layout layout, Location where) {
  const AtLine at{where};
  detail::Builder::current().require_kernel("a kernel's parameter");
  return {detail::Adopt{}, detail::load_parameter(layout)};
}

AnyPointer pointer_parameter(Layout element, Location where) {
  const detail::Builder::Displace at_start{detail::Builder::current(where), detail::Step::prologue};
  const AtLine at{where};
  return {detail::Adopt{}, detail::global_address(parameter(Scalar::u64), element)};
}

}  // namespace ptxx
