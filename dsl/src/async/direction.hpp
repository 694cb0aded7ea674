// The check that all asynchronous copies share.
#pragma once

#include <ptxx/dsl/memory/pointer.hpp>

#include <fmt/core.h>

#include "constructs/access.hpp"

namespace ptxx::detail::plain {

// Throws unless a copy goes into writable memory in `target`, from the other of global and shared memory.
inline void check_direction(std::string_view call, const AnyPointer& to, const AnyPointer& from, Space target) {
  const bool inward = target == Space::shared;
  if (to.space() != target || from.space() != (inward ? Space::global : Space::shared)) {
    Builder::current().refuse(fmt::format("{} copies from {} memory; the destination comes first", call,
                                          inward ? "global to shared" : "shared to global"));
  }
  check_writable(to.address());
}

}  // namespace ptxx::detail::plain
