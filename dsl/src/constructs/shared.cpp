#include <ptxx/dsl/memory/shared.hpp>
#include <ptxx/dsl/memory/vector_access.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "builder/builder.hpp"

namespace ptxx {

AnyPointer shared(Layout element, std::size_t count, u32 alignment, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  if (count == 0 || count > detail::Arena::max_bytes / element.size()) {
    builder.refuse(fmt::format("a shared array of {} {} is empty or larger than {} bytes", count, element.name(),
                               detail::Arena::max_bytes));
  }
  constexpr u32 max_alignment = 1024;
  if (alignment != 0 && (!std::has_single_bit(alignment) || alignment > max_alignment)) {
    builder.refuse(fmt::format("an alignment of {} is not a power of two up to {}", alignment, max_alignment));
  }
  const auto bytes = static_cast<u32>(count * element.size());
  const u32 aligned = std::max({alignment, element.alignment(), max_access_bytes});
  return {detail::Adopt{}, {builder.arena.allocate(builder, bytes, aligned), element, Space::shared}};
}

AnyPointer dynamic_shared(Layout element, Location where) {
  const AtLine at{where};
  detail::Builder& builder = detail::Builder::current();
  return {detail::Adopt{}, {builder.arena.launch_part(builder), element, Space::shared}};
}

SharedScope::SharedScope(Location where) {
  detail::Builder& builder = detail::Builder::current(where);
  builder.arena.open_scope(builder.scopes.current());
}

SharedScope::~SharedScope() { detail::Builder::current().arena.close_scope(); }

}  // namespace ptxx
