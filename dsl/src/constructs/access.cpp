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
  const bool uniform = leaves.size() * size == layout.size() && first != Scalar::boolean &&
                       std::ranges::all_of(leaves, [&](Layout::Leaf leaf) { return leaf.scalar == first; });
  const bool direct = uniform && (bytes == size || (bytes > size && size >= sizeof(u32)));
  const Scalar word = direct ? first : integer_of_size(std::min<u32>(bytes, sizeof(u32)));
  return {word, bytes / size_of(word), layout.size() / size_of(word), direct};
}

Mnemonic access_mnemonic(Opcode opcode, emit::Modifiers modifiers, const AccessPlan& plan) {
  if (plan.per_access > 1) { modifiers.push_back(plan.per_access == 2 ? Modifier::v2 : Modifier::v4); }
  return {opcode, modifiers, {memory_type(plan.word)}};
}

emit::Modifiers access_modifiers(const Address& address) {
  emit::Modifiers modifiers{space_modifier(address.space)};
  if (address.space != Space::global) { return modifiers; }
  if (address.cache != Cache::normal) {
    modifiers.push_back(address.cache == Cache::streaming ? Modifier::cs : Modifier::cg);
  }
  if (address.never_written) { modifiers.push_back(Modifier::nc); }
  return modifiers;
}

emit::Operand words_operand(Builder& builder, std::span<const Handle> words) {
  if (words.size() == 1) { return builder.operand(words.front()); }
  std::vector<emit::Operand> items;
  for (const Handle word : words) { items.push_back(builder.in_register(word)); }
  return emit::Operand::group(emit::Operand::Kind::vector, std::move(items));
}

// `source(bytes)` gives the operand for the address that many bytes in.
template <class Source>
Handle load_words(Layout layout, u32 alignment, emit::Modifiers modifiers, Effect effect, const Source& source) {
  Builder& builder = Builder::current();
  const AccessPlan plan = plan_access(layout, alignment);
  std::vector<Handle> words;
  for (u32 first = 0; first < plan.word_count; first += plan.per_access) {
    emit::Operand from = source(first * size_of(plan.word));
    for (u32 count = 0; count < plan.per_access; ++count) { words.push_back(builder.fresh(plan.word)); }
    builder.emit(access_mnemonic(Opcode::ld, modifiers, plan),
                 {words_operand(builder, std::span{words}.subspan(first)), std::move(from)}, effect, true);
  }
  return plan.words_are_leaves ? builder.gather(layout, words) : from_words(layout, words, size_of(plan.word));
}

Handle load_parameter(Layout layout) {
  Builder& builder = Builder::current();
  const Builder::Displace at_start{builder, Role::prologue};
  const u32 name = builder.add_parameter(layout);
  return load_words(layout, layout.alignment(), {Modifier::param}, Effect::none, [&](u32 bytes) {
    return emit::Operand::group(emit::Operand::Kind::address, {emit::Operand::named(name)}, bytes);
  });
}

}  // namespace

Handle load_from(const Address& address, Layout layout, u32 alignment, Location where) {
  const AtLine at{where};
  return load_words(layout, alignment, access_modifiers(address), Effect::reads,
                    [&](u32 bytes) { return address_operand(address, bytes); });
}

void store_to(const Address& address, Handle value, u32 alignment, Location where) {
  const AtLine at{where};
  check_writable(address);
  Builder& builder = Builder::current();
  const AccessPlan plan = plan_access(value.layout(), alignment);
  const std::vector<Handle> words = plan.words_are_leaves ? scalars_of(value) : to_words(value, size_of(plan.word));
  for (u32 first = 0; first < plan.word_count; first += plan.per_access) {
    builder.emit(access_mnemonic(Opcode::st, access_modifiers(address), plan),
                 {address_operand(address, first * size_of(plan.word)),
                  words_operand(builder, std::span{words}.subspan(first, plan.per_access))},
                 Effect::writes);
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

AnyValue parameter(Layout layout, Location where) {
  const AtLine at{where};
  return {detail::Adopt{}, detail::load_parameter(layout)};
}

AnyPointer pointer_parameter(Layout element, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  const detail::Builder::Displace at_start{builder, detail::Role::prologue};
  const detail::Mnemonic to_global{emit::Opcode::cvta, {emit::Modifier::to, emit::Modifier::global}, {emit::Type::u64}};
  return {detail::Adopt{}, {builder.compute(Scalar::u64, to_global, {detail::load_parameter(Scalar::u64)}), element}};
}

}  // namespace ptxx
