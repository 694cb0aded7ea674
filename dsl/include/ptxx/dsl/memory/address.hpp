// The plain form of a pointer, and the untemplated functions that every typed pointer forwards to.
#pragma once

#include <ptxx/dsl/values/value.hpp>

namespace ptxx {

/// Where memory is. `any` is only in the type of `AnyPointer`, which learns its space while tracing.
enum class Space : u8 { global, shared, constant, local, cluster, any };

/// A hint for accesses to global memory.
enum class Cache : u8 {
  normal,
  l2_only,         ///< Bypass L1.
  streaming,       ///< Used once, so evict it first.
  no_l1_allocate,  ///< Use L1 if it has the data, but do not bring it there.
};

/// A hint for how soon L2 gives up what an access touched. It is ignored below sm_80.
enum class Eviction : u8 { normal, first, last };

namespace detail {

struct Address {
  // A `u64` in global memory, and a `u32` elsewhere.
  Handle value;
  Layout element = Scalar::u8;
  Space space = Space::global;
  Cache cache = Cache::normal;
  bool read_only = false;
  bool never_written = false;
  Eviction eviction = Eviction::normal;
};

namespace plain {

Address advance(const Address& address, Handle elements, bool backwards = false);
Handle distance(const Address& from, const Address& to);
Handle compare(Operation operation, const Address& a, const Address& b);
Address member_address(const Address& address, std::size_t index);
Address member_address(const Address& address, u32 offset, Layout member);
// What a pointer in a struct points to.
Address global_address(Handle generic, Layout element);
// A null pointer of the same type, which must be in global memory.
Address null_like(Address address, Location where);
// The type of a pointer that is one of these two. Its value is that of the first.
Address either_address(const Address& first, const Address& second, Location where);
// Assigns a pointer variable, and gives the pointer that it then holds.
Address write_pointer(const Address& variable, const Address& pointer, Location where);
// Throws unless the address can have this type.
void check_pointer(const Address& address, Space space, Layout element, bool writable, Location where);

// These move a value of any layout, in the widest accesses that `alignment` allows.
Handle load_from(const Address& address, Layout layout, u32 alignment, Location where);
void store_to(const Address& address, Handle value, u32 alignment, Location where);

}  // namespace plain
}  // namespace detail
}  // namespace ptxx
