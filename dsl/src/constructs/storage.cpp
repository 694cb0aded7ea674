#include <ptxx/dsl/memory/storage.hpp>
#include <ptxx/dsl/memory/vector_access.hpp>
#include <ptxx/emit/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "constructs/access.hpp"

namespace ptxx {
namespace detail {
namespace {

struct Capacity {
  emit::Space space;
  std::string_view name;
  u64 bytes;
};

constexpr Capacity constant_capacity{emit::Space::constant, "constant memory", u64{64} << 10};
constexpr Capacity local_capacity{emit::Space::local, "local memory", u64{512} << 10};
constexpr Capacity global_capacity{emit::Space::global, "global variables", emit::limits::global_bytes};
constexpr Capacity table_capacity{emit::Space::global, "a global table", u64{256} << 20};

emit::Variable array_in(const Capacity& capacity, Layout element, std::size_t count) {
  if (count == 0 || count > capacity.bytes / element.size()) {
    Builder::current().refuse(fmt::format("an array of {} {} is empty or larger than the {} bytes of {}", count,
                                          element.name(), capacity.bytes, capacity.name));
  }
  return {.space = capacity.space,
          .count = count * element.size(),
          .alignment = std::max(element.alignment(), max_access_bytes)};
}

void add_variable(std::vector<emit::Variable>& variables, emit::Variable variable, const Capacity& capacity) {
  u64 total = 0;
  const auto count = [&](const emit::Variable& each) {
    total = aligned_up(total, each.alignment) + each.size_in_bytes();
  };
  for (const emit::Variable& earlier : variables) {
    if (earlier.space == capacity.space) { count(earlier); }
  }
  count(variable);
  if (total > capacity.bytes) {
    Builder::current().refuse(fmt::format("this array takes {} to {} bytes, and the most is {}; pass it in a buffer",
                                          capacity.name, total, capacity.bytes));
  }
  variables.push_back(std::move(variable));
}

Address address_of(const std::string& name, Space space, Layout element) {
  Builder& builder = Builder::current();
  const Handle value = builder.fresh(space == Space::global ? Scalar::u64 : Scalar::u32);
  builder.emit({Opcode::mov, {}, {arithmetic_type(scalar_in(value))}},
               {builder.operand(value), emit::Operand::named(builder.add_name(name))}, Effect::none, true);
  return {.value = value, .element = element, .space = space, .read_only = space == Space::constant};
}

// Padding is left out, since what the host has there is arbitrary.
std::vector<u8> bytes_without_padding(Layout element, const void* values, std::size_t count) {
  std::vector<u8> bytes(count * element.size());
  for (std::size_t start = 0; start < bytes.size(); start += element.size()) {
    for (const Layout::Leaf& leaf : element.leaves()) {
      std::memcpy(&bytes[start + leaf.offset], static_cast<const u8*>(values) + start + leaf.offset,
                  size_of(leaf.scalar));
    }
  }
  return bytes;
}

Address table_in(Space space, Layout element, const void* values, std::size_t count) {
  const bool global = space == Space::global;
  emit::Variable table = array_in(global ? table_capacity : constant_capacity, element, count);
  table.initial_bytes = bytes_without_padding(element, values, count);
  std::vector<emit::Variable>& variables = Builder::current().module.variables;
  const auto equal = std::ranges::find_if(variables, [&](const emit::Variable& other) {
    return other.space == table.space && other.alignment >= table.alignment &&
           other.initial_bytes == table.initial_bytes;
  });
  if (equal != variables.end()) { return address_of(equal->name, space, element); }
  table.name = fmt::format("$table_{}", variables.size());
  add_variable(variables, std::move(table), global ? global_capacity : constant_capacity);
  return address_of(variables.back().name, space, element);
}

}  // namespace
}  // namespace detail

AnyPointer constant(Layout element, const void* values, std::size_t count, Location where) {
  const AtLine at{where};
  return {detail::Adopt{}, detail::table_in(Space::constant, element, values, count)};
}

AnyPointer global_table(Layout element, const void* values, std::size_t count, Location where) {
  const AtLine at{where};
  return AnyPointer{detail::Adopt{}, detail::table_in(Space::global, element, values, count)}.never_written();
}

AnyPointer local(Layout element, std::size_t count, Location where) {
  const AtLine at{where};
  std::vector<emit::Variable>& variables = detail::Builder::current().function.variables;
  emit::Variable array = detail::array_in(detail::local_capacity, element, count);
  array.name = fmt::format("$local_{}", variables.size());
  detail::add_variable(variables, std::move(array), detail::local_capacity);
  return {detail::Adopt{}, detail::address_of(variables.back().name, Space::local, element)};
}

AnyPointer module_variable(Space space, std::string_view name, Layout element, std::size_t count, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  if (space != Space::global && space != Space::constant) {
    builder.refuse("a module's variable is in global or constant memory");
  }
  builder.check_module_name(name, "a variable");
  const detail::Capacity& capacity = space == Space::global ? detail::global_capacity : detail::constant_capacity;
  emit::Variable variable = detail::array_in(capacity, element, count);
  variable.name = name;
  variable.linkage = emit::Linkage::visible;
  std::vector<emit::Variable>& variables = builder.module.variables;
  const auto earlier = std::ranges::find(variables, name, &emit::Variable::name);
  if (earlier == variables.end()) {
    detail::add_variable(variables, variable, capacity);
  } else if (earlier->space != variable.space || earlier->count != variable.count) {
    builder.refuse(fmt::format("the variable {:?} was declared with another space or size", name));
  }
  return {detail::Adopt{}, detail::address_of(variable.name, space, element)};
}

}  // namespace ptxx
