// Pointer arithmetic, and the checks and conversions of pointers.
#include <fmt/core.h>

#include <bit>

#include "constructs/access.hpp"

namespace ptxx::detail::plain {
namespace {

std::string pointer_name(Space space, Layout element, bool read_only) {
  constexpr auto names = std::to_array<std::string_view>({"Global", "Shared", "Constant", "Local", "ClusterShared"});
  return fmt::format("{}<{}{}>", names.at(static_cast<std::size_t>(space)), read_only ? "const " : "", element.name());
}

Address offset_address(Address address, u32 bytes, Layout element) {
  address.value = address.value + bytes;
  address.element = element;
  return address;
}

// An index as `base + offset` in the address's width. A base of up to 32 bits is left for `scaled_sum` to widen.
Split split_index(Handle index, Scalar address) {
  if (index.layout() == Scalar::boolean || index.layout().size() == sizeof(u64) || address == Scalar::u32) {
    return split_offset(convert_to(index, address));
  }
  return split_for_widening(index);
}

// `index * stride + base`, in the base's width. For 64 bits, ptxas makes fewer instructions of a separate product or
// shift than of a `mad`.
Handle scaled_sum(Builder& builder, Handle index, u64 stride, Handle base) {
  const Scalar scalar = scalar_in(base);
  const bool scales = scalar == Scalar::u64 && stride > 1 && stride <= max_of(Scalar::i32);
  if (scales && index.layout().size() < sizeof(u64)) {
    const Scalar narrow = builder.leaf(index).bound == unbounded ? Scalar::i32 : Scalar::u32;
    const Handle bytes = builder.compute(scalar, {Opcode::mul, {Modifier::wide}, {arithmetic_type(narrow)}},
                                         {index, builder.constant(narrow, stride)});
    return integer_operation(Operation::add, base, bytes);
  }
  const Handle widened = convert_to(index, scalar);
  if (scales && std::has_single_bit(stride)) {
    return integer_operation(Operation::add, base, widened << std::countr_zero(stride));
  }
  return integer_operation(Operation::add,
                           integer_operation(Operation::multiply, widened, builder.constant(scalar, stride)), base);
}

void check_comparable(const Address& a, const Address& b) { check_pointer(b, a.space, a.element, false, {}); }

}  // namespace

Modifier space_modifier(Space space) {
  constexpr std::array modifiers{Modifier::global, Modifier::shared, Modifier::const_, Modifier::local,
                                 Modifier::shared_cluster};
  return modifiers.at(static_cast<std::size_t>(space));
}

Place place_at(const Address& address, u32 reach) {
  Builder& builder = Builder::current();
  const Leaf leaf = builder.leaf(address.value);
  const auto offset = static_cast<i64>(leaf.bits);
  const bool folds = leaf.shape == Shape::offset && offset == static_cast<i32>(offset) &&
                     offset + reach == static_cast<i32>(offset + reach);
  return {Slot{.kind = Slot::Kind::address, .number = 1, .value = folds ? offset : 0},
          builder.register_slot(folds ? builder.scalar_at(leaf.first) : address.value)};
}

emit::Operand address_operand(const Address& address, u32 bytes) {
  const Place place = place_at(address, bytes);
  return emit::Operand::group(emit::Operand::Kind::address, {operand_in(place[1])}, place[0].value + bytes);
}

void check_writable(const Address& address) {
  if (address.read_only || address.space == Space::constant) {
    Builder::current().refuse(
        fmt::format("{} is read-only", pointer_name(address.space, address.element, address.read_only)));
  }
}

void check_pointer(const Address& address, Space space, Layout element, bool writable, Location where) {
  const AtLine at{where};
  if (address.space != space || address.element != element ||
      (writable && address.read_only && space != Space::constant)) {
    Builder::current().refuse_soon(fmt::format("this is a {}, and a {} is needed",
                                               pointer_name(address.space, address.element, address.read_only),
                                               pointer_name(space, element, !writable)));
  }
}

// Constant parts are added last, where an access can take them as its offset.
Address advance(const Address& address, Handle elements, bool backwards) {
  Builder& builder = Builder::current();
  if (!elements.layout().is_scalar() || is_float(elements.layout().scalar())) {
    builder.refuse_soon("an index must be an integer; write convert<T>(x)");
    return address;
  }
  if (builder.constant_bits(elements) == 0) { return address; }
  const Scalar scalar = scalar_in(address.value);
  const u64 stride = backwards ? 0 - u64{address.element.size()} : address.element.size();
  const Split start = split_offset(address.value);
  Handle base = start.base ? *start.base : zeroed(scalar);
  const Split index = split_index(elements, scalar);
  if (index.base) { base = scaled_sum(builder, *index.base, stride, base); }
  Address moved = address;
  const u64 offset = start.offset + index.offset * stride;
  moved.value = offset == 0 ? base : integer_operation(Operation::add, base, builder.constant(scalar, offset));
  return moved;
}

Handle distance(const Address& from, const Address& to) {
  check_comparable(from, to);
  return (convert<i64>(to.value) - convert<i64>(from.value)) / i64{from.element.size()};
}

Handle compare(Operation operation, const Address& a, const Address& b) {
  check_comparable(a, b);
  return compare_numbers(operation, a.value, b.value);
}

Address member_address(const Address& address, std::size_t index) {
  const std::span<const Layout::Member> members = address.element.members();
  if (index >= members.size()) {
    Builder::current().refuse_soon(fmt::format("{} has no member {}", address.element.name(), index));
    return address;
  }
  return offset_address(address, members[index].offset, members[index].layout);
}

Address member_address(const Address& address, u32 offset, Layout member) {
  static_cast<void>(first_leaf_of(address.element, offset, member));
  return offset_address(address, offset, member);
}

Address global_address(Handle generic, Layout element) {
  const Mnemonic to_global{Opcode::cvta, {Modifier::to, Modifier::global}, {emit::Type::u64}};
  return {Builder::current().compute(Scalar::u64, to_global, {generic}), element};
}

// In any other space, zero is the address of the first array.
Handle is_not_null(const Address& address) {
  return address.space == Space::global ? truth_of(address.value) : evaluate(true);
}

Address null_like(Address address, Location where) {
  const AtLine at{where};
  if (address.space != Space::global) {
    Builder::current().refuse("only a Global can be null, since zero is an address in every other space");
  }
  address.value = zeroed(Scalar::u64);
  return address;
}

Address either_address(const Address& first, const Address& second, Location where) {
  check_pointer(second, first.space, first.element, false, where);
  Address either = first;
  either.read_only = first.read_only || second.read_only;
  either.never_written = first.never_written && second.never_written;
  return either;
}

Address write_pointer(const Address& variable, const Address& pointer, Location where) {
  const AtLine at{where};
  check_pointer(pointer, variable.space, variable.element, !variable.read_only, where);
  if (variable.never_written && !pointer.never_written) {
    Builder::current().refuse("this Var was declared from a never_written pointer, and may be given only those");
  }
  Address held = variable;
  held.value = write_variable(variable.value, pointer.value, where);
  return held;
}

Handle generic_address(const Address& address, Location where) {
  const AtLine at{where};
  Builder& builder = Builder::current();
  if (address.space != Space::global) { builder.refuse("only a pointer to global memory can be stored as a T*"); }
  return builder.compute(Scalar::u64, {Opcode::cvta, {Modifier::global}, {emit::Type::u64}}, {address.value});
}

}  // namespace ptxx::detail::plain
