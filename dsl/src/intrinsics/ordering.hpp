// The words for memory orders and scopes.
#pragma once

#include <ptxx/dsl/intrinsics/ordering.hpp>

#include "builder/builder.hpp"

namespace ptxx::detail::plain {

inline Modifier scope_modifier(Scope scope) {
  constexpr std::array modifiers{Modifier::cta, Modifier::gpu, Modifier::sys};
  return modifiers.at(static_cast<std::size_t>(scope));
}

}  // namespace ptxx::detail::plain
