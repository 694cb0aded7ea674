// Comparing what the host passes with what a kernel takes.
#include "core/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ptxx::runtime {
namespace {

using ParameterKind = ParameterType::Kind;

// PTX does not tell pointers from integers, and compilers do not keep the sign.
bool agree(ParameterType host, ParameterType kernel) {
  if (host.bytes != kernel.bytes) { return false; }
  if (host.kind == ParameterKind::unknown || kernel.kind == ParameterKind::unknown) { return true; }
  return (host.kind == ParameterKind::floating) == (kernel.kind == ParameterKind::floating) &&
         (host.kind == ParameterKind::structure) == (kernel.kind == ParameterKind::structure);
}

std::string show_type(ParameterType type) {
  switch (type.kind) {
    case ParameterKind::pointer: return "pointer";
    case ParameterKind::signed_integer: return fmt::format("i{}", type.bytes * 8);
    case ParameterKind::unsigned_integer: return fmt::format("u{}", type.bytes * 8);
    case ParameterKind::floating: return fmt::format("f{}", type.bytes * 8);
    case ParameterKind::structure: return fmt::format("struct of {} bytes", type.bytes);
    default: return fmt::format("{} bytes", type.bytes);
  }
}

std::string show_types(std::span<const ParameterType> types) {
  std::string text;
  for (const ParameterType type : types) { text += (text.empty() ? "" : ", ") + show_type(type); }
  return "void(" + text + ")";
}

// GCC and Clang both end a function's name with "Sig = type]".
std::string_view show_signature(std::string_view function_name) {
  constexpr std::string_view marker = "Sig = ";
  const std::size_t start = function_name.find(marker) + marker.size();
  return function_name.substr(start, function_name.rfind(']') - start);
}

}  // namespace

void Kernel::require_signature(const Signature& signature, std::string_view call) const {
  if (signature.spelling == nullptr || std::ranges::equal(signature.parameters, parameters, agree)) { return; }
  throw Error(ErrorKind::type, fmt::format("{}: '{}' is {}, not {}; a pointer is a u64 in PTX", call, name,
                                           show_types(parameters), show_signature(signature.spelling)));
}

void Kernel::require_arguments(std::span<const LaunchArgument> arguments) const {
  if (std::ranges::equal(arguments, parameters, agree, &LaunchArgument::type)) { return; }
  std::vector<ParameterType> given(arguments.size());
  std::ranges::transform(arguments, given.begin(), &LaunchArgument::type);
  throw Error(ErrorKind::type, fmt::format("launch of '{}': the kernel is {}, but it was launched as {}", name,
                                           show_types(parameters), show_types(given)));
}

}  // namespace ptxx::runtime
