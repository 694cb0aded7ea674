// Tables, local arrays, and the variables of a module.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx {

/// A read-only table with a copy of `count` host elements, aligned to 16 bytes. Equal tables are stored once, and a
/// module may have 64 KiB. It is quickest when all lanes of a warp read the same element.
AnyPointer constant(Layout element, const void* values, std::size_t count, Location where = Location::current());

template <Element T>
Constant<T> constant(std::span<const std::type_identity_t<T>> values, Location where = Location::current()) {
  return {constant(layout_of<T>(), values.data(), values.size(), where), where};
}

template <Element T>
Constant<T> constant(std::initializer_list<T> values, Location where = Location::current()) {
  return {constant(layout_of<T>(), values.begin(), values.size(), where), where};
}

/// The same in global memory, which is quicker when lanes read different elements, and may have 256 MiB.
AnyPointer global_table(Layout element, const void* values, std::size_t count, Location where = Location::current());

template <Element T>
Global<const T> global_table(std::span<const std::type_identity_t<T>> values, Location where = Location::current()) {
  return {global_table(layout_of<T>(), values.data(), values.size(), where), where};
}

/// A pointer to the global memory at an address, such as one that was read from a table of pointers.
inline AnyPointer global_pointer(const Value<u64>& address, Layout element) {
  return {detail::Adopt{}, {address, element}};
}

/// An uninitialised array of each thread's own, aligned to 16 bytes. Unlike one in a `Var`, it takes a device index.
AnyPointer local(Layout element, std::size_t count, Location where = Location::current());

template <Element T>
Local<T> local(std::size_t count, Location where = Location::current()) {
  return {local(layout_of<T>(), count, where), where};
}

/// An array in global or constant memory that is zero when its module is loaded. Every kernel of the module that
/// names it shares it, and the host reaches it with `Module::global`.
AnyPointer module_variable(Space space, std::string_view name, Layout element, std::size_t count,
                           Location where = Location::current());

/// A `module_variable` that kernels can write, as `__device__`.
template <Element T>
Global<T> global_variable(std::string_view name, std::size_t count = 1, Location where = Location::current()) {
  return {module_variable(Space::global, name, layout_of<T>(), count, where), where};
}

/// A `module_variable` that only the host can write, as `__constant__`.
template <Element T>
Constant<T> constant_variable(std::string_view name, std::size_t count = 1, Location where = Location::current()) {
  return {module_variable(Space::constant, name, layout_of<T>(), count, where), where};
}

}  // namespace ptxx
