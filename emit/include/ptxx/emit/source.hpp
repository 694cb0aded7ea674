// What the runtime needs of anything that produces a kernel.
#pragma once

#include <ptxx/emit/scalars.hpp>
#include <ptxx/emit/target.hpp>

#include <concepts>

namespace ptxx {

/// Names a kernel's text within a process: sources with equal identities give the same PTX for every target.
struct KernelIdentity {
  u64 high = 0;
  u64 low = 0;

  friend bool operator==(KernelIdentity, KernelIdentity) = default;
};

/// Gives a module with a kernel called `name()`. `signature` is its parameters as the host sees them, such as
/// `void(const f32*, u64)`, or `void` if they are known only from the text.
template <class Source>
concept KernelSource = requires(const Source& source, Target target) {
  typename Source::signature;
  { source.identity() } -> std::same_as<KernelIdentity>;
  { source.name() } -> std::convertible_to<std::string_view>;
  { source.ptx(target) } -> std::convertible_to<std::string>;
};

}  // namespace ptxx
