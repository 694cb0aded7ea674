// Loads and stores of several elements at once.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx {

/// The widest access, in bytes.
inline constexpr u32 max_access_bytes = 16;

/// The alignment that a load or store of this many bytes needs: the largest power of two that divides it, up to 16.
constexpr u32 access_alignment(std::size_t bytes) { return 1U << __builtin_ctzll(bytes | max_access_bytes); }

/// `Count` consecutive elements as an array. The pointer must be aligned to `access_alignment` of their size.
template <std::size_t Count, DevicePointer P>
  requires Element<Pointee<P>>
Value<std::array<Pointee<P>, Count>> load(const P& pointer, Location where = Location::current()) {
  using Array = std::array<Pointee<P>, Count>;
  return {detail::Adopt{},
          detail::load_from(pointer.address(), layout_of<Array>(), access_alignment(sizeof(Array)), where)};
}

/// The same for a count chosen while tracing.
Items load(const AnyPointer& pointer, u32 count, Location where = Location::current());

/// Stores consecutive elements. The pointer must be aligned to `access_alignment` of their size.
void store(const AnyPointer& pointer, const Items& items, Location where = Location::current());

/// The same for an array.
template <DevicePointer P, Operand X>
  requires detail::is_indexable<ValueType<X>>
void store(const P& pointer, X&& array, Location where = Location::current()) {
  static_assert(!std::is_const_v<typename P::element_type>, "ptxx: this memory is read-only; drop the const");
  store(AnyPointer{pointer, where}, members_of(AnyValue{std::forward<X>(array), where}), where);
}

}  // namespace ptxx
