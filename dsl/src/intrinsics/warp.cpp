#include <ptxx/dsl/intrinsics/indices.hpp>
#include <ptxx/dsl/intrinsics/warp.hpp>

#include <fmt/core.h>

#include <bit>

#include "values/lowering.hpp"

namespace ptxx {
namespace detail::plain {

Handle shuffled(Shuffle mode, Handle value, Handle operand, const ShuffleOptions& options, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  if (!std::has_single_bit(options.width) || options.width > warp_size) {
    builder.refuse(fmt::format("a shuffle's width of {} is not a power of two up to 32", options.width));
  }
  constexpr std::array modes{Modifier::idx, Modifier::up, Modifier::down, Modifier::bfly};
  const Mnemonic mnemonic{Opcode::shfl, {Modifier::sync, modes.at(static_cast<std::size_t>(mode))}, {emit::Type::b32}};
  // The upper byte masks the bits that name a group, and the lower one is the last lane that may be read.
  const Handle limits = evaluate((warp_size - options.width) << 8 | (mode == Shuffle::up ? 0 : warp_size - 1));
  const auto move = [&](Handle word) {
    return builder.compute(scalar_in(word), mnemonic, {word, operand, limits, options.lanes}, Effect::exchanges);
  };
  const Layout layout = value.layout();
  if (layout.is_scalar() && bits_type(layout.scalar()) == emit::Type::b32) { return move(value); }
  std::vector<Handle> words = to_words(value, sizeof(u32));
  for (Handle& word : words) { word = move(word); }
  return from_words(layout, words, sizeof(u32));
}

Handle redux(Operation operation, Handle value, Handle lanes, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  const Scalar scalar = scalar_in(value);
  if (!is_integer(scalar) || size_of(scalar) > sizeof(u32)) {
    builder.refuse(fmt::format("redux needs an integer of up to 32 bits, not {}; write warp::reduce", name_of(scalar)));
  }
  const auto words = [&]() -> std::pair<Modifier, emit::Type> {
    switch (operation) {
      case Operation::add: return {Modifier::add, arithmetic_type(scalar)};
      case Operation::min: return {Modifier::min, arithmetic_type(scalar)};
      case Operation::max: return {Modifier::max, arithmetic_type(scalar)};
      case Operation::bit_and: return {Modifier::and_, emit::Type::b32};
      case Operation::bit_or: return {Modifier::or_, emit::Type::b32};
      default: return {Modifier::xor_, emit::Type::b32};
    }
  }();
  const Handle result =
      builder.compute(promoted(scalar), {Opcode::redux, {Modifier::sync, words.first}, {words.second}}, {value, lanes},
                      Effect::exchanges);
  builder.require_support("redux");
  return convert_to(result, scalar);
}

namespace {

template <class T>
Value<T> vote(Modifier mode, Tested condition, Handle lanes, Location where) {
  const AtLine at{where};
  const Mnemonic mnemonic{Opcode::vote, {Modifier::sync, mode}, {bits_type(scalar_of<T>)}};
  return {Adopt{},
          Builder::current().compute(scalar_of<T>, mnemonic, {truth_of(condition.value), lanes}, Effect::exchanges)};
}

Handle matching_lanes(Modifier mode, Handle value, Handle lanes) {
  const Mnemonic mnemonic{Opcode::match, {mode, Modifier::sync}, {emit::Type::b32}};
  std::optional<Handle> peers;
  for (const Handle word : to_words(value, sizeof(u32))) {
    const Handle same = Builder::current().compute(Scalar::u32, mnemonic, {word, lanes}, Effect::exchanges);
    peers = peers ? *peers & same : same;
  }
  return peers.value_or(lanes);
}

}  // namespace
}  // namespace detail::plain

Value<u32> ballot(detail::Tested condition, const Value<u32>& lanes, Location where) {
  return detail::vote<u32>(emit::Modifier::ballot, condition, lanes, where);
}

Value<bool> vote_any(detail::Tested condition, const Value<u32>& lanes, Location where) {
  return detail::vote<bool>(emit::Modifier::any, condition, lanes, where);
}

Value<bool> vote_all(detail::Tested condition, const Value<u32>& lanes, Location where) {
  return detail::vote<bool>(emit::Modifier::all, condition, lanes, where);
}

Value<u32> match_any(const AnyValue& x, const Value<u32>& lanes, Location where) {
  const AtLine at{where};
  return {detail::Adopt{}, detail::matching_lanes(emit::Modifier::any, x, lanes)};
}

Value<bool> vote_uniform(detail::Tested condition, const Value<u32>& lanes, Location where) {
  return detail::vote<bool>(emit::Modifier::uni, condition, lanes, where);
}

// `match.all` gives the lanes' mask if they agree, and otherwise zero.
Value<bool> match_all(const AnyValue& x, const Value<u32>& lanes, Location where) {
  const AtLine at{where};
  return detail::matching_lanes(emit::Modifier::all, x, lanes) != 0;
}

// Lanes that have exited cast no vote, so the lowest voter is alive.
Value<bool> elect_one(const Value<u32>& lanes, Location where) {
  const AtLine at{where};
  return (ballot(true, lanes) & lanes_below()) == 0;
}

Value<u32> active_lanes(Location where) {
  const AtLine at{where};
  const detail::Mnemonic mnemonic{emit::Opcode::activemask, {}, {emit::Type::b32}};
  return {detail::Adopt{}, detail::Builder::current().compute(Scalar::u32, mnemonic, {}, detail::Effect::exchanges)};
}

detail::Computed<u32> lanes_above(Location where) {
  return detail::Computed<u32>{detail::Builder::current(where).special(emit::Special::lanemask_gt)};
}

detail::Computed<u32> lanes_below(Location where) {
  return detail::Computed<u32>{detail::Builder::current(where).special(emit::Special::lanemask_lt)};
}

}  // namespace ptxx
