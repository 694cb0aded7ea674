// From operands and names to slots and addresses.
#include "arithmetic/lanewise.hpp"
#include "decode/builder.hpp"
#include "execute/handlers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace ptxx::simulator {
namespace {

constexpr Operation plus = lanewise([](u64 a, u64 b) { return a + b; });
constexpr Operation narrow_plus = lanewise([](u32 a, u32 b) { return a + b; });

}  // namespace

std::optional<Named> Builder::find(const std::string& name) {
  if (const auto own = variables_.find(name); own != variables_.end()) { return own->second; }
  if (const auto symbol = linkage_.symbols.find(name); symbol != linkage_.symbols.end()) {
    return Named{symbol->second.space, symbol->second.address};
  }
  const auto& variables = kernel_.module->variables;
  const auto shared = std::ranges::find(variables, name, &emit::Variable::name);
  if (shared == variables.end() || shared->space != emit::Space::shared) { return std::nullopt; }
  return variables_[name] = place_shared(*shared);
}

const std::string& Builder::name_of(const Operand& operand) const {
  if (operand.kind != Operand::Kind::name) { refuse("it needs a name as an operand"); }
  return function_.names.at(operand.name);
}

Type Builder::type_of(const Operand& operand) const {
  if (operand.kind != Operand::Kind::reg) { refuse("it needs a register as an operand"); }
  return function_.registers.at(operand.reg.family).type;
}

Operand Builder::register_called(const std::string& name) const {
  const auto family = std::ranges::find(function_.registers, name, &emit::RegisterFamily::name);
  require(family != function_.registers.end());
  return Operand::of(emit::Register{static_cast<u32>(family - function_.registers.begin()), 0});
}

Slot Builder::constant(u64 value, bool wide) {
  if (!wide) { value = static_cast<u32>(value); }
  if (value == 0) { return {0, wide, true}; }
  const auto [entry, is_new] =
      linkage_.constant_rows[wide ? 1 : 0].try_emplace(value, static_cast<u32>(kernel_.constants.size()));
  if (is_new) {
    const std::size_t bytes = wide ? sizeof(u64) : sizeof(u32);
    Row row{};
    for (std::size_t at = 0; at < sizeof(Row); at += bytes) { std::memcpy(&row.bytes[at], &value, bytes); }
    kernel_.constants.insert(kernel_.constants.end(), wide ? 2 : 1, row);
  }
  return {entry->second, wide, true};
}

Slot Builder::new_row(bool wide, bool is_temporary) {
  is_temporary_.push_back(is_temporary);
  return {static_cast<u32>(is_temporary_.size() - 1), wide, false};
}

Slot Builder::temporary(bool wide) { return new_row(wide, true); }

Slot Builder::register_slot(const Operand& operand, u32 half) {
  const bool wide = is_wide(type_of(operand));
  const auto [entry, is_new] =
      registers_.try_emplace(u64{operand.reg.family} << 33 | u64{half} << 32 | operand.reg.number);
  if (is_new) { entry->second = new_row(wide, false); }
  return entry->second;
}

Slot Builder::immediate(const Operand& operand, Type type) {
  auto bits = static_cast<u64>(operand.value);
  const bool is_integer = operand.kind == Operand::Kind::integer;
  if (type == Type::f32 && operand.kind != Operand::Kind::f32) {
    bits =
        std::bit_cast<u32>(is_integer ? static_cast<f32>(operand.value) : static_cast<f32>(std::bit_cast<f64>(bits)));
  } else if (type == Type::f64 && operand.kind != Operand::Kind::f64) {
    bits = std::bit_cast<u64>(is_integer ? static_cast<f64>(operand.value)
                                         : f64{std::bit_cast<f32>(static_cast<u32>(bits))});
  } else if (type == Type::pred) {
    bits = bits != 0 ? 1 : 0;
  }
  return constant(bits, is_wide(type));
}

Slot Builder::source(const Operand& operand, Type type) {
  switch (operand.kind) {
    case Operand::Kind::reg: {
      const Slot slot = register_slot(operand);
      require(!operand.negated || (type == Type::pred && !slot.wide));
      if (is_wide(type) && !slot.wide) { refuse("a register is too narrow for its type"); }
      return operand.negated ? apply(lanewise([](bool value) { return !value; }), {slot})
                             : resized(slot, is_wide(type));
    }
    case Operand::Kind::integer:
    case Operand::Kind::f32:
    case Operand::Kind::f64: return immediate(operand, type);
    case Operand::Kind::special: {
      using enum emit::Special;
      const auto special = static_cast<emit::Special>(operand.value);
      const Slot slot = temporary(special == gridid || special == clock64 || special == globaltimer);
      add(Flow::effect, read_special, {}, static_cast<u32>(special)).results[0] = slot;
      return resized(slot, is_wide(type));
    }
    case Operand::Kind::name: return resized(sum_of(address_of_name(operand)), is_wide(type));
    default: refuse("an operand is of the wrong kind");
  }
}

Slot Builder::destination(const Operand& operand, Type type) {
  if (operand.kind == Operand::Kind::sink) { return temporary(is_wide(type)); }
  const Slot slot = register_slot(operand);
  if (slot.wide == is_wide(type)) { return slot; }
  if (!slot.wide) { refuse("a register is too narrow for its type"); }
  conversions_.push_back({slot, temporary(false), is_signed(type)});
  return conversions_.back().from;
}

Address Builder::address_of_name(const Operand& operand) {
  const std::string& name = name_of(operand);
  if (name == "WARP_SZ") { return {Slot{}, warp_size, Space::generic}; }
  const std::optional<Named> named = find(name);
  if (!named) { refuse(fmt::format("'{}' is not defined in the module", name)); }
  if (named->space == Space::shared) {
    return {Slot{}, shared_address(named->address, static_cast<u64>(operand.value)), Space::shared};
  }
  return {named->space == Space::local ? frame_slot : Slot{}, named->address + static_cast<u64>(operand.value),
          named->space};
}

Address Builder::address(const Operand& operand, Space space) {
  if (operand.kind != Operand::Kind::address || operand.items.size() != 1) {
    refuse("it needs an address as an operand");
  }
  const Operand& base = operand.items[0];
  const auto offset = static_cast<u64>(operand.value);
  if (base.kind == Operand::Kind::name) {
    Address named = address_of_name(base);
    named.offset += offset;
    // The parameters of calls are kept in local memory.
    if (space != Space::generic && space != named.space &&
        !(space == Space::parameter && named.space == Space::local)) {
      refuse("the variable is in another state space");
    }
    return named;
  }
  if (space == Space::parameter && !function_.is_kernel) { space = Space::local; }
  return {base.kind == Operand::Kind::reg ? register_slot(base) : source(base, Type::u64), offset, space};
}

Slot Builder::sum_of(const Address& address) {
  if (address.base == Slot{}) { return constant(address.offset); }
  if (address.offset == 0) { return address.base; }
  return apply(address.base.wide ? plus : narrow_plus, {address.base, constant(address.offset)});
}

}  // namespace ptxx::simulator
