// The words for memory orders and scopes.
#pragma once

#include <ptxx/dsl/intrinsics/ordering.hpp>

#include "builder/builder.hpp"

namespace ptxx::detail::plain {

inline Modifier scope_modifier(Scope scope) {
  if (scope == Scope::cluster) { Builder::current().require_target(sm_90, "Scope::cluster"); }
  constexpr std::array modifiers{Modifier::cta, Modifier::cluster, Modifier::gpu, Modifier::sys};
  return modifiers.at(static_cast<std::size_t>(scope));
}

}  // namespace ptxx::detail::plain
