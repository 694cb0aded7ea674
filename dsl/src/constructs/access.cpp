// Loads and stores of any layout, and of a kernel's parameters.
#include "constructs/access.hpp"

#include <ptxx/dsl/memory/vector_access.hpp>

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

void emit_access(Opcode opcode, const Qualifiers& qualifiers, const AccessPlan& plan, emit::Operand to,
                 emit::Operand from, Effect effect) {
  Builder& builder = Builder::current();
  emit::Modifiers modifiers = qualifiers.modifiers;
  if (plan.per_access > 1) { modifiers.push_back(plan.per_access == 2 ? Modifier::v2 : Modifier::v4); }
  std::vector<emit::Operand> operands;
  operands.reserve(qualifiers.policy ? 3 : 2);
  operands.push_back(std::move(to));
  operands.push_back(std::move(from));
  if (qualifiers.policy) { operands.push_back(builder.operand(*qualifiers.policy)); }
  builder.emit({opcode, modifiers, {memory_type(plan.word)}}, std::move(operands), effect, opcode == Opcode::ld);
}

emit::Operand words_operand(Builder& builder, std::span<const Handle> words) {
  if (words.size() == 1) { return builder.operand(words.front()); }
  std::vector<emit::Operand> items;
  for (const Handle word : words) { items.push_back(builder.in_register(word)); }
  return emit::Operand::group(emit::Operand::Kind::vector, std::move(items));
}

// `source(bytes)` gives the operand for the address that many bytes in.
template <class Source>
Handle load_words(Layout layout, u32 alignment, const Qualifiers& qualifiers, Effect effect, const Source& source) {
  Builder& builder = Builder::current();
  const AccessPlan plan = plan_access(layout, alignment);
  std::vector<Handle> words;
  for (u32 first = 0; first < plan.word_count; first += plan.per_access) {
    emit::Operand from = source(first * size_of(plan.word));
    for (u32 count = 0; count < plan.per_access; ++count) { words.push_back(builder.fresh(plan.word)); }
    emit_access(Opcode::ld, qualifiers, plan, words_operand(builder, std::span{words}.subspan(first)), std::move(from),
                effect);
  }
  return plan.words_are_leaves ? builder.gather(layout, words) : from_words(layout, words, size_of(plan.word));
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
  const Builder::Displace at_start{builder, Role::prologue};
  const u32 name = builder.add_parameter(layout);
  return load_words(layout, layout.alignment(), {{Modifier::param}}, Effect::none, [&](u32 bytes) {
    return emit::Operand::group(emit::Operand::Kind::address, {emit::Operand::named(name)}, bytes);
  });
}

Handle load_from(const Address& address, Layout layout, u32 alignment, Location where) {
  const AtLine at{where};
  return load_words(layout, alignment, qualifiers_of(address), Effect::reads,
                    [&](u32 bytes) { return address_operand(address, bytes); });
}

void store_to(const Address& address, Handle value, u32 alignment, Location where) {
  const AtLine at{where};
  check_writable(address);
  Builder& builder = Builder::current();
  const AccessPlan plan = plan_access(value.layout(), alignment);
  const std::vector<Handle> words = plan.words_are_leaves ? scalars_of(value) : to_words(value, size_of(plan.word));
  const Qualifiers qualifiers = qualifiers_of(address);
  for (u32 first = 0; first < plan.word_count; first += plan.per_access) {
    emit::Operand to = address_operand(address, first * size_of(plan.word));
    emit_access(Opcode::st, qualifiers, plan, std::move(to),
                words_operand(builder, std::span{words}.subspan(first, plan.per_access)), Effect::writes);
  }
}

}  // namespace detail::plain

Items load(const AnyPointer& pointer, u32 count, Location where) {
  const Layout array = Layout::array(pointer.element(), count);
  const AnyValue loaded{detail::Adopt{},
                        detail::load_from(pointer.address(), array, access_alignment(array.size()), where)};
  Items items;
  for (u32 index = 0; index < count; ++index) { items.push_back(loaded[index]); }
  return items;
}

void store(const AnyPointer& pointer, const Items& items, Location where) {
  const Layout array = Layout::array(pointer.element(), static_cast<u32>(items.size()));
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
  const detail::Builder::Displace at_start{detail::Builder::current(where), detail::Role::prologue};
  const AtLine at{where};
  return {detail::Adopt{}, detail::global_address(parameter(Scalar::u64), element)};
}

}  // namespace ptxx
