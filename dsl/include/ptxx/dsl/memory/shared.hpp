// Shared memory. It is static up to 48 KiB, and moves to dynamic shared memory by itself beyond that.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>

namespace ptxx {

/// An uninitialised array in shared memory, aligned to 16 bytes or `alignment`. It lasts for the whole kernel, unless
/// a `SharedScope` was opened in the same device construct.
AnyPointer shared(Layout element, std::size_t count, u32 alignment = 0, Location where = Location::current());

template <Element T>
Shared<T> shared(std::size_t count, u32 alignment = 0, Location where = Location::current()) {
  return {shared(layout_of<T>(), count, alignment, where), where};
}

/// The `shared_bytes` that the launch asked for, aligned to 16 bytes.
AnyPointer dynamic_shared(Layout element, Location where = Location::current());

template <Element T>
Shared<T> dynamic_shared(Location where = Location::current()) {
  return {dynamic_shared(layout_of<T>(), where), where};
}

/// Arrays made while it lives are given back when it ends, and later scopes reuse their memory. Where that could race,
/// in a loop too, `shared` traces a `sync_block()`: so every thread of the block must reach those calls.
class SharedScope {
 public:
  explicit SharedScope(Location where = Location::current());
  ~SharedScope();
  SharedScope(const SharedScope&) = delete;
  SharedScope& operator=(const SharedScope&) = delete;
};

}  // namespace ptxx
