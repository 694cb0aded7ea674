// What the samples' kernels share.
#pragma once

#include <ptxx/dsl.hpp>
#include <ptxx/runtime.hpp>

namespace samples {

using namespace ptxx;

/// How many parts of `part` items it takes to hold `count`.
constexpr u64 parts_for(u64 count, u64 part) { return (count + part - 1) / part; }

/// A kernel sees only a pointer, so a length is checked before the launch.
inline void require_length(std::string_view what, u64 length, u64 needed) {
  if (length == needed) { return; }
  throw Error(ErrorKind::length,
              std::string{what} + " has " + std::to_string(length) + " elements, but needs " + std::to_string(needed));
}

}  // namespace samples
