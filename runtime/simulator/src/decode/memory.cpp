// Loads, stores, atomics and generic addresses.
#include "access/handlers.hpp"
#include "arithmetic/lanewise.hpp"
#include "decode/builder.hpp"

#include <algorithm>

namespace ptxx::simulator {
namespace {

/// Takes the space, the vector length and the ordering, and finds the address. A 128-bit value is two elements.
Step take_access(Builder& builder, std::size_t address_index, Semantics usual) {
  ignore_cache_hints(builder);
  const Type type = builder.type();
  const std::optional<u32> vector = builder.take_one_of({Modifier::v2, Modifier::v4});
  builder.require(type != Type::pred && !(vector && type == Type::b128));
  const Address address = builder.address(builder.operand(address_index), take_space(builder));
  return {.sources = {address.base},
          .offset = address.offset,
          .access = {.space = address.space,
                     .element_bytes = static_cast<u8>(std::min(emit::bits_of(type) / 8, 8U)),
                     .count = static_cast<u8>(vector ? 2U << *vector : std::max(emit::bits_of(type) / 64, 1U)),
                     .is_signed = is_signed(type),
                     .semantics = take_semantics(builder, usual)}};
}

void add_access(Builder& builder, Handler handler, const Step& access) {
  Step& step = builder.add(Flow::effect, handler);
  step.sources = access.sources;
  step.results = access.results;
  step.offset = access.offset;
  step.access = access.access;
  step.combine = access.combine;
  step.variant = access.variant;
  // The policy of `.L2::cache_hint` comes last.
  if (builder.take(Modifier::l2_cache_hint)) { builder.ignore_operands(); }
  if (builder.take(Modifier::async)) { decode_completion(builder, access.access.bytes()); }
}

/// Fills `slots` from the elements of an operand, which `slot_of` turns into slots.
void take_elements(Builder& builder, const Operand& operand, std::span<Slot> slots, auto slot_of) {
  const bool is_vector = operand.kind == Operand::Kind::vector;
  for (u32 index = 0; index < slots.size(); ++index) {
    if (builder.type() == Type::b128) {
      builder.require(builder.type_of(operand) == Type::b128);
      slots[index] = builder.register_slot(operand, index);
    } else {
      builder.require((is_vector ? operand.items.size() : 1) == slots.size());
      slots[index] = slot_of(is_vector ? operand.items[index] : operand);
    }
  }
}

void take_results(Builder& builder, Step& step) {
  take_elements(builder, builder.operand(0), std::span{step.results}.first(step.access.count),
                [&](const Operand& item) { return builder.destination(item, builder.type()); });
}

void take_values(Builder& builder, std::size_t operand, Step& step, std::size_t first_source) {
  builder.require(first_source + step.access.count <= max_sources);
  take_elements(builder, builder.operand(operand), std::span{step.sources}.subspan(first_source, step.access.count),
                [&](const Operand& item) { return builder.source(item, builder.type()); });
}

void decode_load(Builder& builder) {
  Step step = take_access(builder, 1, {});
  step.access.never_written = builder.take(Modifier::nc);
  take_results(builder, step);
  const bool is_uniform = step.access.space == Space::parameter && step.sources[0] == Slot{};
  add_access(builder, is_uniform ? load_parameter : load_handler(step.access), step);
}

void decode_store(Builder& builder) {
  Step step = take_access(builder, 0, {});
  take_values(builder, 1, step, 1);
  add_access(builder, store_handler(step.access), step);
}

void decode_atomic(Builder& builder) {
  const std::size_t address = builder.opcode() == Opcode::atom ? 1 : 0;
  Step step = take_access(builder, address, {.strong = true});
  builder.require(step.access.bytes() <= 16 && step.access.element_bytes > 1);
  step.access.is_signed = false;
  if (address == 1) { take_results(builder, step); }
  take_values(builder, address + 1, step, 1);
  if (builder.take(Modifier::cas)) {
    take_values(builder, address + 2, step, 1U + step.access.count);
    step.variant = compares_first;
  } else {
    step.combine = builder.take(Modifier::exch) ? nullptr : take_combine(builder, builder.type());
  }
  add_access(builder, atomic_handler(step.access), step);
}

void decode_address_conversion(Builder& builder) {
  const bool to_space = builder.take(Modifier::to);
  const Space space = take_space(builder);
  builder.require(space != Space::generic && builder.type() == Type::u64);
  const u64 shift = to_space ? 0 - window_of(space) : window_of(space);
  builder.assign(builder.operand(0), builder.sum_of({builder.source(1, Type::u64), shift, space}), Type::u64);
}

void decode_space_test(Builder& builder) {
  constexpr Operation is_in_space =
      lanewise([](u64 address, u32 space) { return static_cast<u8>(space_of(address)) == space; });
  const Slot space = builder.constant(static_cast<u8>(take_space(builder)));
  builder.assign(builder.operand(0), builder.apply(is_in_space, {builder.source(1, Type::u64), space}), Type::pred);
}

void decode_block_address(Builder& builder) {
  take_space(builder);
  const Slot address = builder.source(1, builder.type());
  if (builder.opcode() == Opcode::mapa) {
    constexpr Operation moved = lanewise([](u64 own, u32 rank) { return in_block(own, rank); });
    builder.assign(builder.operand(0), builder.apply(moved, {address, builder.source(2, Type::u32)}), builder.type());
  } else {
    constexpr Operation rank_of = lanewise([](u32 any, u32 own) { return rank_at(any, own); });
    const Slot own = builder.source(Operand::of(emit::Special::cluster_ctarank), Type::u32);
    builder.assign(builder.operand(0), builder.apply(rank_of, {address, own}), Type::u32);
  }
}

}  // namespace

Space take_space(Builder& builder) {
  if (builder.take_one_of({Modifier::shared, Modifier::shared_cta, Modifier::shared_cluster})) { return Space::shared; }
  if (builder.take_one_of({Modifier::param, Modifier::param_entry, Modifier::param_func})) { return Space::parameter; }
  if (builder.take(Modifier::global)) { return Space::global; }
  if (builder.take(Modifier::local)) { return Space::local; }
  return builder.take(Modifier::const_) ? Space::constant : Space::generic;
}

Semantics take_semantics(Builder& builder, Semantics usual) {
  Semantics semantics = usual;
  if (builder.take(Modifier::weak)) { semantics = {}; }
  if (builder.take_one_of({Modifier::relaxed, Modifier::volatile_})) { semantics = {.strong = true}; }
  if (builder.take(Modifier::acquire)) { semantics = {.strong = true, .acquires = true}; }
  if (builder.take(Modifier::release)) { semantics = {.strong = true, .releases = true}; }
  if (builder.take_one_of({Modifier::acq_rel, Modifier::sc})) {
    semantics = {.strong = true, .acquires = true, .releases = true};
  }
  semantics.scope = usual.scope;
  if (builder.take(Modifier::cta)) { semantics.scope = Scope::block; }
  if (builder.take(Modifier::cluster)) { semantics.scope = Scope::cluster; }
  if (builder.take_one_of({Modifier::gpu, Modifier::gl, Modifier::sys})) { semantics.scope = Scope::device; }
  return semantics;
}

void ignore_cache_hints(Builder& builder) {
  using enum emit::Modifier;
  builder.ignore({ca, cg, cs, lu, cv, wb, wt, l1, l2, l1_evict_normal, l1_evict_first, l1_evict_last, l1_no_allocate,
                  l2_evict_normal, l2_evict_first, l2_evict_last, l2_64b, l2_128b, l2_256b});
}

bool decode_memory(Builder& builder) {
  switch (builder.opcode()) {
    case Opcode::ld:
    case Opcode::ldu: decode_load(builder); break;
    case Opcode::st: decode_store(builder); break;
    case Opcode::atom:
    case Opcode::red: decode_atomic(builder); break;
    case Opcode::cvta: decode_address_conversion(builder); break;
    case Opcode::isspacep: decode_space_test(builder); break;
    case Opcode::mapa:
    case Opcode::getctarank: decode_block_address(builder); break;
    case Opcode::createpolicy:
      builder.ignore({Modifier::fractional});
      builder.assign(builder.operand(0), Slot{}, Type::b64);
      [[fallthrough]];
    case Opcode::prefetch:
      builder.ignore({Modifier::tensormap});
      take_space(builder);
      ignore_cache_hints(builder);
      builder.ignore_operands();
      break;
    default: return false;
  }
  return true;
}

}  // namespace ptxx::simulator
